"""What must be copied comes through a model that has never seen such a thing."""

import re

import pytest

from nmt_keras_ol import OnlineLearner


@pytest.mark.parametrize(
    "source",
    [
        "Open «https://example.org/printer/cover?page=7» and the menu.",
        "Use «help@example.org» to find the driver.",
        "«https://example.org/open/the/door»",
        "«⚠️» Do not open the door. «🎉»",
        "Open «%folder_name%» and «${name}», «%c», «%zu», «%.*s» or «%L1».",
        "Check «{total, number}» and the tray.",
        'Open the «<span translate="no">Blue Box</span>» menu.',
    ],
)
def test_each_part_comes_through_once(translator, source):
    parts, source = re.findall("«(.*?)»", source), re.sub("[«»]", "", source)
    for text in (*translator.translate([source]), translator.complete(source, "Ouv")):
        assert [text.count(part) for part in parts] == [1] * len(parts)


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ("Close the lid 🔒 and the tray.", "Fermez le couvercle 🔒 et le bac."),
        ("<p>Open the cover &amp; the tray.</p>", "<p>Ouvrez le capot &amp; le bac.</p>"),
        (
            "The tray is {state, select, ok {ready} other {empty}}.",
            "Le bac est {state, select, ok {prêt} other {vide}}.",
        ),
        ('Open the <i translate="no">A B</i> menu.', 'Ouvrez le <i translate="no">A B</i> menu.'),
        ("DO NOT REMOVE THE FILTER.", "NE RETIREZ PAS LE FILTRE."),
        ("Open The Cover.", "Ouvrez le capot."),
    ],
)
def test_the_words_round_it_are_translated(translator, source, wanted):
    assert translator.translate([source]) == [wanted]


def test_capitals_are_completed_and_find_a_correction_in_lower_case(translator):
    assert translator.complete("OPEN THE COVER.", "OUV") == "OUVREZ LE CAPOT."
    translator.remember([("Open the cover.", "Soulevez l'écoutille.")])
    assert translator.translate(["OPEN THE COVER."]) == ["SOULEVEZ L'ÉCOUTILLE."]


def test_the_memory_gives_the_new_number_or_address_and_never_the_old(translator):
    learner = OnlineLearner(translator, None, memory=True)
    learner.train_on_sample("Do not exceed 20 mg per day.", "Ne dépassez pas 20 mg par jour.")
    learner.train_on_sample(
        "Open www.a.org/alpha and the menu.", "Ouvrez www.a.org/alpha, le menu."
    )
    same, similar, without, address, other = translator.translate(
        [
            "Do not exceed 40 mg per day.",
            "Never exceed 40 mg per day.",
            "Do not exceed the mg per day.",
            "Open www.a.org/omega and the menu.",
            "Open the door and the menu.",
        ]
    )
    assert same == "Ne dépassez pas 40 mg par jour."
    assert address == "Ouvrez www.a.org/omega, le menu."
    completed = translator.complete("Never exceed 40 mg per day.", "Ne dépassez pas ")
    assert re.findall(r"\d+", similar) == re.findall(r"\d+", completed) == ["40"]
    assert not re.search(r"\d|alpha", without + other)
