"""`backup` and `restore`. tests/faults/ has one during a night, tests/upgrades/ a released home's."""

import json
import os
import stat
import subprocess
import tomllib
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from shelfsort.errors import ShelfsortError
from shelfsort.settings import load_settings
from shelfsort.store import binaries, schema
from shelfsort.store.backup import archive, home, programs, restoring
from shelfsort.store.embedded import EmbeddedServer
from tests.conftest import administer
from tests.faults.nights import deliver, outcome
from tests.office import Office, assert_refused, command

SETTINGS = """\
database_url = "postgresql://me:hunter2@db/prices"
inbox = "s3://key:hunter2@bucket/inbox"
# database_url = "postgresql://me:hunter2@old/prices"
granularity = 1.5  # Agreed in May
lexicon = ["terms/fi.txt", "{elsewhere}"]
[retailers.corner]
columns = {{ name = "#key=name" }}  # password: hunter2
[notify]
email = ["prices@example.org"]
webhooks = ["https://chat.example.org/hunter2"]
[[notify.others]]
use = "some.Notifier"
token = "hunter2"
"""
OWN = """
    CREATE TABLE public.region AS SELECT 'corner' AS retailer, 'north' AS region;
    CREATE VIEW pub.regional AS SELECT region, price FROM pub.price JOIN public.region USING (retailer);
    CREATE VIEW public.mine AS SELECT * FROM pub.regional;
    GRANT SELECT ON public.mine TO shelfsort_reader;
    INSERT INTO shelfsort.run (kind, airflow_run_id, settings) VALUES ('nightly', 'tonight', '{}')
"""
RELATIONS = "SELECT count(*) FROM pg_class WHERE oid >= 16384"


@dataclass
class Saved:
    file: Path
    said: str
    outcome: dict
    commands: list


@pytest.fixture(scope="module")
def saved(new_office, tmp_path_factory):
    folder, commands, start = tmp_path_factory.mktemp("backup"), [], subprocess.Popen
    with new_office(name="backed_up") as office, pytest.MonkeyPatch.context() as patch:
        deliver(office, 1)
        office("run")
        office.sql(OWN)
        (office.home / "terms").mkdir()
        (office.home / "airflow").mkdir()
        for path in (office.home / "terms/fi.txt", folder / "et.txt"):
            path.write_text(f"# {path.name}")
        office.configure(SETTINGS.format(elsewhere=folder / "et.txt"))
        patch.setenv("SHELFSORT_DATABASE_URL", office.url.replace("@", ":hunter2@"))
        patch.setattr(subprocess, "Popen", lambda c, **k: commands.append(c) or start(c, **k))
        done = office("backup", folder / "saved.zip")
        return Saved(folder / "saved.zip", done.out + done.err, outcome(office), commands)


@pytest.fixture
def new_home(tmp_path, monkeypatch):
    monkeypatch.setenv("SHELFSORT_HOME", str(tmp_path / "new home"))
    yield tmp_path / "new home"
    EmbeddedServer(tmp_path / "new home").stop()


def changed(saved, path, dump=lambda data: data, **manifest):
    """A copy that is a sound zip."""
    with zipfile.ZipFile(saved.file) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            data = old.read(name)
            if name == archive.MANIFEST:
                data = json.dumps(json.loads(data) | manifest)
            new.writestr(name, dump(data) if name == archive.DUMP else data)
    return path


def test_secrets_are_left_out_and_named(saved):
    assert stat.S_IMODE(saved.file.stat().st_mode) == 0o600
    assert any("pg_dump" in str(each) for each in saved.commands)
    assert "hunter2" not in f"{saved.file.read_bytes()} {saved.said} {saved.commands}"
    named = (
        "database_url",
        "inbox",
        "webhooks",
        "some.Notifier",
        "SHELFSORT_DATABASE_URL",
        "logins",
    )
    assert all(name in saved.said.split("Left out")[1] for name in named), saved.said


