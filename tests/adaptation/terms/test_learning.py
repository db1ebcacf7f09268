import pytest

from nmt_keras_ol.adaptation.terms.corrections import corrections_between
from tests.adaptation.terms.aligned import Desk, links

NEXT = "Check the drum and the door.", "Vérifiez le tambour et la porte."


@pytest.fixture
def desk():
    desk = Desk()
    desk.confirm("Open the drum.", "Ouvrez le tambour.", "Ouvrez le fût.")
    return desk


@pytest.mark.parametrize(
    ("source", "shown", "edited", "expected"),
    [
        ("Open the drum.", "Ouvrez le t.", "Ouvrez le fût.", [("drum", "t", "fût")]),
        ("Open the door.", "Ouvrez le porte.", "Ouvrez la porte.", []),
        ("Check the door often.", "Vérifiez la porte souvent.", "Vérifiez souvent la porte.", []),
        ("Open Studio.", "Ouvrez l'atelier.", "Ouvrez Studio.", [("Studio", "atelier", "Studio")]),
        ("Open the drum.", "Ouvrez.", "Ouvrez le fût.", [("drum", "", "fût")]),
    ],
)
def test_a_correction_is_a_changed_word_but_not_grammar_or_order(source, shown, edited, expected):
    assert list(corrections_between(links(source, shown), links(source, edited))) == expected


def test_a_corrected_word_holds_in_the_next_sentence(desk):
    assert desk.suggest(*NEXT) == "Vérifiez le fût et la porte."
    assert desk.suggest("Check the drums.", "Vérifiez les tambours.") == "Vérifiez les fûts."
    assert desk.suggest("Drum", "Tambour") == "Fût"
    assert desk.finder.terms() == [("drum", "fût", "learned")]


def test_a_word_taught_in_the_plural_holds_in_the_singular():
    desk = Desk()
    desk.confirm("Open the drums.", "Ouvrez les tambours.", "Ouvrez les fûts.")
    assert desk.suggest(*NEXT) == "Vérifiez le fût et la porte."


def test_a_phrase_is_learned_whole():
    desk = Desk()
    desk.confirm(
        "Open the paper tray.", "Ouvrez le bac à papier.", "Ouvrez le magasin de feuilles."
    )
    found = desk.suggest("The paper tray is empty.", "Le bac à papier est vide.")
    assert found == "Le magasin de feuilles est vide."


@pytest.mark.parametrize(
    "phrase", ["cylindre de lumière", "cylindre d'essorage", "cylindre rotatif"]
)
def test_several_words_in_the_place_of_one_are_learned_whole(phrase):
    """Only the first of them looks at the source's word, as in a real model."""
    desk = Desk()
    desk.confirm(
        "Open the drum often.", "Ouvrez le tambour souvent.", f"Ouvrez le {phrase} souvent."
    )
    assert desk.suggest(*NEXT) == f"Vérifiez le {phrase} et la porte."


@pytest.mark.parametrize("shown", ["Ouvrez le tambour.", "Ouvrez le tambour lumière."])
def test_a_term_does_not_swallow_the_translation_of_the_word_beside_it(shown):
    texts = shown, "Ouvrez le fût vide."
    found = corrections_between(*(links("Open the empty drum.", text) for text in texts))
    assert [each.chosen for each in found if each.source == "drum"] == ["fût"]


def test_a_name_stays_untranslated():
    desk = Desk()
    desk.confirm("Open Studio often.", "Ouvrez atelier souvent.", "Ouvrez Studio souvent.")
    assert desk.suggest("Studio is empty.", "Atelier est vide.") == "Studio est vide."


def test_a_keyword_is_not_kept_where_it_is_a_common_word():
    desk = Desk()
    desk.memory.add(
        "Use Long here.", "Mettez Long ici.", "Mettez vaste ici.", [("Long", "vaste", "Long")]
    )
    texts = "It is a Long.", "Long lines", "A long line", "Two Longs"
    assert [len(desk.finder.occurrences(text)) for text in texts] == [1, 0, 0, 0]


