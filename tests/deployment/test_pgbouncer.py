"""Everything through PgBouncer in transaction mode, as managed services put it in front."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, closing
from datetime import timedelta
from pathlib import Path

import psycopg2
import pytest
from sqlalchemy import make_url

from shelfsort.errors import DatabaseError
from shelfsort.settings import load_settings
from shelfsort.store.connection import connect
from shelfsort.store.embedded import _server_user
from tests.faults.nights import wait_for
from tests.office import BREADS, MILKS, Office, assert_refused, command
from tests.web.conftest import Site

SESSIONS = 3
# Each transaction gets the next session, and nothing is reset in between.
SETTINGS = """
[databases]
* = host={sockets}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = trust
auth_file = users
pool_mode = transaction
default_pool_size = {sessions}
server_round_robin = 1
"""
STATE = """
SELECT current_user, (SELECT string_agg(name || setting, ' ') FROM pg_settings WHERE name !~ '^plpgsql'),
    (SELECT count(*) FROM pg_class WHERE relnamespace = pg_my_temp_schema()),
    (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()),
    (SELECT count(*) FROM pg_cursors), (SELECT count(*) FROM pg_prepared_statements)
"""


@pytest.fixture(scope="module")
def port(server):
    if not (program := shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")):
        pytest.skip("needs pgbouncer on the PATH")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    user = _server_user()
    identity = {"user": user.pw_uid, "group": user.pw_gid} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o755)
        (folder / "users").write_text('"shelfsort" ""\n"shelfsort_reader" ""\n')
        (folder / "ini").write_text(
            SETTINGS.format(sockets=server.sockets, port=port, sessions=SESSIONS)
        )
        process = subprocess.Popen([program, "--quiet", "ini"], cwd=folder, **identity)

        def listens():
            assert process.poll() is None
            with socket.socket() as caller:
                return caller.connect_ex(("127.0.0.1", port)) == 0

        try:
            wait_for(listens)
            yield port
        finally:
            process.kill()
            process.wait()


@pytest.fixture
def pooled(new_office, port):
    """An office whose database has no schema yet."""
    with new_office("template0") as direct, pytest.MonkeyPatch.context() as patch:
        url = f"postgresql://shelfsort@127.0.0.1:{port}/{make_url(direct.url).database}"
        patch.setenv("SHELFSORT_DATABASE_URL", url)
        yield Office(direct.home, url)


def in_each_session(office, *queries):
    with ExitStack() as stack:
        clients = [stack.enter_context(closing(psycopg2.connect(office.url))) for _ in queries]
        cursors = [client.cursor() for client in clients]
        for cursor, query in zip(cursors, queries, strict=True):
            cursor.execute(query)
        rows = sorted(cursor.fetchone() for cursor in cursors)
        for client in clients:
            client.commit()
    return rows


def test_nights_a_decision_and_readers_work_and_leave_the_sessions_as_they_were(pooled):
    left_by_others = "SET search_path = ''; CREATE TEMP TABLE theirs AS SELECT 1; SELECT 1"
    in_each_session(pooled, left_by_others, *["SELECT 1"] * (SESSIONS - 1))
    before = in_each_session(pooled, *[STATE] * SESSIONS)

    pooled.load([*MILKS, *BREADS, ("Tea", "0")])
    pooled.load([(name, "1.10") for name in (*MILKS, *BREADS, "Goat milk 1l")], "2025-02-01")
    categories = pooled.categories()
    assert categories["Goat milk 1l"] == categories[MILKS[0]] != categories[BREADS[0]]
    pooled.assert_rows_add_up()
    pooled("category", "rename", categories[MILKS[0]], "White stuff")
    pooled("refresh")
    assert pooled.one("SELECT count(*) FROM pub.price_index")
    assert "White stuff" in Site(pooled).read("/categories")

    labelled = "SELECT count(*) FROM pub.price WHERE category_label = 'White stuff'"
    assert pooled("sql", labelled).out.split() == ["count", "13"]
    assert_refused(command("sql", "SELECT * FROM shelfsort.blob"), "permission denied")
    reader = Office(None, pooled.url.replace("shelfsort@", "shelfsort_reader@"))
    assert reader.one(labelled) == 13

    database = connect(load_settings(), timedelta(seconds=1))
    with database.transaction() as holder:
        holder.lock("ours")
        assert holder.connection.exec_driver_sql("SHOW work_mem").scalar() == "128MB"
        with pytest.raises(DatabaseError, match="timeout"), database.transaction() as waiter:
            waiter.lock("ours")
    assert in_each_session(pooled, *[STATE] * SESSIONS) == before
