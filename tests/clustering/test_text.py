import pytest
from hypothesis import given
from hypothesis import strategies as st

from clustering.counts import default_cluster_count
from clustering.text import clean, repair, tokens


@pytest.mark.parametrize(
    ("name", "cleaned"),
    [
        ("Merlot .75 l", "merlot"),
        ("Cola 4 x 250 ml 1 l", "cola"),
        ("Beer - Bottle 355mL x 6", "beer bottle"),
        ("Рис 5 шт х 200г", "рис"),
        ("Potato Waffles x10 567g", "potato waffles"),
        ("Mleko UHT 3,2% 1l", "mleko uht"),
        ("trippa gr.500 x 8", "trippa"),
        ("礦泉水浸吞拿魚塊 95克", "礦泉水浸吞拿魚塊"),
        ("7UP 2x1.5L", "7up"),
        ("Vitamin B12", "vitamin b12"),
        ("2 large eggs", "large eggs"),
        ("M&S", "m&s"),
        ("V 8", "v"),
        ("NA", "na"),
        ("whole\0milk", "whole milk"),
        ('Mr. CoffeeÂ® Iced Tea Maker"', "mr coffee iced tea maker"),
        ("Ben &amp; Jerry’s", "ben jerry's"),
        ("5012345678900", ""),
        ("100%", ""),
        ("500 g", ""),
    ],
)
def test_clean(name, cleaned):
    assert clean(name) == cleaned


def test_repair_keeps_sizes_and_punctuation():
    assert repair("  CafÃ©™ &amp; ＭＩＬＫ,  1L") == "café & milk, 1l"


def test_tokens_in_any_script():
    assert tokens("दूध चीनी") == ["दूध", "चीनी"]
    assert tokens("米") == ["米"]
    assert tokens("uht鮮牛奶") == ["uht", "鮮", "牛", "奶", "鮮牛", "牛奶"]


@given(st.text())
def test_a_usable_name_has_tokens_and_single_spaces(name):
    cleaned = clean(name)
    assert bool(tokens(cleaned)) == bool(cleaned)
    assert cleaned == " ".join(cleaned.split())


@given(st.integers(1, 10**7))
def test_the_default_count_is_possible(n):
    assert 1 <= default_cluster_count(n) <= n
