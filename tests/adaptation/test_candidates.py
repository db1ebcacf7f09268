"""The choice among candidates, round a search whose answers are written down."""

from unittest import mock

import pytest

from nmt_keras_ol.adaptation.candidates import Candidates
from nmt_keras_ol.adaptation.memory.post_edits import Memory, PostEdit
from nmt_keras_ol.decoding.hypothesis import Hypothesis

MEMORY = Memory([PostEdit("a", "b")])


class Search:
    """It copies a sentence that it has no answer for."""

    def __init__(self, plain, voted=None):
        self.answers, self.asked = {False: plain, True: voted}, []

    def search(self, sources, n, memory):
        sources, answers = list(sources), self.answers[bool(memory)]
        self.asked += sources
        return {
            source: [
                Hypothesis(text, -k, -k) for k, text in enumerate(answers.get(source, [source]))
            ]
            for source in sources
        }


def best(search, source, memory=None):
    return Candidates(search, ("en", "fr"), 4).ranked([source], memory)[source][0].text


def test_a_best_that_passes_costs_one_search_and_is_left_alone():
    search = Search({}, {"Wait half an hour.": ["Attendez 30 minutes.", "Attendez une heure."]})
    assert best(search, "Wait half an hour.", MEMORY) == "Attendez 30 minutes."
    assert search.asked == ["Wait half an hour."]


def test_the_beams_next_takes_the_place_of_one_with_a_finding():
    search = Search({"Take 40 mg.": ["", "Prenez 20 mg.", "Prenez 40 mg.", "Prends 40 mg."]})
    assert best(search, "Take 40 mg.") == "Prenez 40 mg."


def test_the_frozen_network_stands_in_where_the_adapter_has_a_finding():
    search = Search({"Take 40 mg.": ["Prenez mg."]})

    def frozen():
        return mock.patch.dict(search.answers[False], {"Take 40 mg.": ["Prenez 40 mg."]})

    ranked = Candidates(search, ("en", "fr"), 4, frozen).ranked(["Take 40 mg."], None)
    assert [each.text for each in ranked["Take 40 mg."]] == ["Prenez 40 mg.", "Prenez mg."]


def test_votes_that_leave_the_source_give_way():
    source = "Get the most out of your new phone"
    search = Search({source: ["Tirez le meilleur de votre nouveau téléphone"]}, {})
    assert best(search, source, MEMORY) == "Tirez le meilleur de votre nouveau téléphone"


@pytest.mark.parametrize(
    ("source", "answers", "wanted"),
    [
        ("Take 1,500 ml.", {"Take 1,500 ml.": ["Prenez 1,500 ml."]}, "Prenez 1\u202f500 ml."),
        ("lid", {"lid": ["2.2 couvercle"], "Lid.": ["Couvercle."]}, "couvercle"),
        (
            "Save it as report.txt.",
            {"Save it as 2.": ["Enregistrez 2 sous 2.", "Enregistrez-le sous 2."]},
            "Enregistrez-le sous report.txt.",
        ),
        (
            "It lasts ninety-six months.",
            {
                "It lasts ninety-six months.": ["Il dure 90 mois."],
                "It lasts 96 months.": ["Il dure 96 mois."],
            },
            "Il dure 96 mois.",
        ),
        (
            "Press the red button again (do not hold it in for long).",
            {
                "Press the red button again (do not hold it in for long).": ["Appuyez de nouveau."],
                "Press the red button again": ["Appuyez de nouveau sur le bouton rouge."],
                "(do not hold it in for long).": ["(ne le maintenez pas longtemps)."],
            },
            "Appuyez de nouveau sur le bouton rouge (ne le maintenez pas longtemps).",
        ),
    ],
)
def test_a_later_kind_of_candidate_mends_it(source, answers, wanted):
    assert best(Search(answers), source) == wanted


def test_if_none_passes_the_first_of_the_least_faulty_stands():
    search = Search({"Take 40 mg.": ["Prenez 20 mg.", "Prenez 30 mg."]})
    assert best(search, "Take 40 mg.") == "Prenez 20 mg."
    assert best(Search({"Take it.": [""]}), "Take it.") == "Take it."
