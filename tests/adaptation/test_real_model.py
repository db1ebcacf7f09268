"""Sources that `t5-small` gets wrong if it is left to itself, or to the memory's votes."""

import functools

import pytest

from nmt_keras_ol import Translator
from tests.adaptation.checks.test_check import PUMP

pytestmark = pytest.mark.hub
LEASE = (
    "The tenant shall keep the garden tidy, cut the grass every two weeks in summer, clear the snow"
    " from the path in winter, report any leak to the landlord without delay, allow the landlord to"
    " inspect the house twice a year, pay for water and electricity directly to the suppliers,"
    " replace broken windows at his own cost, keep no dogs or cats without written permission, make"
    " no noise after ten in the evening, park only in the marked space, test the smoke alarms every"
    " month, clean the chimney before each winter, and return all the keys on the last day."
)


@functools.cache
def t5(language):
    return Translator.load("hf://google-t5/t5-small", src_lan="en", trg_lan=language)


@pytest.mark.parametrize(
    ("language", "taught", "source", "wanted"),
    [
        ("fr", None, " ".join(s for s, _ in PUMP), ["pompe", "deux fois", "atelier", "lundi"]),
        ("fr", None, LEASE, ["jardin", "neige", "électricité", "chat", "cheminée", "clés"]),
        ("fr", None, "The lease lasts ninety-six months.", ["96 mois"]),
        ("fr", None, "Save it as report.txt.", ["Enregistr", "report.txt"]),
        ("fr", None, "2. Remove the filter.", ["2. ", "filtre"]),
        ("fr", None, "Cl&ose the window", ["&Ferme", "fenêtre"]),
        ("fr", ("Take 1.5 ml.", "Prenez 1,5 ml."), "Take 1,500 ml.", ["1\u202f500 ml"]),
        ("de", None, "The price is $1,250.50.", ["1.250,50"]),
        (
            "de",
            ("Replace the battery.", "Ersetzen Sie den Akku."),
            "Get the most out of your new phone",
            ["neue"],
        ),
        (
            "de",
            ("If that does not work, try pressing the red button.", "Drücken Sie sonst den Knopf."),
            "If this does not happen, try pressing the red button (do not hold it in for long).",
            ["(", ")"],
        ),
        (
            "de",
            ("Call Maria Lopez before noon.", "Rufen Sie Maria Lopez vor Mittag an."),
            "Call Peter Brown before noon.",
            ["Peter Brown"],
        ),
    ],
)
def test_nothing_is_lost_or_changed(language, taught, source, wanted):
    translator = t5(language)
    translator.forget()
    translator.remember([taught] if taught else [])
    [found] = translator.translate([source])
    assert [part for part in wanted if part not in found] == []
    assert translator.check([source], [found]) == [[]]


def test_nothing_is_made_up_round_one_word():
    translator = t5("fr")
    translator.forget()
    found = translator.translate(["lid", "tags", "file", "size"])
    assert found == ["couvercle", "étiquettes", "dossier", "taille"]
