import pytest

from shelfsort.stages.coding import review, verdicts
from shelfsort.stages.coding.learning import learn
from shelfsort.stages.feeds.find import find_feeds
from shelfsort.stages.feeds.ingest import ingest
from shelfsort.stages.feeds.validate import validate
from shelfsort.stages.nightly import categorise, publish_night
from shelfsort.stages.releases.conflicts import AlreadyDecided
from tests.office import assert_refused, command

MILK, BREAD, COFFEE, TEA, RICE = "01.1.4.1", "01.1.1.3", "01.2.2.0", "01.2.3.0", "01.1.1.1"
NAME = "Oak whole milk"


def most(shop):
    return {name: code for name, code in shop.truth.items() if name[0] < "O"}


def test_without_labels_there_are_suggestions_and_no_codes(shop):
    assert set(shop.codes().values()) == {(None, None)}
    assert dict(shop.office.sql("SELECT name, suggested_code FROM pub.product")) == shop.truth
    assert "Nothing new" in shop("run").out


def test_the_strongest_decision_holds_and_undo_uncovers_the_next(shop):
    shop.teach(most(shop))
    assert shop.of(NAME) == (MILK, "model")
    layers = [
        (["category", shop.of(NAME, "category_id"), BREAD], "category"),
        (["rule", COFFEE, "--include", "MILK", "--apply"], "rule"),
        (["name", NAME, TEA], "person"),
        (["product", shop.of(NAME, "product_id"), RICE], "person"),
    ]
    for arguments, _ in reversed(layers):
        shop("code", *arguments)
        assert shop.of(NAME) == (RICE, "person")
    shown = []
    for decision in (2, 3, 4, 5):
        shop("undo", decision)
        shown.append(shop.of(NAME))
    assert shown == [(TEA, "person"), (COFFEE, "rule"), (BREAD, "category"), (MILK, "model")]
    history = "SELECT code, decided_by IS NOT NULL FROM pub.code_history WHERE name = %s ORDER BY from_release"
    assert shop.office.sql(history, NAME) == [(MILK, False), *((c, True) for c in (RICE, TEA, COFFEE, BREAD)), (MILK, False)]  # fmt: skip
    assert shop.office.one("SELECT code FROM pub.price WHERE name = %s", NAME) == MILK


def test_a_decision_made_during_a_run_stands(shop):
    shop("labels", "import", shop.labels(most(shop)))
    run = shop.office.start_run()
    find_feeds(run, [str(shop.write("2025-01-11", more=["Yew whole milk"]))])
    ingest(run, {"retailer": "corner", "date": "2025-01-11"})
    for step in (validate, categorise, learn):
        step(run)
    shop("labels", "import", shop.labels({NAME: TEA, "Yew whole milk": "unsure"}))
    publish_night(run)
    assert shop.of("Pine whole milk") == (MILK, "model")
    for _ in range(2):
        assert shop.of(NAME) == (TEA, "person")
        assert shop.of("Yew whole milk", "code, code_status") == (None, "unsure")
        shop("run")
    assert shop.office.column("SELECT labels FROM pub.classifier") == [0, 112, 113]


def test_labels_undone_during_a_run_leave_no_codes(shop):
    shop("labels", "import", shop.labels(most(shop)))
    run = shop.office.start_run()
    assert learn(run)["confident"] > 0
    shop("undo")
    publish_night(run)
    assert set(shop.codes().values()) == {(None, None)}


def test_codes_stand_after_a_refit_and_a_backfill(shop):
    shop.teach(most(shop))
    shop("code", "name", NAME, TEA)
    shop("code", "rule", COFFEE, "--include", "coffee", "--apply")
    shop("code", "category", shop.of("Oak rye bread", "category_id"), BREAD)
    before, categories = shop.codes(), shop.office.categories()
    assert {source for _, source in before.values()} >= {"person", "rule", "category", "model"}
    before = {name: code for name, code in before.items() if code[0]}

    shop.office.configure("categories = 9\nmax_refit_share = 1")
    shop("refit")
    assert shop.office.categories() != categories
    assert shop.codes().items() >= before.items()
    shop.load("2025-01-05", renamed={NAME: "Oak whole milk, old pack"})
    assert shop.codes().items() >= before.items()
    assert shop.office.column("SELECT code FROM pub.price WHERE sku = %s", NAME) == [TEA, TEA]


def test_new_and_renamed_products_take_up_earlier_decisions(shop):
    said = shop("labels", "import", shop.labels({"YEW  green tea": TEA, NAME: RICE}))
    assert "not seen yet, kept for when they arrive: 1" in said.err
    shop("code", "rule", COFFEE, "--include", "coff*", "--exclude", "ground", "--apply")
    shop("code", "category", shop.of("Oak rye bread", "category_id"), BREAD)
    new = ["Yew green tea", "Yew coffee beans", "Yew ground coffee", "Yew rye bread"]
    shop.load("2025-01-11", more=new, renamed={NAME: "Oak creamy milk"})
    assert [shop.of(name) for name in [*new, "Oak creamy milk"]] == [
        (TEA, "person"),
        (COFFEE, "rule"),
        (None, None),
        (BREAD, "category"),
        (RICE, "person"),
    ]


