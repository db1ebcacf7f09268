"""ICU messages and blocks, with a dictionary in place of a model."""

import re

import pytest

from nmt_keras_ol.markup import icu
from nmt_keras_ol.markup.messages import translate_message

FRENCH = {
    **{"Remove": "Retirez", "the": "la", "sheet": "feuille", "sheets": "feuilles", "and": "et"},
    **{"The door": "La porte", "is": "est", "is ready": "est prête", "ready": "prêt"},
    **{"is empty": "est vide", "empty": "vide", "of": "d'", "has": "a"},
}
PHRASE = re.compile("|".join(rf"\b{each}\b" for each in sorted(FRENCH, key=len, reverse=True)))


def translate(texts):
    return [
        translate_message(text, translate)
        if icu.choices(text)
        else PHRASE.sub(lambda phrase: FRENCH[phrase[0]], text).strip()
        for text in texts
    ]


@pytest.mark.parametrize(
    ("message", "wanted"),
    [
        (
            "{n, plural, offset:1 =0 {} one {Remove the sheet.} other {Remove # sheets.}}",
            "{n, plural, offset:1 =0 {} one {Retirez la feuille.} other {Retirez # feuilles.}}",
        ),
        (
            "The door is {state, select, ok {ready} other {empty}}.",
            "La porte est {state, select, ok {prête} other {vide}}.",
        ),
        (
            "{who} has {n, plural, one {# sheet} other {# sheets}}.",
            "{who} a {n, plural, one {# feuille} other {# feuilles}}.",
        ),
        (
            "{a, select, is {ready} other {empty}} and {n, plural, other {# sheets}}",
            "{a, select, is {prêt} other {vide}} et {n, plural, other {# feuilles}}",
        ),
        (
            "{a, select, x {{n, plural, one {the sheet} other {# sheets}}} other {empty #}}",
            "{a, select, x {{n, plural, one {la feuille} other {# feuilles}}} other {vide #}}",
        ),
        ("{n, plural, other {sheets of{who}}}", "{n, plural, other {feuilles d’{who}}}"),
    ],
)
def test_the_syntax_stays_and_the_branches_are_translated(message, wanted):
    assert translate([message]) == [wanted]


def test_a_message_is_learned_in_its_usual_wording():
    message = "Take {n, plural, other {# {a, select, x {big} other {small}} ones} one {it}}."
    assert icu.usual_wording(message) == "Take {count} small ones."


@pytest.mark.parametrize("text", ["{n, plural, one {a}", "{n, select,}", "{n, plural, a {" * 300])
def test_what_does_not_parse_is_text(text):
    assert icu.choices(text) == []
