"""A decision applies to what the person saw, or is refused. All of these use one login."""

import threading

from shelfsort.settings import load_settings
from shelfsort.stages.categories import edits
from shelfsort.stages.releases.conflicts import Overtaken
from shelfsort.store.connection import connect
from tests.web.conftest import HEADER, NAMES, form, text, values

MILK, BREAD = "Birch whole milk 1l", "Birch rye bread 400g"
WHOLE, SKIMMED = "01.1.4.1", "01.1.4.2"


def refused(site, path, **fields):
    release = site.release()
    page = site.post(path, 409, **fields)
    assert site.release() == release
    return page


def test_codes_clash_across_windows_names_products_categories_and_undos(site):
    name, product = {"name_id": site.name_id(MILK)}, f"/code/product/{site.product(MILK)}"
    site.post("/code/name", answer=WHOLE, seen=2, **name)
    said = text(refused(site, "/code/name", answer=SKIMMED, seen=2, **name))
    assert f"ann has meanwhile answered {WHOLE}" in said
    assert "for this name" in text(refused(site, product, answer=SKIMMED, seen=2))
    site.post("/code/name", name_id=site.name_id(BREAD), answer="01.1.1.3", seen=2)

    site.post(product, answer=SKIMMED, seen=4)
    assert "one shop's product" in text(refused(site, "/code/name", answer=WHOLE, seen=4, **name))
    refused(site, "/undo/1", seen=4)
    site.post("/undo/3", seen=5)
    assert "undone a decision" in text(refused(site, "/undo/3", seen=5))
    assert "undone a decision" in text(refused(site, product, answer=WHOLE, seen=5))

    # The older page leads through a preview that is itself up to date.
    category, seen = site.product(MILK, "category_id"), site.release()
    path = f"/code/category/{category}"
    older = form(site.get(f"/categories/{category}"), f"/categories/{category}/code")
    site.post(path, who="bo", answer=WHOLE, seen=seen)
    preview = site.get(f"/categories/{category}/code", answer=SKIMMED, **older)
    assert f"bo coded this category as {WHOLE}" in text(preview)
    page = refused(site, path, **form(preview, path), ticked=values(preview, "shown"))
    other = {"name_id": site.name_id("Elm whole milk 1l"), "answer": SKIMMED, "seen": seen}
    assert "bo has meanwhile coded" in text(refused(site, "/code/name", **other))
    site.post(path, **form(page, path))
    assert site.product("Elm whole milk 1l", "code") == SKIMMED


def test_edits_and_previews_are_refused_once_the_category_has_changed(site):
    milk, bread = (site.product(name, "category_id") for name in (MILK, BREAD))
    site.post(f"/categories/{milk}/rename", label="Dairy", seen=2)
    assert "ann has meanwhile renamed" in text(refused(site, f"/categories/{milk}/rename", label="Cow", seen=2))  # fmt: skip
    refused(site, f"/categories/{bread}/merge", into=milk, seen=2)

    move = {"names": site.name_id(MILK), "seen": 3}
    site.post(f"/categories/{milk}/move", into=bread, **move)
    assert "ann has meanwhile moved" in text(refused(site, f"/categories/{milk}/move", into=milk, **move))  # fmt: skip
    site.post(f"/categories/{milk}/move", into=bread, names=site.name_id(NAMES[0]), seen=3)

    path = f"/code/category/{milk}"
    preview = form(site.get(f"/categories/{milk}/code", answer=WHOLE), path)
    site.office("category", "merge", bread, milk)
    page = refused(site, path, **preview, ticked=preview["shown"])
    assert "has meanwhile merged" in text(page) and "Overrule" not in text(page)
    assert "merged" in text(refused(site, f"/categories/{bread}/rename", label="Gone", seen=5))

    preview = form(site.get(f"/categories/{milk}/code", answer=WHOLE), path)
    rows = [(f"s{n}", name, "1.10", None) for n, name in enumerate([*NAMES, "Yew whole milk 1l"])]
    site.office.load(rows, "2025-02-11", header=HEADER)
    assert "(nightly) has meanwhile changed" in text(refused(site, path, **preview))


def test_of_two_decisions_that_wait_for_the_lock_one_is_refused(site):
    database, outcomes = connect(load_settings()), []
    category = site.product(MILK, "category_id")

    def rename(label):
        try:
            outcomes.append(edits.rename(database, category, label, "ann", seen=2).release)
        except Overtaken:
            outcomes.append(0)

    threads = [threading.Thread(target=rename, args=[label]) for label in ("Dairy", "Cow")]
    waiting = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
    with database.transaction() as tx:
        tx.lock("publish")
        for thread in threads:
            thread.start()
        while site.office.one(waiting) < 2 and not outcomes:
            pass
    for thread in threads:
        thread.join()
    assert sorted(outcomes) == [0, 3]