def test_a_name_moved_into_a_coded_category_takes_its_code_until_undone(shop):
    bread = shop.of("Oak rye bread", "category_id")
    verdicts.code_category(shop.database, shop.of(NAME, "category_id"), MILK, "ann")
    members = verdicts.category_members(shop.database, bread, BREAD)
    verdicts.code_category(shop.database, bread, BREAD, "ann", left_out=[members[0].name_id])
    assert shop.of(members[0].name) == (None, None)
    shop("category", "move", NAME, bread)
    assert shop.of(NAME) == (BREAD, "category")
    shop("undo")
    assert shop.of(NAME) == (MILK, "category")


def test_new_names_are_coded_without_retraining(shop):
    shop.teach(most(shop))
    shop.load("2025-01-11", more=["Yew whole milk", "Yew rye bread", "Cordless drill"])
    assert shop.office.one("SELECT count(*) FROM pub.classifier") == 2
    assert shop.of("Yew whole milk", "suggested_code") == MILK
    assert shop.of("Yew rye bread", "suggested_code") == BREAD
    assert shop.of("Cordless drill") == (None, None)
    assert "Cordless drill" in [row["name"] for row in shop.table("review", "export")]
    assert shop.of(NAME) == (MILK, "model")
    shop("rollback", 3)
    assert shop.of(NAME) == (None, None)


def test_a_published_code_changes_only_by_an_approved_recode(shop):
    shop.teach(most(shop))
    shop.teach({name: TEA for name, code in most(shop).items() if code == MILK})
    assert shop.of(NAME, "code, suggested_code") == (MILK, TEA)
    assert {"name": NAME, "code": MILK, "new_code": TEA} in shop.table("recode")
    assert shop.of(NAME) == (MILK, "model")
    shop("recode", "--approve")
    assert shop.of(NAME) == (TEA, "model")
    shop("undo")
    assert shop.of(NAME) == (MILK, "model")


def test_a_rule_is_previewed_before_it_applies(shop):
    shop("code", "name", NAME, TEA)
    rule = ["code", "rule", MILK, "--retailer-category", "shop/MILK", "--exclude", "full fat"]
    effects = {row["name"]: row["effect"] for row in shop.table(*rule)}
    assert effects == {name: "new" for name in shop.truth if "whole" in name} | {NAME: "kept"}
    assert shop.of("Elm whole milk") == (None, None)
    said = shop(*rule, "--apply", "--retailer", "Corner").err
    assert f"picks {len(effects)} products: {len(effects) - 1} get their first code" in said
    assert "picks 0 products" in shop("code", "rule", MILK, "--include", "mlik", "--apply").err
    assert {name for name, (code, _) in shop.codes().items() if code} == effects.keys()
    assert shop.table("code", "rule", MILK, "--include", "mil") == []
    assert_refused(command("code", "rule", MILK, "--include", "%"), "no letter")
    assert_refused(command("code", "rule", "9.9.9.9", "--include", "milk"), "unknown")


def test_two_people_on_one_item(shop):
    (item,) = review.queue(shop.database, 1)
    verdicts.code_name(shop.database, item.name, MILK, "ann", item.release)
    with pytest.raises(AlreadyDecided, match=f"ann has meanwhile answered {MILK}"):
        verdicts.code_name(shop.database, item.name, TEA, "bob", item.release)
    assert shop.of(item.name) == (MILK, "person")
    assert review.queue(shop.database, 1)[0].name != item.name


def test_similar_decisions_come_nearest_first(shop):
    for name in ("Elm full fat milk", "Elm whole milk", "Elm shampoo"):
        verdicts.code_name(shop.database, name, shop.truth[name], "ann")
    name_id = shop.office.one("SELECT name_id FROM shelfsort.name WHERE name = %s", NAME)
    found = review.similar_decisions(shop.database, name_id, 2)
    assert [(past.name, past.decided_by) for past in found] == [
        ("Elm whole milk", "ann"),
        ("Elm full fat milk", "ann"),
    ]


def test_out_of_scope_is_learnt(shop):
    shop.office.configure('coding.scope = ["01"]')
    shop.teach({n: c if c < "02" else "Out-of-scope" for n, c in most(shop).items()})
    assert shop.of("Oak shampoo", "code, code_status, code_source") == (
        None,
        "out of scope",
        "model",
    )
    assert shop.office.one("SELECT bool_and(suggested_code LIKE '01.%') FROM pub.product")
    shop.office.configure('coding.scope = ["1"]')
    assert "coding.scope names '1'" in command("run").err


def test_an_audit_reports_precision_by_class(shop):
    assert_refused(command("audit", "draw"), "nothing to audit")
    shop("code", "rule", MILK, "--include", "milk", "--apply")
    shop("code", "rule", BREAD, "--retailer-category", "Shop > bread", "--apply")
    shop("code", "rule", BREAD, "--include", "shampoo", "--apply")
    shop("code", "name", NAME, MILK)
    drawn = [row["name"] for row in shop.table("audit", "draw", "--size", 500)]
    assert len(drawn) == 99 and drawn != sorted(drawn)
    shop("labels", "import", shop.labels({name: shop.truth[name] for name in drawn}))
    report = {row.pop("code"): list(row.values())[1:] for row in shop.table("audit", "report")}
    assert report[BREAD] == ["60", "60", "40", "0.667", "0.541", "0.773"]
    assert report["all"][:3] == ["99", "99", "79"]
