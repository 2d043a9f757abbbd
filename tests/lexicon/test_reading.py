"""Every product name here is model-written."""

import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clustering.encoders import DEFAULT_MODEL
from clustering.lexicon import files, guessing
from clustering.lexicon.kinds import SECTION, UNKNOWN, Codes, kinds, numbers
from clustering.lexicon.lexicon import Context, open_lexicon

LANGUAGES = "ar cs de el en es fr hr hu id it ja nl pl pt ro ru sv tr zh".split()  # noqa: SIM905
# Toothpaste, dog food and orange juice, as a shop would list them.
BASKETS = {
    "ar": ["معجون أسنان مبيض 75 مل", "طعام للكلاب بالدجاج 400 غ", "عصير البرتقال 1 لتر"],
    "cs": ["Borvo zubní pasta bělicí 75 ml", "Krmivo pro psy s kuřecím 400 g", "Pomerančový džus 1 l"],
    "de": ["Borvo Kräuterzahncreme 75 ml", "Hundefutter mit Huhn 400 g", "Bio-Orangensaft 1 l"],
    "el": ["BORVO OΔONTOKPEMA ΛΕΥΚΑΝΣΗΣ 75ml", "Τροφή σκύλου με κοτόπουλο 400g", "Χυμός πορτοκάλι 1L"],
    "en": ["Borvo Mint Toothpaste 75ml", "Chicken for Dogs 400g", "Smooth Orange Juice 1L"],
    "es": ["Pasta de dientes Borvo 75 ml", "Comida para perros con pollo 400 g", "Zumo de naranja 1 L"],
    "fr": ["Dentifrice à la menthe Borvo", "Pâtée pour chien au poulet 400 g", "Pur jus d'orange 1 L"],
    "hr": ["Pasta za zube Borvo 75 ml", "Hrana za pse s piletinom 400 g", "Sok od naranče 1 l"],
    "hu": ["Borvo fehérítő fogkrém 75 ml", "Csirkés kutyaeledel 400 g", "100% narancslé 1 l"],
    "id": ["Pasta gigi Borvo 75 ml", "Makanan anjing rasa ayam 400 g", "Jus jeruk 1 L"],
    "it": ["Borvo dentifricio alla menta 75 ml", "Cibo per cani con pollo 400 g", "Succo d'arancia 1 l"],
    "ja": ["ボルボ 薬用歯磨き粉 90g", "チキン味ドッグフード 400g", "オレンジジュース 1L"],
    "nl": ["Borvo munttandpasta 75 ml", "Hondenvoer met kip 400 g", "Verse sinaasappelsap 1 l"],
    "pl": ["Borvo pasta do zebow 75 ml", "Karma dla psów z kurczakiem 400 g", "Sok pomarańczowy 1 l"],
    "pt": ["Pasta de dentes Borvo 75 ml", "Ração para cão com frango 400 g", "Sumo de laranja 1 L"],
    "ro": ["Pasta de dinti Borvo 75 ml", "Hrană pentru câini cu pui 400 g", "Suc de portocale 1 l"],
    "ru": ["Зубная паста Борво 75 мл", "Корм для собак с курицей 400 г", "Сок апельсиновый 1 л"],
    "sv": ["Borvo minttandkräm 75 ml", "Hundmat med kyckling 400 g", "Färskpressad apelsinjuice 1 l"],
    "tr": ["BORVO DİŞ MACUNU 75 ML", "Tavuklu köpek maması 400 g", "Portakal suyu 1 L"],
    "zh": ["白鷺 薄荷牙膏 90克", "雞肉味狗糧 400克", "鮮榨橙汁 1公升"],
}  # fmt: skip


def read(*names, added=()):
    lexicon = open_lexicon(added)
    return lexicon.read(names, lexicon.context(names))


def lineage(reading):
    return [kinds()[number].name for number in kinds()[reading.kind].lineage]


def in_english(name):
    return open_lexicon().read([name], Context({"en": 1}))[0]


def test_there_are_enough_kinds_in_all_divisions_and_languages():
    assert len(kinds()) >= 3_000
    divisions = {kind.codes.coicop2018[:2] for kind in kinds()} - {""}
    assert divisions == {f"{number:02}" for number in range(1, 14)}
    assert list(files.sources()) == LANGUAGES


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_language_titles_every_kind_and_reads_a_basket(language):
    lexicon = open_lexicon()
    assert [k.name for k in kinds() if not lexicon.terms(language).title(k.name)] == []
    assert next(iter(lexicon.context(BASKETS[language]).languages)) == language
    for reading, kind in zip(
        read(*BASKETS[language]), ["toothpaste", "dog food", "juice"], strict=True
    ):
        assert kind in lineage(reading)