def test_into_an_embedded_database_which_is_backed_up_before_upgrades(
    saved, new_home, new_office, monkeypatch
):
    server = EmbeddedServer(new_home)
    office = Office(new_home, f"postgresql://shelfsort@/shelfsort?host={server.sockets}")
    assert "notify.webhooks" in office("restore", saved.file).out
    assert outcome(office) == saved.outcome
    assert len(office("sql", "SELECT * FROM public.mine").out.splitlines()) == 11
    assert office.sql("SELECT status, airflow_run_id FROM pub.run WHERE run_id = 2") == [
        ("failed", None)
    ]
    settings = load_settings()
    assert [path.read_text() for path in settings.lexicon_files] == ["# fi.txt", "# et.txt"]
    assert settings.retailers["corner"].columns == {"name": "#key=name"}
    assert (
        settings.notify.email
        and "1.5  # Agreed in May" in (new_home / "shelfsort.toml").read_text()
    )
    assert_refused(command("restore", saved.file), "holds data")
    backups = new_home / "backups"
    assert not backups.exists()

    def refuse(*_, **__):
        raise ShelfsortError("It went wrong.")

    office.sql("COMMENT ON SCHEMA shelfsort IS 'older views by 0.1.0'")
    with monkeypatch.context() as patch:
        patch.setattr(programs, "dump", refuse)
        assert "was not upgraded" in command("status").err
    assert not list(backups.iterdir())
    for age in range(4):
        (old := backups / f"before-upgrade-{age}.zip").touch()
        os.utime(old, (0, 1000 - age))
    with monkeypatch.context() as patch:
        patch.setattr(schema, "_upgrade", refuse)
        said = command("status").err
        (made,) = backups.glob("*from-0.1.0*")
        assert str(made) in said and "Backing up" in said
        assert str(made) in (said := command("status").err) and "Backing up" not in said
    made.write_text("from a try long ago")
    os.utime(made, (0, 2000))
    assert "Backing up" in office("status").err
    assert office("status").err == ""
    assert {path.name for path in backups.iterdir()} - {made.name} == {
        "before-upgrade-0.zip",
        "before-upgrade-1.zip",
    }
    with new_office() as outside:
        outside("restore", made)
        assert outcome(outside) == saved.outcome


def test_as_an_ordinary_user_among_other_peoples_tables(
    saved, new_office, server, monkeypatch, tmp_path
):
    administer(server, "CREATE ROLE clerk LOGIN")
    with new_office("template0") as office:
        office.sql(f"ALTER DATABASE {office.one('SELECT current_database()')} OWNER TO clerk")
        office.sql("CREATE TABLE public.region (theirs text)")
        monkeypatch.delenv("SHELFSORT_DATABASE_URL")
        own = f'database_url = "{office.url.replace("shelfsort@", "clerk@")}"\ngranularity = 2\n'
        office.configure(own)
        # One of the views in pub needs the backup's own table of that name.
        assert_refused(command("restore", saved.file), "Nothing was restored", "region")
        assert [path.name for path in office.home.iterdir()] == ["shelfsort.toml"]
        assert (office.home / "shelfsort.toml").read_text() == own

        office.sql("ALTER TABLE public.region RENAME TO theirs")
        said = office("restore", saved.file).err
        assert "granularity (the backup has 1.5)" in said and "The reader role" in said
        assert (load_settings().granularity, len(load_settings().lexicon)) == (2, 2)
        office.sql("DROP VIEW pub.regional CASCADE")
        assert "tables and views: public.theirs" in office("backup", tmp_path / "clerk.zip").out
        monkeypatch.undo()
    with new_office("template0") as office:
        office.sql("CREATE TABLE public.region (theirs text)")
        assert "in public were not restored" in office("restore", tmp_path / "clerk.zip").err
        assert outcome(office) == saved.outcome


def test_a_bad_file_is_refused_before_anything_is_made(saved, new_home, tmp_path):
    whole, path = saved.file.read_bytes(), tmp_path / "bad.zip"
    middle = len(whole) // 2
    with zipfile.ZipFile(path, "w") as other:
        other.writestr("prices.csv", "name,price")
    for content, word in [
        (path.read_bytes(), "not a shelfsort backup"),
        (b"", "not a shelfsort backup"),
        (b"PGDMP and so on", "pg_restore"),
        (whole[:middle], "cut short"),
        (whole[:-1], "cut short"),
        (whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :], "damaged"),
        (whole.replace(b"granularity = 1.5", b"granularity = 2.5"), "damaged"),
    ]:
        path.write_bytes(content)
        assert_refused(command("restore", path), word)
    for newer in ({"format": 2}, {"written_by": "99.0"}, {"revision": "9999"}):
        assert_refused(command("restore", changed(saved, path, **newer)), "newer shelfsort")
    with zipfile.ZipFile(changed(saved, path, files=["../beside"]), "a") as astray:
        astray.writestr("home/../beside", "")
    assert_refused(command("restore", path), "damaged")
    assert list(tmp_path.iterdir()) == [path]


