"""tests/airflow has these logins at work."""

import json
import stat

from tests.office import assert_refused, command


def test_logins_are_added_listed_and_removed(tmp_path, monkeypatch):
    monkeypatch.setenv("SHELFSORT_HOME", str(tmp_path))
    (tmp_path / "airflow").mkdir()
    (passwords := tmp_path / "airflow/passwords.json").write_text('{"admin": "a", "viewer": "b"}')
    password = command("user", "add", "ann").out.split()[-1]
    command("user", "add", "bo", "--viewer")
    assert json.loads(passwords.read_text()).items() > {"admin": "a", "ann": password}.items()
    assert stat.S_IMODE(passwords.stat().st_mode) == 0o600
    assert_refused(command("user", "add", "Ann"), "already")
    assert_refused(command("user", "add", "x:admin,y"), "no space")
    assert_refused(command("user", "remove", "cy"), "no login")
    assert command("user", "remove", "admin").code == 0
    assert_refused(command("user", "remove", "ann"), "another editor")
    assert command("user", "list").out.split()[1:] == ["viewer,viewer", "ann,editor", "bo,viewer"]
    assert "admin" not in json.loads(passwords.read_text())