def test_every_code_is_in_its_standard_and_every_target_is_a_kind(shared_data):
    def codes(name, column):
        with (shared_data / "taxonomy" / name).open(encoding="utf-8-sig") as file:
            return {row[column] for row in csv.DictReader(file)}

    standards = codes("coicop2018.csv", "code"), codes("ecoicop.csv", "CODE")
    for kind in kinds():
        for target in [kind.codes, *kind.modifiers.values()][len(kind.lineage) == SECTION + 1 :]:
            if isinstance(target, Codes):
                assert all(map(set.__contains__, standards, target)), kind.name
            else:
                assert target in numbers()


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("Baby nappies size 4", "13.2.9.1"),
        ("White chocolate 100g", "01.1.8.9"),
        ("Caviar 50g", "01.1.3.3"),
        ("Oak wall clock", "05.1.1.4"),
        ("Napoleon Brandy 70cl", "02.1.1.0"),
        ("Men's cotton T-shirt", "03.1.2.1"),
        ("Women's cotton T-shirt", "03.1.2.2"),
        ("Milk 1.5% 1l", "01.1.4.2"),
        ("Milk 3.5% 1l", "01.1.4.1"),
        ("Unleaded 95", "07.2.2.2"),
    ],
)
def test_codes(name, code):
    assert in_english(name).codes.coicop2018 == code


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("Chocolate milk", "flavoured milk"),
        ("Milk chocolate", "chocolate"),
        ("Peanut butter cookies", "biscuits"),
        ("Pizza with smoked ham", "pizza"),
        ("Salmon, smoked", "smoked fish"),
        ("Frozen garden peas", "frozen vegetables"),
        ("Sugar free chewing gum", "chewing gum"),
        ("Strawberry shampoo 250ml", "shampoo"),
        ("Raspberries", "raspberries"),
        ("Icecream tub", "ice cream"),
        ("Mozarella 125g", "mozzarella"),
        ("Toothp. 75ml", "oral care"),
        ("NUTELLA 400G", "sweet spreads"),
    ],
)
def test_the_head_decides(name, kind):
    assert kind in lineage(in_english(name))


def test_each_name_of_a_mixed_catalogue_is_read_in_its_own_language():
    found = read(*BASKETS["el"], *BASKETS["en"], *BASKETS["it"])
    assert all("toothpaste" in lineage(reading) for reading in found[::3])


def test_the_catalogue_decides_what_a_word_means():
    lexicon, name = open_lexicon(), ["Borvo mouse"]
    pets, computers = (
        lexicon.read(name, Context({"en": 1}, {rare: 0.2}))[0]
        for rare in ("computers and phones", "pets")
    )
    assert "computers and phones" in lineage(computers)
    assert pets.kind != computers.kind or pets.sureness < computers.sureness


@given(
    st.text(max_size=80)
    | st.lists(
        st.sampled_from([*BASKETS["zh"], "with", "5%", "٣%", ",", "milk", "free", "\ud800"])
    ).map(" ".join)
)
def test_any_name_can_be_read(name):
    for language in ("en", "de", "zh"):
        (reading,) = open_lexicon().read([name], Context({language: 1}))
        assert 0 <= reading.sureness <= 1
        assert (reading.kind == UNKNOWN) == (not reading.codes.ecoicop)


FINNISH = ["Hammastahna minttu", "Koiranruoka kana", "Tuoremehu appelsiini", "Ruisleipä viipaloitu"]


def test_a_file_adds_a_language(tmp_path, monkeypatch):
    monkeypatch.setattr(guessing, "can_guess", lambda: False)
    many = [f"{name} {size} g" for name in FINNISH for size in range(10)]
    assert "may lack their language" in open_lexicon().context(many).warning
    path = tmp_path / "fi.txt"
    path.write_text(
        "\ufeff[Language]\r\ncompounds = Yes\r\n\r\n[kinds]\r\nToothpaste = Hammastahna\r\nbread = Leipä; limppu\r\ndog food = Koiranruoka\r\n",
        "utf-8",
    )
    found = read(*FINNISH, added=[path])
    assert [kinds()[found[at].kind].name for at in (0, 3)] == ["toothpaste", "bread"]
    assert open_lexicon([path]).title(found[3].kind, "fi") == "Leipä"
    assert open_lexicon([path]).context(many).warning is None
    assert open_lexicon([path]).version != open_lexicon().version


def test_an_encoder_guesses_what_the_lexicon_cannot_read(monkeypatch):
    """The small English encoder stands in for the multilingual one."""
    monkeypatch.setattr(guessing, "MULTILINGUAL", DEFAULT_MODEL)
    monkeypatch.setattr(guessing, "can_guess", lambda: True)
    found = read(*(f"Qzx {size}" for size in range(30)), "Physicians", "Strawberry toothpaste")
    assert "health" in lineage(found[-2]) and not found[-2].words and found[-2].sureness < 0.6
    assert found[-1].words == "toothpaste"


def test_only_a_foreign_catalogue_is_read_again_once_guesses_are_possible(monkeypatch):
    lexicon, contexts = open_lexicon(), (Context({"en": 1}), Context({"en": 1}, is_foreign=True))
    monkeypatch.setattr(guessing, "can_guess", lambda: False)
    before = list(map(lexicon.version_in, contexts))
    monkeypatch.setattr(guessing, "can_guess", lambda: True)
    assert [lexicon.version_in(each) in before for each in contexts] == [True, False]


def test_a_file_adds_terms_to_a_built_in_language(tmp_path):
    (path := tmp_path / "ours.txt").write_text(
        "[language]\ncode = en\n[kinds]\nbeer = @Zorvex # ours\ndog food = cheddar\n"
    )
    assert read("Zorvex 330ml", "Whole milk")[0].kind == UNKNOWN
    assert "beer" in lineage(read("Zorvex 330ml", "Whole milk", added=[path])[0])
    assert "dog food" in lineage(read("Cheddar", added=[path])[0])
    path.write_text("beer = @Zorvex")
    with pytest.raises(ValueError, match="does not say its language"):
        open_lexicon(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"beer = olut\ntoothpast = x", "line 2: 'toothpast' is not known.*perhaps toothpaste"),
        (b"\nbeer olut", "line 2: write it as"),
        (b"[kind]", "line 1: 'kind' is not a section"),
        (b"[language]\nhead = middle", "line 2: 'middle' is not first or last"),
        (b"beer = olut\nbread = leip\xe4", "line 2: this is not UTF-8"),
    ],
)
def test_a_mistake_is_reported_with_its_line(tmp_path, text, message):
    (path := tmp_path / "fi.txt").write_bytes(text)
    with pytest.raises(ValueError, match=f"fi.txt, {message}"):
        open_lexicon([path])
