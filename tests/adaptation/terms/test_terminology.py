"""Terms with a real network. It knows the sample's words, and neither "drum" nor "tambour"."""

import itertools

import numpy as np
import pytest

import nmt_keras_ol
from nmt_keras_ol.adaptation.terms.writing.lattice import Choice, ConfinedSearch, Lattice
from nmt_keras_ol.online.from_settings import make_learner
from nmt_keras_ol.settings.online import OnlineSettings
from tests.adaptation.terms.aligned import gender_scores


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
        (("button", "touche"), "<b>Use the button.</b>", "<b>Utilisez la touche.</b>"),
    ],
)
def test_the_sentence_agrees_with_a_glossarys_term(translator, term, source, expected, monkeypatch):
    # It has never seen the phrases by which a model is asked for a noun's gender.
    monkeypatch.setattr(translator.pipeline.terminology, "_end_scores", gender_scores)
    assert translator.translate([source]) != [expected]
    translator.add_terms([term])
    assert translator.translate([source]) == [expected]


def test_the_search_finds_the_best_sentence_of_a_lattice(translator):
    source, text = "The key is damaged.", "Le bouton est endommagé."
    choices = [
        Choice(0, 3, {"Le ": 0.0, "La ": 0.5, "L'": 0.0}),
        Choice(3, 9, {"touche": 0.0, "touches": 0.0, "écran": 1.0}),
        Choice(14, 23, {"endommagé": 0.0, "endommagée": 0.25}),
    ]
    every = {
        f"{a}{noun} est {end}.": x + y + z
        for (a, x), (noun, y), (end, z) in itertools.product(*(c.options.items() for c in choices))
    }
    scores = np.array(translator.score([source] * len(every), list(every))) - [*every.values()]
    lattice = Lattice(text, choices, translator.pipeline.codec.target_tokenizer)
    [found] = ConfinedSearch(translator.pipeline.network)([source], [lattice])
    assert found == (list(every)[scores.argmax()], pytest.approx(scores.max(), abs=1e-3))


def test_a_removed_term_has_no_votes(translator):
    confirm(translator, "Open the lid.", "Ouvrez le capot.")
    voters, source = translator.pipeline.searcher.voters, "Close the lid."

    def silenced():
        [_, stored] = voters.entries(source, translator.memory)
        ids = [stored.ids[place] for place in stored.silent]
        return translator.pipeline.codec.target_tokenizer.decode(ids).strip(" .")

    assert silenced() == ""
    translator.add_terms([("lid", "")])
    assert (silenced(), translator.translate([source])) == ("capot", ["Fermez le couvercle."])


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
    translator.add_terms([("control", "widget")])
    found = translator.translate(
        ["The new button is not connected.", "Hide the controls.", "The old buttons are broken."]
    )
    assert found[2] == "Les anciennes touches sont brisées."
    assert found[0] == "La nouvelle touche n'est pas connectée."
    assert found[1].endswith("les widgets.")


@pytest.mark.hub
def test_a_public_model_inflects_german_terms_and_leaves_those_that_it_has():
    translator = nmt_keras_ol.Translator.load("hf://google-t5/t5-small", src_lan="en", trg_lan="de")
    kept = ["Install the printer driver.", "Turn off the printer.", "We talked with the customers."]
    frozen = translator.translate(kept)
    terms = "printer Drucker,driver Treiber,customer Kunde,folder Verzeichnis,device Endgerät"
    translator.add_terms([*map(str.split, terms.split(",")), ("turn off", "ausschalten")])
    translator.add_terms([("button", "Schaltfläche")])
    assert translator.translate(kept) == frozen
    wanted = {
        "Change the name of the folder.": "des Verzeichnisses.",
        "This works on all devices.": "allen Endgeräten.",
        "Do not press the red button.": "die rote Schaltfläche.",
        "The device turns off after ten minutes.": "Endgerät schaltet sich nach zehn Minuten aus.",
    }
    found = translator.translate(list(wanted))
    assert [text[-len(end) :] for text, end in zip(found, wanted.values(), strict=True)] == [
        *wanted.values()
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