def test_a_term_that_is_overruled_gives_way(desk):
    desk.confirm("The drum is empty.", "Le fût est vide.", "Le cylindre est vide.")
    assert desk.suggest(*NEXT) == "Vérifiez le cylindre et la porte."
    desk.confirm("Check the drum.", "Vérifiez le cylindre.", "Vérifiez le tambour.")
    assert desk.suggest(*NEXT) == NEXT[1]


def test_a_word_of_a_rewritten_sentence_does_not_oust_an_accepted_one():
    desk = Desk()
    for source, target in [("the door", "la porte"), ("the tray", "le bac"), ("it", "le")]:
        desk.confirm(f"Check {source}.", f"Vérifiez {target}.", f"Vérifiez {target}.")
    rewritten = "Régulièrement, mais sans hâte, examinez donc chaque feuille."
    desk.confirm("Check the paper often.", "Vérifiez le papier souvent.", rewritten)
    assert desk.suggest(*NEXT) == NEXT[1]


def test_a_term_goes_with_its_post_edit_but_stays_in_a_copy(desk):
    twin = desk.memory.copy()
    desk.memory.forget("Open the drum.")
    assert (desk.finder.terms(), desk.suggest(*NEXT)) == ([], NEXT[1])
    assert twin.finder(desk.languages).terms() == [("drum", "fût", "learned")]


@pytest.mark.parametrize(("given", "used"), [("cylindre", "cylindre"), ("", "tambour")])
def test_the_glossary_outranks_what_was_learned(desk, given, used):
    desk.memory.glossary.add("drum", given)
    assert desk.suggest(*NEXT) == f"Vérifiez le {used} et la porte."
    assert all(term.origin == "glossary" for term in desk.finder.terms())


def test_german_works_as_french_does():
    desk = Desk(("en", "de"))
    desk.confirm("Open the drum.", "Öffne die Trommel.", "Öffne die Walze.")
    assert desk.suggest("Check the drums.", "Prüfe die Trommeln.") == "Prüfe die Walzen."


def test_a_term_keeps_the_article_that_it_was_taught_with():
    """The memory's votes can put it after the old word's."""
    desk = Desk()
    desk.confirm("Open the drum.", "Ouvrez le tambour.", "Ouvrez la citerne.")
    for draft in ("Vérifiez la citerne.", "Vérifiez le citerne.", "Vérifiez le tambour."):
        assert desk.suggest("Check the drum.", draft) == "Vérifiez la citerne."


@pytest.mark.parametrize(
    ("source", "shown", "edited"),
    [
        ("Open the folder.", "Öffne den Ordner.", "Öffne die Ordner."),
        ("Check the drum.", "Prüfe die Trommel.", "Prüfe die Trommeln."),
        ("Open the printer drum.", "Öffne die Trommel.", "Öffne die Druckertrommel."),
        ("Select the drum.", "Trommel auswählen.", "Trommel auszuwählen."),
    ],
)
def test_german_grammar_is_no_term(source, shown, edited):
    desk = Desk(("en", "de"))
    desk.confirm(source, shown, edited)
    assert desk.finder.judged() == []


def test_a_verb_of_a_rewritten_sentence_is_only_proposed_until_it_comes_again():
    desk = Desk()
    desk.confirm(
        "Check the paper often.", "Vérifiez le papier souvent.", "Examinez le papier sans cesse."
    )
    assert desk.finder.judged() == [("check", "examiner", "proposed")]
    assert (desk.finder.terms(), desk.suggest(*NEXT)) == ([], NEXT[1])
    desk.confirm("Check the empty tray.", "Vérifiez le bac vide.", "Examinez le bac, qui est vide.")
    assert desk.suggest(*NEXT) == "Examinez le tambour et la porte."


def test_junk_that_an_earlier_release_stored_is_no_term():
    desk = Desk(("en", "de"))
    junk = [("prevent", "verhindern", "den"), ("unable", "nicht", "können")]
    desk.memory.add("Unable to prevent it.", "Sie können den nicht.", "Nicht verhindern.", junk)
    assert desk.finder.judged() == []
