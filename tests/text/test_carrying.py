import unicodedata
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nmt_keras_ol.text.tokenizers.carrying import carry_over
from nmt_keras_ol.text.tokenizers.pretrained import UNKNOWN


def reading(character):
    normalized = unicodedata.normalize("NFKC", character)
    return "".join(UNKNOWN if each in "{}<^~\\≥μïŁ⁄" else each for each in normalized)


def carried(source, translation, typed=0):
    return carry_over(source, translation.replace("?", UNKNOWN), reading, typed)


@pytest.mark.parametrize(
    ("source", "written", "wanted"),
    [
        ("Use { and } here", "Utilisez ? et ? ici", "Utilisez { et } ici"),
        ("Type \\\\{", "Tapez ??", "Tapez \\\\{"),
        ("a < 5 or b ≥ 7", "a 5 ou b ? 7", "a < 5 ou b ≥ 7"),
        ("Open C:\\temp\\a now", "Ouvrez C:temp?a", "Ouvrez C:\\temp\\a"),
        ("x^2 is ~5", "x2 vaut 5", "x^2 vaut ~5"),
        ("a < b", "? a ? b ? c", " a < b c"),
        ("Use { and }", "Utilisez { et ?", "Utilisez { et }"),
        ("Wait… or not...", "Attendez... ou non...", "Attendez… ou non..."),
        ("Save as…", "Enregistrer sous", "Enregistrer sous…"),
        ("2 rooms of 9 m²", "2 pièces de 9 m2", "2 pièces de 9 m²"),
        ("2 rooms of 9 m²", "deux pièces de 9 m2", "deux pièces de 9 m²"),
        ("Take ½ of Foo™", "Prenez 1?2 de FooTM", "Prenez ½ de Foo™"),
        ("Go 5\xa0km far\xa0away", "Allez 5 km plus loin", "Allez 5\xa0km plus loin"),
        ("Give 5 µg to Łukasz", "Donnez 5 g à ?ukasz", "Donnez 5 µg à Łukasz"),
        ("A naïve user", "Un novice", "Un novice"),
        ("Yes，no", "Oui, non", "Oui, non"),
    ],
)
def test_the_sources_characters_come_through(source, written, wanted):
    assert carried(source, written) == wanted


def test_what_was_typed_stays():
    assert carried("Wait… for {", "Attendez... le ?", typed=12).startswith("Attendez... ")


@given(st.text("ab2. {}<…²\xa0"), st.text("ab2. ?{"), st.integers(0, 4))
def test_no_symbol_is_lost_and_no_unknown_is_left(source, written, typed):
    head = written[:typed].replace("?", "")
    result = carried(source, head + written[typed:], len(head))
    assert result.startswith(head) and UNKNOWN not in result
    assert not (Counter(source) - Counter(result)).keys() & set("{}<…²")
