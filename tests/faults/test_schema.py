"""A database that is newer than the code. tests/upgrades/ has those that are older."""

import pytest

from tests.faults.nights import deliver, outcome
from tests.office import assert_refused, command


@pytest.fixture(scope="module")
def one_night(new_office):
    with new_office(name="one_night") as office:
        deliver(office, 1)
        office("run")
        return outcome(office)


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE shelfsort.alembic_version SET version_num = '9999'; COMMENT ON SCHEMA shelfsort IS 'other'",
        "COMMENT ON SCHEMA shelfsort IS 'other views by 99.0'",
    ],
    ids=["tables", "views"],
)
def test_a_newer_database_is_refused_and_left_alone(new_office, one_night, change):
    with new_office("one_night") as office:
        office.sql(change)
        deliver(office, 2)
        assert_refused(command("run"), "newer shelfsort", "upgrade")
        assert outcome(office) == one_night
        assert "other" in office.one("SELECT obj_description('shelfsort'::regnamespace)")