def test_a_restore_that_fails_leaves_nothing(saved, new_office, new_home, tmp_path, monkeypatch):
    broken = changed(saved, tmp_path / "broken.zip", lambda data: data[:-500], other_schemas=[])
    assert_refused(command("restore", broken), "Nothing was restored")
    assert not new_home.exists() and not EmbeddedServer(new_home).sockets.exists()

    def fail(_):
        raise ShelfsortError("The upgrade failed.")

    monkeypatch.setattr(restoring, "migrate", fail)
    with new_office("template0") as office:
        assert_refused(command("restore", saved.file), "upgrade failed")
        assert office.one(RELATIONS) == 0 and not list(office.home.iterdir())


@pytest.mark.parametrize(
    ("template", "theirs"),
    [
        ("blank", "CREATE VIEW public.theirs AS SELECT * FROM pub.price"),
        ("template0", "CREATE SCHEMA pub CREATE TABLE theirs (a text)"),
    ],
)
def test_a_restore_drops_nothing_of_anyones(saved, new_office, template, theirs):
    with new_office(template) as office:
        office.sql(theirs)
        assert_refused(command("restore", saved.file), "theirs", "would be lost")


def test_a_file_is_replaced_only_when_asked_and_only_by_a_whole_one(office, tmp_path, monkeypatch):
    (path := tmp_path / "backup.zip").write_text("earlier")
    assert_refused(command("backup", path), "exists already", "--overwrite")
    assert_refused(command("backup", tmp_path / "no/backup.zip"), "Cannot write")
    dump = programs.dump
    with monkeypatch.context() as patch:
        patch.setattr(
            programs, "dump", lambda at, url, *rest: dump(at, url.set(database="gone"), *rest)
        )
        assert "No backup was written (pg_dump: error" in command("backup", path, "--overwrite").err
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]
    assert "no data yet" in office("backup", path, "--overwrite").err
    assert zipfile.is_zipfile(path)


def test_a_home_without_a_database_is_not_backed_up(new_home, tmp_path):
    assert_refused(command("backup", tmp_path / "backup.zip"), "nothing to back up")
    assert not list(tmp_path.iterdir())


def test_programs_that_are_too_old_are_named(office, tmp_path, monkeypatch):
    def no_internet(major):
        raise ShelfsortError("It could not be fetched.")

    (old := tmp_path / "pg_restore").write_text("#!/bin/sh\necho 'pg_restore (PostgreSQL) 12.4'")
    old.chmod(0o755)
    monkeypatch.setattr(binaries, "_installed", lambda program: iter([tmp_path]))
    monkeypatch.setattr(binaries, "fetch_binaries", no_internet)
    assert_refused(command("backup", tmp_path / "a.zip"), "server is PostgreSQL 1", "version 12")


@pytest.mark.parametrize(
    "text",
    [
        'notify = { webhooks = ["https://a/hunter2"], email = ["a@b"], others = [{ use = "a.B", key = "hunter2" }] }',
        '\ufeffnotify.webhooks = ["https://a/hunter2"]\r\nseed = 0 # pwd hunter2\r\nnotify.email = ["a@b"]\r\n',
        '[[notify.others]]\nuse = "a.B"\nkey = """\n# hunter2="""\n[index]\n[notify]\nemail = ["a@b"]',
    ],
)
def test_secrets_are_found_however_the_settings_are_written(new_home, text):
    new_home.mkdir()
    (new_home / "shelfsort.toml").write_text(text)
    kept = home.collect(load_settings())[0]["shelfsort.toml"].decode()
    assert "hunter2" not in kept
    assert tomllib.loads(kept)["notify"] == {"email": ["a@b"]}
