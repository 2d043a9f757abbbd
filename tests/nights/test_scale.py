"""Catalogues that are larger than the sample and than a shard."""

from collections import Counter

from shelfsort.settings import load_settings
from shelfsort.stages.feeds.find import find_feeds
from shelfsort.stages.feeds.ingest import ingest, read_files
from shelfsort.stages.run import Run
from tests.clustering.test_auto import KIND_OF, TEXTS
from tests.office import assert_refused, command

SMALL = "sample_size = 100\nshard_size = 20\n"
JAMS = [
    f"{brand} {fruit} jam"
    for brand in ("valdor", "kestrin", "marlowe farm", "tibbet")
    for fruit in ("strawberry", "raspberry", "apricot", "plum", "cherry", "fig", "peach", "quince")
]
METRIC = (
    "SELECT (metrics -> %s ->> %s)::int FROM pub.run WHERE kind = %s ORDER BY run_id DESC LIMIT 1"
)


def kinds_by_category(office):
    found = {}
    for name, category in office.categories().items():
        found.setdefault(category, Counter())[KIND_OF.get(name, "jam")] += 1
    return found


def test_a_sample_is_fitted_and_shards_place_later_names(office):
    office.configure(SMALL + "categories = 8\n[health]\nsmall_shop_rows = 1000")
    first = [text for at, text in enumerate(TEXTS) if at % 7]
    office.load(first)
    assert office.one(METRIC, "rref_subspaces", "subspaces", "nightly") <= 100 < len(first)
    assert [len(kinds) for kinds in kinds_by_category(office).values()] == [1] * 8
    before = office.categories()

    twin = f"{first[-1].upper()} 500g"
    office.load([*TEXTS, *JAMS, twin], "2025-01-02")
    assert office.one(METRIC, "match_names", "shards", "nightly") == 3
    after = office.categories()
    assert before.items() <= after.items()
    assert after[twin] == before[first[-1]]
    home = {KIND_OF[text]: before[text] for text in first}
    assert sum(after[text] != home[KIND_OF[text]] for text in TEXTS[::7]) <= 1
    # Every shard met the jams, and they found one category between them.
    (jam,) = {after[name] for name in JAMS}
    assert jam not in before.values()


def test_a_refit_of_a_sample_takes_the_other_names_along(office):
    office.configure(SMALL + "categories = 4")
    office.load(TEXTS)
    office.configure(SMALL + "categories = 8\nmax_refit_share = 1")
    office("refit")
    assert [len(kinds) for kinds in kinds_by_category(office).values()] == [1] * 8
    before = office.categories()
    office("refit")
    assert office.categories() == before


def test_shards_of_files_keep_their_order(office):
    office.configure("shard_size = 10")
    rows = [(f"{text} {'x' * 50}", "1.00") for text in TEXTS]
    paths = [str(office.write(f"corner-2025-01-0{day}.csv", rows)) for day in (1, 2, 3)]
    run = office.start_run()
    assert find_feeds(run, paths)["shards"] == 3
    for shard in (2, 0, 2, 1):
        read_files(run, {}, shard=shard)
    assert office.one("SELECT count(*) FROM shelfsort.file") == 0
    for path in office.home.glob("corner-*"):
        path.unlink()
    assert ingest(run, {})["rows"] == 3 * len(TEXTS)
    assert office.column("SELECT location FROM shelfsort.file ORDER BY file_id") == paths


def test_a_worker_with_other_settings_cuts_the_shards_that_the_run_began_with(office):
    database = office.start_run().database
    office.configure("shard_size = 20")
    began = Run.start(load_settings(), database, "nightly", "tonight")
    office.configure("shard_size = 30\ncategories = 5\nencoder = 'offline'")
    joined = Run.start(load_settings(), database, "nightly", "tonight")
    assert joined.run_id == began.run_id
    # The runbook has people mend the encoder and clear the task, so that setting may change.
    assert joined.settings == began.settings.model_copy(update={"encoder": "offline"})


def test_old_files_and_results_are_pruned_and_observations_are_not(office):
    office.load([("Green tea", "1.00"), ("Mint tea", "2.00"), ("Black tea", "0")])
    office.sql("UPDATE shelfsort.blob SET stored_at = stored_at - interval '401 days'")
    office.load(["Green tea"], "2025-01-02")
    keys = office.column("SELECT key FROM shelfsort.blob")
    assert "file/2/bytes" in keys
    assert not [key for key in keys if key.startswith(("file/1/", "run/1/"))]
    assert_refused(command("replay", "corner-2025-01-01.csv"), "keep_files_days")
    assert "keep_files_days" in office("replay").err
    assert office.one("SELECT count(*) FROM pub.price") == 3
    office.assert_rows_add_up()


def test_a_flood_of_names_retrains_and_a_trickle_only_once_it_has_doubled_them(office):
    office.configure("[health]\nsmall_shop_rows = 1000")
    trained = "SELECT names FROM shelfsort.classifier ORDER BY classifier_id"
    for day, count in enumerate((20, 25, 30, 35, 40, 45, 60), 1):
        office.load(TEXTS[:count], f"2025-01-0{day}")
    assert office.column(trained) == [20, 45, 60]
