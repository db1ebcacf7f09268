"""Terms with a real network. It knows the sample's words, and neither "drum" nor "tambour"."""

import pytest

import nmt_keras_ol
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
        (("button", "touche"), "Use the button.", "Utilisez la touche."),
        (("cable", "écran"), "Move the cable and the lid.", "Déplacez l'écran et le couvercle."),
        (("cable", "lampe"), "The cable is damaged.", "La lampe est endommagée."),
        (("lid", "capot"), "Open the <b>lid</b>.", "Ouvrez le <b>capot</b>."),
    ],
)
def test_the_sentence_agrees_with_a_glossarys_term(translator, term, source, expected):
    assert translator.translate([source]) != [expected]
    translator.add_terms([term])
    assert translator.translate([source]) == [expected]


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
    assert nmt_keras_ol.Translator.load("adapted.keras", memory=False).terms() == []
