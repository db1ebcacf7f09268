import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nmt_keras_ol.markup.markup import Markup
from nmt_keras_ol.markup.placement import restore

MARKS = ['<x id="1"/>', "<f0>", "</f0>", "<br>", "[X12X]", "%s", "%d", "%(n)s", "{0}", "{name}"]
WORDS = ["Press", "le", "2", "3", "x,", "."]
ANY_MARK = re.compile("|".join(map(re.escape, MARKS)))


@given(
    st.lists(st.sampled_from(MARKS + WORDS), max_size=8).map(" ".join),
    st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join),
)
def test_every_mark_comes_back_once_whatever_the_model_says(source, translation):
    markup = Markup.of(source)
    assert not ANY_MARK.search(markup.plain)
    result = restore(markup, translation, lambda: None)
    assert Counter(ANY_MARK.findall(result)) == Counter(ANY_MARK.findall(source))
    for ordered in ("%s|%d", "</?f0>"):
        assert re.findall(ordered, result) == re.findall(ordered, source)


def test_tags_go_round_the_same_words():
    markup = Markup.of('<x id="1"/>Press <b>Start</b> %d times.')
    assert markup.plain == "Press Start 2 times."
    result = restore(markup, "Appuyez sur Start 2 fois.", lambda: None)
    assert result == '<x id="1"/>Appuyez sur <b>Start</b> %d fois.'
    assert markup.hide(result) == "Appuyez sur Start 2 fois."


def test_tags_follow_a_capitalised_label():
    result = restore(Markup.of("Press <b>Start</b>."), "Appuyez sur Début.", lambda: None)
    assert result == "Appuyez sur <b>Début</b>."


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ("It has 10<g>3</g> books.", "Il a en tout 10<g>3</g> livres."),
        ("Drink H<g>2</g>O <b>now</b>.", "Buvez de l'H<g>2</g>O <b>maintenant</b>."),
        ("<b>20 m<g>2</g></b> or 30 m<i>2</i>", "<b>20 m<g>2</g></b> ou bien 30 m<i>2</i>"),
        ("On the 1<g>st</g> day.", "Le 1<g>er</g> jour."),
        ("It is true<g>1</g> for cats.", "C'est vrai<g>1</g> pour les chats."),
        ("<u>F</u>ormat the text", "<u>F</u>ormat du texte"),
    ],
)
def test_tags_inside_a_word_stay_inside_it(source, wanted):
    assert restore(Markup.of(source), re.sub("<.*?>", "", wanted), lambda: None) == wanted


@pytest.mark.parametrize("text", ["Select <none> here.", "50%de plus", "100% sure", "a < b > c"])
def test_ordinary_text_is_no_mark(text):
    assert Markup.of(text) == Markup(text)
