"""Finding files: the inbox, folders, globs and object storage."""

import threading
import time

from tests.office import command

TEA = [("Tea", "1.00")]
DAYS = "SELECT retailer, observed_on::text FROM pub.price ORDER BY 1, 2"


def test_shop_and_day_come_from_the_path_and_old_files_are_not_read_again(office):
    office.write("inbox/aldi/2025-01-01.csv", TEA)
    office.write("inbox/aldi/2025-01-02.csv", TEA)
    for unfinished in ("2025-01-03.csv.part", ".2025-01-04.csv", "~$2025-01-05.xlsx"):
        office.write(f"inbox/aldi/{unfinished}", TEA)
    office("run")
    assert office.sql(DAYS) == [("aldi", "2025-01-01"), ("aldi", "2025-01-02")]
    office("run")
    assert office.one("SELECT metrics #> '{find_feeds,files}' FROM pub.run WHERE run_id = 2") == 0


def test_an_unreadable_file_is_reported_until_mended_and_stops_no_other(office):
    office.write("inbox/aldi/2025-01-01.csv", TEA)
    office.write("inbox/lidl/2025-01-01.csv", TEA, header=("thing", "price"))
    outcome = command("run")
    assert outcome.code == 1
    assert "--map" in outcome.err
    assert office.sql(DAYS) == [("aldi", "2025-01-01")]
    assert office.one("SELECT file FROM pub.unreadable_file").endswith("lidl/2025-01-01.csv")

    office.configure('[retailers.lidl]\ncolumns = { name = "thing" }')
    office("run")
    assert len(office.sql(DAYS)) == 2
    assert office.sql("SELECT * FROM pub.unreadable_file") == []


def test_a_file_that_is_still_open_for_writing_waits(office):
    with office.write("inbox/aldi/2025-01-01.csv", TEA).open("a") as scraper:
        assert "still being written" in office("run").err
        assert office.sql(DAYS) == []
        scraper.write("Jam,2.00\n")
    office("run")
    assert len(office.sql(DAYS)) == 2


def test_a_file_that_still_grows_waits(office, monkeypatch):
    monkeypatch.setenv("SHELFSORT_SETTLE_SECONDS", "1")
    path, finished = office.write("inbox/aldi/2025-01-01.csv", TEA), threading.Event()

    def scrape():
        while not finished.wait(0.05):
            with path.open("a") as file:
                file.write(f"Jam {time.time_ns()},2.00\n")

    threading.Thread(target=scrape).start()
    try:
        office("run")
    finally:
        finished.set()
    assert office.sql(DAYS) == []


def test_a_glob_names_files(office):
    for name in ("aldi_2025-01-01.csv", "aldi_2025-01-02.csv", "lidl_2025-01-01.csv"):
        office.write(f"scrapes/{name}", TEA)
    office("run", office.home / "scrapes" / "aldi_*.csv")
    assert office.sql(DAYS) == [("aldi", "2025-01-01"), ("aldi", "2025-01-02")]


def test_the_inbox_can_be_any_storage_that_airflow_has_a_path_for(office):
    office.write("bucket/aldi/2025-01-01.csv", TEA)
    office.configure(f'inbox = "file://{office.home}/bucket"')
    office("run")
    assert office.sql(DAYS) == [("aldi", "2025-01-01")]
    assert "provider" in command("run", "nosuchstore://bucket/prices.csv").err


def test_namesakes_in_two_folders_add_up_and_each_can_be_corrected(office):
    office.write("inbox/aldi/drinks/2025-01-01.csv", TEA)
    office("run")
    office.write("inbox/aldi/spreads/2025-01-01.csv", [("Jam", "2.00")])
    office("run")
    office.write("inbox/aldi/drinks/2025-01-01.csv", [("Black tea", "1.00")])
    office("run")
    assert set(office.categories()) == {"Black tea", "Jam"}
    assert "2 loaded files" in command("replay", "2025-01-01.csv", "--currency", "CZK").err
