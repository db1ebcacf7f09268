"""Terms with a real network. It knows the sample's words, and neither "drum" nor "tambour"."""

import pytest

import nmt_keras_ol
from nmt_keras_ol.adaptation.terms import term_search
from nmt_keras_ol.online.rules import make_learner
from nmt_keras_ol.settings.online import OnlineSettings

pytestmark = pytest.mark.usefixtures("unoptimized_graphs")


def confirm(translator, source, target):
    rule = OnlineSettings(memory=True, online_optimizer="none").with_tuned_defaults()
    make_learner(translator, rule, 1).train_on_sample(source, target)


def test_a_new_word_comes_whole_in_the_next_sentence(translator):
    confirm(translator, "Open the drum.", "Ouvrez le tambour.")
    [found] = translator.translate(["Check the drum and the door."])
    assert found == "Vérifiez le tambour et la porte."
    assert translator.terms() == [("drum", "tambour", "learned")]


@pytest.mark.parametrize(
    ("term", "source", "expected"),
    [
        (("key", "bouton"), "Use the key.", "Utilisez le bouton."),
        (("cable", "écran"), "Move the cable and the lid.", "Déplacez l'écran et le couvercle."),
        (("cable", "lampe"), "The cable is damaged.", "La lampe est endommagée."),
        (("button", "touche"), "<b>Use the button.</b>", "<b>Utilisez la touche.</b>"),
    ],
)
def test_the_sentence_agrees_with_a_glossarys_term(translator, term, source, expected, monkeypatch):
    # It cannot copy, so it is given the English for each term, which has the same effect.
    english = {"bouton": "button", "touche": "key", "écran": "screen", "lampe": "lamp"}
    source_with = term_search.source_with
    monkeypatch.setattr(term_search.TermSearch, "_can_copy", lambda _: True)
    monkeypatch.setattr(
        term_search, "source_with", lambda *args: source_with(*args[:2], [english[args[2][0]]])
    )
    assert translator.translate([source]) != [expected]
    translator.add_terms([term])
    assert translator.translate([source]) == [expected]


def test_whether_the_model_can_copy_is_judged_anew_each_time(translator, monkeypatch):
    """In a server, one profile's weights must not decide it for another's."""
    asked = []
    monkeypatch.setattr(term_search, "source_with", lambda *_: asked.append(1) or "Use the key.")
    translator.add_terms([("key", "bouton")])
    for needed_gain, times in ((1e9, 0), (-1e9, 1), (1e9, 1)):
        monkeypatch.setattr(term_search, "_COPYING_GAIN", needed_gain)
        translator.translate(["Use the key."])
        assert len(asked) == times


def test_a_new_word_keeps_the_article_that_it_was_taught_with(translator):
    confirm(translator, "Open the lid.", "Ouvrez la trappe.")
    found = translator.translate(["Check the cable and the lid."])
    assert found == ["Vérifiez le câble et la trappe."]


@pytest.mark.hub
def test_a_public_model_changes_the_article_to_suit_a_term():
    translator = nmt_keras_ol.Translator.load("hf://google-t5/t5-small", src_lan="en", trg_lan="fr")
    translator.add_terms([("button", "touche"), ("file", "archive")])
    found = translator.translate(["Press the button.", "Open the file.", "Close the files."])
    assert [text.split(" ", 1)[1] for text in found] == [
        "sur la touche.",
        "l'archive.",
        "les archives.",
    ]


def test_a_batch_gives_what_its_sentences_give_alone(translator):
    sources = ["Use the key.", "Open the door.", "Find the black key if the key is blocked."]
    untouched = translator.translate(sources[1:2])
    translator.add_terms([("key", "bouton")])
    together = translator.translate(sources)
    assert together == [translator.translate([source])[0] for source in sources]
    assert (together[1:2], together[2].count("bouton")) == (untouched, 2)


def test_a_completion_has_the_term_and_keeps_what_was_typed(translator):
    translator.add_terms([("lid", "capot")])
    source = "Open the door and the lid."
    assert translator.complete(source, "Ouvrez la porte e") == "Ouvrez la porte et le capot."
    assert translator.complete("Open the lid.", "Ouvrez le couvercle") == "Ouvrez le couvercle."


def test_terms_are_saved_with_the_model(translator):
    confirm(translator, "Open the drum.", "Ouvrez le tambour.")
    translator.add_terms([("lid", "capot")])
    translator.save("adapted.keras")
    both = [("drum", "tambour", "learned"), ("lid", "capot", "glossary")]
    assert nmt_keras_ol.Translator.load("adapted.keras").terms() == both
    assert nmt_keras_ol.Translator.load("adapted.keras", memory_terms=False).terms() == both[1:]
