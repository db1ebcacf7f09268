import pytest
from hypothesis import given
from hypothesis import strategies as st

from nmt_keras_ol import Term
from nmt_keras_ol.adaptation.terms.plurals import plurals_of
from tests.adaptation.terms.aligned import Desk


def desk_with(*terms, languages=("en", "fr")):
    desk = Desk(languages)
    for term in terms:
        desk.memory.glossary.add(*term)
    return desk


def marked(text, *sources, language="en"):
    finder = desk_with(*((s, "x") for s in sources), languages=(language, "fr")).finder
    return [text[start:end] for start, end, _ in finder.occurrences(text)]


@pytest.mark.parametrize(
    ("text", "sources", "expected"),
    [
        ("Drums, an eardrum and a drumstick", ["drum"], ["Drums"]),
        ('<a title="drum">drum</a> {drum}', ["drum"], ["drum"]),
        ("Two boxes of libraries", ["box", "library"], ["boxes", "libraries"]),
        ("Two planes", ["plan"], []),
        ("A paper-tray and a tray", ["tray", "paper tray"], ["paper-tray", "tray"]),
        ("Ask IT about it", ["IT"], ["IT"]),
        ("An e-mail to mail.example.org", ["mail"], []),
    ],
)
def test_a_term_is_found_as_whole_words(text, sources, expected):
    assert marked(text, *sources) == expected


def test_a_term_is_found_in_a_script_without_spaces():
    assert marked("请打开纸盒。", "纸盒", language="zh") == ["纸盒"]


@pytest.mark.parametrize(
    ("language", "singular", "plural"),
    [
        ("fr", "rouleau", "rouleaux"),
        ("es", "tambor", "tambores"),
        ("de", "walze", "walzen"),
        ("it", "tamburo", "tamburi"),
        ("ru", "барабан", "барабана"),
    ],
)
def test_plurals_come_from_the_language(language, singular, plural):
    assert plural in plurals_of(language).plurals(singular)
    assert singular in plurals_of(language).singulars(plural)


def test_an_unknown_language_still_has_its_terms():
    assert marked("a drum", "drum", language="src") == ["drum"]


@given(st.lists(st.sampled_from(["ka", "kol", "muk"]), max_size=8), st.data())
def test_finding_agrees_with_a_search_by_brute_force(words, data):
    phrase = data.draw(st.lists(st.sampled_from(["ka", "kol", "muk"]), min_size=1, max_size=3))
    expected, start = 0, 0
    while start < len(words):
        is_here = words[start : start + len(phrase)] == phrase
        expected, start = expected + is_here, start + (len(phrase) if is_here else 1)
    assert marked(" ".join(words), " ".join(phrase)) == [" ".join(phrase)] * expected


@pytest.mark.parametrize(
    ("source", "draft", "expected"),
    [
        ("Drum and drum", "Tambour et tambour", "Fût et fût"),
        ("Open the drums", "Ouvrez les tambours", "Ouvrez les fûts"),
        ("OPEN THE DRUM", "OUVREZ LE TAMBOUR", "OUVREZ LE FÛT"),
        ("Open the drum", "Ouvrez le fût", "Ouvrez le fût"),
    ],
)
@pytest.mark.parametrize("term", [("drum", "fût"), ("Drum", "Fût")])
def test_a_term_takes_the_number_and_the_capitals_of_its_place(term, source, draft, expected):
    assert desk_with(term).suggest(source, draft) == expected


def test_a_term_that_the_draft_left_out_is_put_in():
    assert "fût" in desk_with(("drum", "fût")).suggest("Open the drum.", "Ouvrez.").lower()


def test_a_later_translation_replaces_an_earlier():
    desk = desk_with(("drum", "fût"), ("Drum", "cylindre"))
    assert desk.finder.terms() == [("Drum", "cylindre", "glossary")]


def test_a_check_finds_the_term_in_either_number_but_not_in_a_word():
    term = Term("tray", "bac", "glossary")
    assert term.is_in("Les <b>Bacs</b>", "fr")
    assert not term.is_in("Le tabac", "fr")
