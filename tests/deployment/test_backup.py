"""The commands under "Backup and restore" in docs/deployment.md."""

import os
import re
import sys
from pathlib import Path

from shelfsort.store.binaries import find_binaries
from shelfsort.store.embedded import EmbeddedServer
from tests.deployment.conftest import ROOT, call
from tests.faults.nights import deliver, outcome
from tests.office import Office

SECTION = (ROOT / "docs/deployment.md").read_text().split("## Backup and restore")[1]
DUMP, RESTORE, EMBEDDED_DUMP, EMBEDDED_RESTORE = re.findall(r"```sh\n(.*?)```", SECTION, re.DOTALL)


def test_a_dump_goes_through_an_embedded_database_and_back(new_office, tmp_path, monkeypatch):
    programs = [str(find_binaries(None)), str(Path(sys.executable).parent), os.environ["PATH"]]
    monkeypatch.setenv("PATH", os.pathsep.join(programs))
    monkeypatch.chdir(tmp_path)
    with new_office() as office:
        deliver(office, 1)
        office("run")
        call("sh", "-ec", DUMP)
        saved = outcome(office)
        deliver(office, 2)
        office("run")
        expected = outcome(office)

    server = EmbeddedServer(tmp_path)
    embedded = Office(tmp_path, f"postgresql://shelfsort@/shelfsort?host={server.sockets}")
    try:
        script = [
            EMBEDDED_DUMP.splitlines()[0],
            EMBEDDED_RESTORE,
            "rm shelfsort.dump",
            EMBEDDED_DUMP,
        ]
        call("sh", "-ec", "\n".join(script), env=os.environ | {"SHELFSORT_HOME": str(tmp_path)})
        assert outcome(embedded) == saved
    finally:
        server.stop()

    with new_office("template0") as restored:
        call("sh", "-ec", RESTORE)
        assert restored("sql", "SELECT count(*) FROM pub.price").out.split()[1] == str(
            len(saved["price"])
        )
        deliver(restored, 2)
        restored("run")
        assert outcome(restored) == expected
