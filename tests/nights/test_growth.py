"""A catalogue that has outgrown its fit says so, until a refit."""

from fastapi.testclient import TestClient

from shelfsort.settings import load_settings
from shelfsort.web.app import create_app
from shelfsort.web.host import Host, Person
from tests.clustering.test_auto import TEXTS

PATIENT = "max_refit_share = 1\n[health]\nsmall_shop_rows = 1000"
WARNING = "outgrown its fit"
TRIALS = (
    "SELECT metrics -> 'try_a_refit' FROM pub.run WHERE metrics ? 'try_a_refit' ORDER BY run_id"
)


def test_the_warning_tells_what_a_refit_does_and_follows_rollbacks(office):
    def warns():
        return WARNING in office("status").out

    office.configure(f"categories = 2\n{PATIENT}")
    office.load(TEXTS[:48])
    before = office.categories()
    office.configure(PATIENT)
    said = office.load(TEXTS[:110], "2025-01-02").err
    assert before.items() <= office.categories().items()
    assert "with 110 names, a refit gave 8 categories in place of 2" in said
    pages = TestClient(create_app(Host(load_settings, lambda: Person("ann", False, print))))
    assert WARNING in pages.get("/").text
    assert WARNING in office("run").err

    office("rollback")
    assert not warns()
    office("rollback")
    assert warns()

    (trial,) = office.column(TRIALS)
    assert trial["agreement"] > trial["agreement_before"] + 0.3
    assert f"({trial['moved_share']:.1%}) and leaves 8 categories" in office("refit").out
    assert not warns()
    office("rollback")
    assert warns()
    office("rollback")
    assert not warns()

    # Only a doubling brings another trial, and a catalogue that grew well gets no warning.
    office.load(TEXTS, "2025-01-03")
    assert len(office.column(TRIALS)) == 1
    said = office.load([*TEXTS, *(f"{text} value" for text in TEXTS[:48])], "2025-01-04").err
    assert [trial["outgrown"] for trial in office.column(TRIALS)] == [1, 0]
    assert WARNING not in said
