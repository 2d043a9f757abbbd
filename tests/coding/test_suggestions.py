"""From the lexicon and a few decisions to suggestions, in memory."""

import numpy as np
import pandas as pd
import pytest

from clustering.encoders import OFFLINE, open_encoder
from clustering.lexicon.lexicon import Context, open_lexicon
from shelfsort.coding import suggestions
from shelfsort.coding.builtin import built_in
from shelfsort.coding.editions import find_edition
from shelfsort.coding.model.anchors import Sources
from shelfsort.coding.model.names import with_readings
from shelfsort.coding.taxonomy import Taxon, Taxonomy

BRANDS = [f"{a}{b}x" for a in ("zor", "qua", "vim", "klu") for b in ("ba", "de", "fi", "go", "mu")]


def own(**titles):
    return Taxonomy.of(Taxon(code, title) for code, title in titles.items())


def suggest(names, taxonomy=None, answers=()):
    lexicon, encoder = open_lexicon(), open_encoder(OFFLINE, names)
    table = pd.DataFrame({"name": names, "retailer_category": None, "source": "person"})
    table = with_readings(table, lexicon.read(names, Context({"en": 1})))
    table["category_id"] = pd.factorize(table["kind"])[0]
    table["answer"] = [dict(answers).get(name) for name in names]
    sources = Sources(lexicon, {"en": 1}, encoder.encode)
    study = suggestions.Study(table, encoder.encode(names), taxonomy or built_in(), sources)
    return study.learn(table, 0.95).suggestions.set_axis(names)


def branded(*kinds):
    return [f"{brand} {kind}" for kind in kinds for brand in BRANDS]


def test_goods_services_and_unread_names_of_a_known_brand():
    names = ["Haircut", "Nappies", "Brandy", *(f"Vexmoor cheddar {n}" for n in BRANDS), "Vexmoor"]
    found = suggest(names)
    assert found["first"].iloc[[0, 1, 2, -1]].tolist() == ["13.1.3.1", "13.2.9.1", "02.1.1.0", "01.1.4.5"]  # fmt: skip
    assert not found["is_confident"].any()


def test_two_decisions_overrule_the_lexicon_for_a_kind():
    names = [*branded("ketchup"), *(f"Vexmoor cheddar {age} months" for age in range(20))]
    found = suggest(names, answers=dict.fromkeys([names[0], names[7]], "01.1.7.9"))
    assert found["first"].tolist() == ["01.1.7.9"] * 20 + ["01.1.4.5"] * 20


def test_a_private_taxonomy_is_matched_by_its_titles():
    taxonomy = own(A="Cheese", B="Spirits", C="Footwear")
    assert suggest(["Cheddar", "Vodka", "Sandals"], taxonomy)["first"].tolist() == list("ABC")


def test_a_local_code_is_chosen_within_its_subclass():
    local = own(**{"01.1.1.1.1": "Rice", "01.1.1.1.2": "Quinoa"})
    taxonomy = Taxonomy.of([*built_in().taxa.values(), *local.taxa.values()])
    found = suggest(["Basmati rice", "Red quinoa", "Vodka"], taxonomy)
    assert found["first"].tolist() == ["01.1.1.1.1", "01.1.1.1.2", "02.1.1.0"]


@pytest.mark.parametrize(
    ("titles", "column"),
    [
        ({"01.2.1": "Fruit juice", "01.2.2": "Coffee", "01.2.3": "Tea"}, 0),
        ({"01211": "Kaffee", "01212": "Tee", "01221": "Mineralwasser"}, 1),
        ({"01": "Shoes", "02": "Cheese", "03": "Books", "04": "Wine"}, None),
    ],
)
def test_a_short_list_is_an_edition_only_if_its_titles_say_so(titles, column):
    assert getattr(find_edition(own(**titles), open_lexicon()), "column", None) == column


def test_an_edition_is_known_by_its_codes_in_any_language():
    taxonomy = own(**dict.fromkeys(built_in().taxa, "?"))
    assert find_edition(taxonomy, open_lexicon()).column == 0


def test_a_large_family_costs_one_decision():
    stations = [f"{a} {b} ltd - diesel" for a in BRANDS for b in BRANDS]
    others = ["Haircut", "Cheddar", "Sandals", "Vodka", "Ketchup", "Laptop"]
    asked = suggest([*stations, *others])["position"].nsmallest(1 + len(others)).index
    assert 1 <= np.isin(asked, stations).sum() <= 2


def test_names_beyond_the_studied_sample_are_scored_too(monkeypatch):
    monkeypatch.setattr(suggestions, "MAX_STUDIED", 20)
    names = branded("tea", "soap")
    found = suggest(names, own(A="Tea and herbal infusions", B="Soap and shower gel"))
    assert found["first"].tolist() == ["A"] * 20 + ["B"] * 20
