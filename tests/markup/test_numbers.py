from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nmt_keras_ol.adaptation.checks.check import findings
from nmt_keras_ol.markup.numbers import read, with_numbers_carried, written


@pytest.mark.parametrize(
    ("figure", "language", "value"),
    [
        ("1,500", "en", "1500"),
        ("1,500", "fr", "1.5"),
        ("1.500", "de", "1500"),
        ("1 500,50", "fr", "1500.5"),
        ("1’500.5", "de_CH", "1500.5"),
        ("1,500", "es-MX", "1500"),
        ("12,34,567", "hi", "1234567"),
        ("١٢٫٥", "ar", "12.5"),
        ("1,250,50", "de", None),
        ("1.250,50", "fr", None),
        ("4.4.1", "en", None),
        ("1.5", "xx", None),
    ],
)
def test_a_figure_is_read_by_its_language(figure, language, value):
    assert read(figure, language) == (value and Decimal(value))


def carried(row):
    languages, source, translation = row.split(" | ")
    return with_numbers_carried(source, translation, tuple(languages.split()))


@pytest.mark.parametrize(
    ("row", "wanted"),
    [
        ("en fr | Take 1,500 ml. | Prenez 1,500 ml.", "Prenez 1\u202f500 ml."),
        ("en de | Build 1,500, n=2,000. | Baue 1,500, n=2,000.", "Baue 1.500, n=2.000."),
        ("en fr | Take 1.5 ml. | Prenez 1.5 ml.", "Prenez 1,5 ml."),
        ("en fr | Take 1.125 mg. | Prenez 1125 mg.", "Prenez 1,125 mg."),
        ("en de | It is $1,250.50. | Es sind $1,250,50.", "Es sind $1.250,50."),
        ("en de | It weighs 1.125. | Es wiegt 1.125.", "Es wiegt 1,125."),
        ("de en | 2.000.000 Leute | 2.000.000 people", "2,000,000 people"),
        ("en fr | -1.5 °C | -1.5 °C", "-1,5 °C"),
    ],
)
def test_a_copied_or_garbled_figure_is_rewritten(row, wanted):
    assert carried(row) == wanted


@pytest.mark.parametrize(
    "row",
    [
        "en fr | Take 1,500 ml. | Prenez 1500 ml.",
        "en fr | Take 1,500 ml. | Prenez 1 500 ml.",
        "en fr | See 4.4 and 4.4.1. | Voir 4.4 et 4.4.1.",
        "en de | See section 1.125. | Siehe Abschnitt 1.125.",
        "en fr | Call RGB(255,255,255). | Appelez RGB(255,255,255).",
        "en fr | Cut 1.5 cm. | Coupez 15 mm.",
        "en zh | 2.5 billion | 25亿",
        "en fr | Take 1.5 ml of 15 ml. | Prenez 15 ml.",
        "en fr | At -20 °C. | À moins 20 °C.",
        "en fr | At -20 °C. | À 20 °C au-dessous de zéro.",
        "en fr | At -20 °C. | À − 20 °C.",
        "en fr | From -5 to 5. | De -5 à 5.",
        "en fr | Take 10-20 mg, or 10 -20. | Prenez 10 à 20 mg.",
        "en fr | -5 apples | – 5 pommes",
        "en fr | See http://a.org/1,500. | Voir http://a.org/1,500.",
        "en fr | Take 20 mg. | Prenez 40 mg en 30 minutes.",
        "en xx | Take 1,500 ml. | Take 1,500 ml.",
    ],
)
def test_any_other_is_left(row):
    assert carried(row) == row.split(" | ")[2]


LANGUAGES = st.sampled_from(["en", "fr", "de", "de-CH", "es", "ru", "hi", "ja"])
AMOUNTS = st.builds(
    lambda n, places: Decimal(n).scaleb(-places), st.integers(1, 10**8), st.integers(0, 3)
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(AMOUNTS, LANGUAGES, LANGUAGES, st.booleans())
def test_a_copied_amount_keeps_its_value_and_a_right_one_its_bytes(amount, first, second, grouped):
    source, right = (f"{written(amount, each, grouped)} mg" for each in (first, second))
    copy = with_numbers_carried(source, source, (first, second))
    assert read(copy.removesuffix(" mg"), second) == amount
    assert with_numbers_carried(source, right, (first, second)) == right
    assert findings(source, right, (first, second)) == []


@pytest.mark.parametrize(
    ("source", "translation"),
    [
        ("Keep at -18 °C until 6 pm.", "Gardez à -18 °C jusqu'à 18 h."),
        ("A change of -3% was seen.", "Une baisse de 3 % a été vue."),
        ("Use 802.11g here.", "Utilisez 802.11g ici."),
        ("It weighs 1,500 g.", "Il pèse 1,500 kg."),
        ("Give 2.5 mg, up to twenty-five mg.", "Donnez 2,5 mg, jusqu'à 25 mg."),
    ],
)
def test_a_figure_that_only_looks_like_the_sources_stays(source, translation):
    assert with_numbers_carried(source, translation, ("en", "fr")) == translation
