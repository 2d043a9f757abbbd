"""The home's part of a backup: the settings without their secrets, and the lexicon's files."""

import logging
import os
import re
import tomllib
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import tomlkit

from shelfsort.errors import ShelfsortError
from shelfsort.settings import Settings

SETTINGS = "shelfsort.toml"
SECRETS = ("database_url", "notify.webhooks", "notify.others")
# An address with a password, or with a query such as a signature.
_SIGNED = re.compile(r"://[^/@]*:.*@|://.*\?")
# A comment that may be a setting that was switched off, or a note of a password.
_TELLING = re.compile(r"#.*(=|://|passw|pwd|secret|token|key)", re.IGNORECASE)

log = logging.getLogger(__name__)


def collect(settings: Settings) -> tuple[dict[str, bytes], list[str]]:
    """The files by their paths in the home, and in words what is left out."""
    path = settings.home / SETTINGS
    text = path.read_text("utf-8-sig") if path.exists() else ""
    document = tomlkit.parse(plain := _without_telling_comments(text))
    left_out = _remove_secrets(document)
    if plain != text:
        left_out.append(f"comments in {SETTINGS} that could hold a secret")
    files, names = {}, []
    for number, source in enumerate(settings.lexicon_files, 1):
        if not source.is_file():
            left_out.append(f"the lexicon file {source}, which is missing")
            names.append(settings.lexicon[number - 1])
            continue
        name = os.path.relpath(source, settings.home)
        if name.startswith("../"):  # Its own name stays, since that may give its language.
            name = f"lexicon/{number}/{source.name}"
            log.info("The lexicon file %s will be restored as %s in the home.", source, name)
        files[name] = source.read_bytes()
        names.append(name)
    if names != document.get("lexicon", []):
        document["lexicon"] = names
    if kept := tomlkit.dumps(document):
        files[SETTINGS] = kept.encode()
    return files, left_out + _kept_elsewhere(settings)


def _without_telling_comments(text: str) -> str:
    meaning, lines = tomllib.loads(text), text.split("\n")
    for number, line in enumerate(lines):
        for at in (at for at in range(len(line)) if _TELLING.match(line, at)):
            trial = [*lines[:number], line[:at].rstrip(), *lines[number + 1 :]]
            # A # within a string begins no comment, and cutting there changes the meaning.
            with suppress(tomllib.TOMLDecodeError):
                if tomllib.loads("\n".join(trial)) == meaning:
                    lines = trial
                    break
    return "\n".join(lines)


def _remove_secrets(document: MutableMapping[str, Any]) -> list[str]:
    removed = []
    for name in (*SECRETS, *(["inbox"] if _SIGNED.search(document.get("inbox", "")) else [])):
        section, _, key = name.rpartition(".")
        table = document.get(section, {}) if section else document
        if value := table.get(key):
            which = f" ({', '.join(each['use'] for each in value)})" if key == "others" else ""
            removed.append(f"the setting {name}{which}")
            del table[key]
    return removed


def _kept_elsewhere(settings: Settings) -> list[str]:
    fields = Settings.model_fields.keys() - {"home", "lexicon"}
    found = [
        f"the variable {name}"
        for name, value in sorted(os.environ.items())
        if value and (given := re.fullmatch(r"shelfsort_(.+?)(__.*)?", name.lower()))
        if given[1] in fields
    ]
    if settings.encoder and Path(settings.encoder).expanduser().is_dir():
        found.append(f"the encoder's folder {settings.encoder}")
    if (settings.home / "airflow").exists():
        found.append("Airflow's logins (`shelfsort user add`) and connections")
    return found


@contextmanager
def placing(home: Path, files: Mapping[str, bytes]) -> Iterator[list[str]]:
    """Write the files, and take them back if the block fails. Yield the settings that differ.

    The home's own settings stand, since they may name the database to restore into.
    """
    differing: list[str] = []
    with ExitStack() as undo:
        for name, content in files.items():
            path = home / name
            if not path.exists():
                for folder in reversed([each for each in path.parents if not each.exists()]):
                    folder.mkdir()
                    undo.callback(folder.rmdir)
                undo.callback(path.unlink, missing_ok=True)
                path.write_bytes(content)
            elif name == SETTINGS:
                document = tomlkit.parse(text := path.read_text("utf-8-sig"))
                differing += _fill_in(document, tomllib.loads(content.decode()))
                if (merged := tomlkit.dumps(document)) != text:
                    undo.callback(path.write_bytes, path.read_bytes())
                    path.write_text(merged, "utf-8")
            elif path.read_bytes() != content:
                raise ShelfsortError(
                    f"{path} differs from the backup's, so nothing was restored; move it away."
                )
        yield differing
        undo.pop_all()


def _fill_in(
    own: MutableMapping[str, Any], saved: Mapping[str, Any], within: str = ""
) -> list[str]:
    differing = []
    for key, value in saved.items():
        if key not in own:
            own[key] = value
        elif isinstance(value, dict) and isinstance(own[key], dict):
            differing += _fill_in(own[key], value, f"{within}{key}.")
        elif own[key] != value:
            differing.append(f"{within}{key} (the backup has {value!r})")
    return differing
