"""A language's file of terms, built in or written by a user."""

import difflib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from pathlib import Path

import regex

from clustering.lexicon.kinds import kinds, numbers

ENGLISH = "en"
BUILT_IN = Path(str(files(__package__) / "terms"))
MAX_BYTES = 20_000_000
BRAND, VAGUE = "@", "~"

_CHOICES = {"head": ("first", "last"), "compounds": ("yes", "no")}
_GRAMMAR = (
    *("code", "name", "and", "with", "without", "free", "flavour"),
    *("endings", "prefixes", "packaging", *_CHOICES),
)
_COMMAS = regex.compile(r"\s*(?:,(?!\d)|(?<!\d),|[，、،;])\s*")


@dataclass
class Terms:
    """By section, each key's words, as they are written."""

    language: dict[str, list[str]] = field(default_factory=dict)
    modifiers: dict[str, list[str]] = field(default_factory=dict)
    kinds: dict[str, list[str]] = field(default_factory=dict)
    titles: dict[str, str | None] = field(default_factory=dict)
    """Those of earlier files, which stay when their term is taken over."""

    def setting(self, key: str, default: str = "") -> str:
        return self.language[key][-1] if self.language.get(key) else default

    def title(self, kind: str) -> str | None:
        return self.titles.get(kind) or next(
            (t for t in self.kinds.get(kind, ()) if t[0] not in (BRAND, VAGUE)), None
        )


@cache
def modifier_names() -> frozenset[str]:
    return frozenset(word for kind in kinds() for word in kind.modifiers)


def sources(added: Sequence[Path] = ()) -> dict[str, list[Path]]:
    """Each language's files. A user's file has the language of its `code`, or else of its name."""
    found = {path.stem: [path] for path in sorted(BUILT_IN.glob("*.txt"))}
    for path in added:
        code = read([path]).setting("code", path.stem).casefold()
        if not regex.fullmatch(r"[a-z]{2,3}", code):
            raise ValueError(
                f"{path} does not say its language; name it like en.txt, or start it with the "
                "lines [language] and code = en, and put [kinds] above its terms."
            )
        found.setdefault(code, []).append(path)
    return found


def read(paths: Sequence[Path]) -> Terms:
    """A later file adds to the earlier ones, and takes over any term that it gives another kind."""
    terms = Terms()
    for path in paths:
        entries = list(_entries(path))
        if terms.kinds:
            claimed = {
                _bare(w) for section, _, words in entries if section == "kinds" for w in words
            }
            for kind, words in terms.kinds.items():
                terms.titles.setdefault(kind, terms.title(kind))
                words[:] = [word for word in words if _bare(word) not in claimed]
        for section, key, words in entries:
            getattr(terms, section).setdefault(key, []).extend(words)
    return terms


def text_of(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"{path} is larger than {MAX_BYTES:,} bytes; split it.")
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise ValueError(f"{path}, line {line}: this is not UTF-8; save the file so.") from None
    except OSError as error:
        raise ValueError(f"The lexicon file {path} cannot be read ({error.strerror}).") from None


def _entries(path: Path) -> Iterator[tuple[str, str, list[str]]]:
    known: dict[str, Collection[str]] = {
        "language": _GRAMMAR,
        "modifiers": modifier_names(),
        "kinds": numbers(),
    }
    section = "kinds"
    for number, line in enumerate(map(str.strip, text_of(path).splitlines()), 1):
        if not line or line[0] == "#":
            continue
        key, equals, value = line.partition(" #")[0].partition("=")
        key = " ".join(key.split()).casefold()
        words = [word for word in _COMMAS.split(value.strip()) if word.strip(BRAND + VAGUE)]
        if line[0] == "[" and not equals:
            section = key.strip("[] ")
            fault = _unknown(section, known, "a section")
        elif not equals:
            fault = "write it as `kind = term, term`"
        else:
            fault = _unknown(key, known[section], f"known under [{section}]")
            if section == "language" and key in _CHOICES:
                words = [value.strip().casefold()]
                fault = _unknown(words[0], _CHOICES[key], " or ".join(_CHOICES[key]))
        if fault:
            raise ValueError(f"{path}, line {number}: {fault}.")
        if equals:
            yield section, key, words


def _bare(term: str) -> str:
    return term.lstrip(BRAND + VAGUE).casefold()


def _unknown(word: str, known: Collection[str], what: str) -> str | None:
    if word in known:
        return None
    near = difflib.get_close_matches(word[:100], known, 3)
    return f"'{word[:100]}' is not {what}" + (f"; perhaps {' or '.join(near)}" if near else "")
