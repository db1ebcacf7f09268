import pytest
from hypothesis import given
from hypothesis import strategies as st

from nmt_keras_ol.adaptation.memory.post_edits import Memory, PostEdit
from nmt_keras_ol.markup.substitution import StoredPair, with_figures_of

EN_FR = "en", "fr"


def recalled(row):
    source, target, asked = row.split(" | ")
    return Memory([PostEdit(source, target)]).exact(asked, EN_FR)


@pytest.mark.parametrize(
    ("row", "wanted"),
    [
        ("Take 20 mg. | Prenez 20 mg. | Take 40 mg.", "Prenez 40 mg."),
        ("Take 20mg. | Prenez 20 mg. | Take 5mg.", "Prenez 5 mg."),
        ("Take 1.5 ml. | Prenez 1,5 ml. | Take 0.25 ml.", "Prenez 0,25 ml."),
        ("Take 1.5 ml. | Prenez 1,5 ml. | Take 15 ml.", "Prenez 15 ml."),
        ("Take 1.5 ml. | Prenez 1,5 ml. | Take 1,500 ml.", "Prenez 1\u202f500 ml."),
        ("Take 5 ml. | Prenez 5 ml. | Take 1,500 ml.", "Prenez 1\u202f500 ml."),
        ("Take 1,500 ml. | Prenez 1 500 ml. | Take 1.125 ml.", "Prenez 1,125 ml."),
        ("Take 2 ml. | Prenez deux ml. | Take 2.5 ml.", "Prenez 2,5 ml."),
        ("See 4. | Voir 4. | See 4.4.", "Voir 4.4."),
        ("See 4.4. | Voir 4.4. | See 5.1.", "Voir 5.1."),
        ("Use 8000 IU. | 8 000 UI. | Use 12500 IU.", "12 500 UI."),
        ("Use 40,000 IU. | 40 000 UI. | Use 900 IU.", "900 UI."),
        ("From 2 to 3. | À 3 depuis 2. | From 3 to 2.", "À 2 depuis 3."),
        ("5 mg in 5 ml | 5 ml avec 5 mg | 10 mg in 5 ml", "5 ml avec 10 mg"),
        ("Give 2 doses. | Donnez deux doses. | Give 6 doses.", "Donnez 6 doses."),
        ("3 mg for three days | 3 mg, 3 jours | 7 mg for three days", "7 mg, 3 jours"),
        ("20 mg twice a day | 20 mg 2 fois par jour | 5 mg twice a day", "5 mg 2 fois par jour"),
        ("Error E-104. | Erreur E-104. | Error FX-7.", "Erreur FX-7."),
        ("Open Sheet1. | Ouvrez Feuille1. | Open Sheet3.", "Ouvrez Feuille3."),
        ("See it 🎉 | Voir 🎉 | See it 🔒", "Voir 🔒"),
        ("See http://a.org/1. | Voir http://a.org/1. | See me@b.org.", "Voir me@b.org."),
    ],
)
def test_a_remembered_sentence_takes_the_new_part(row, wanted):
    assert recalled(row) == wanted


@pytest.mark.parametrize(
    "row",
    [
        "Wait 24 hours. | Attendez un jour. | Wait 48 hours.",
        "At 20 °C. | À 20 °C (68 °F). | At 30 °C.",
        "Take 20 mg. | Prenez 20 mg. | Take 20 ml.",
        "See http://a.org/en. | Voir http://a.org/fr. | See http://b.org/en.",
        "Open Sheet1. | Ouvrez Feuille1. | Open Table1.",
    ],
)
def test_it_is_not_reused_where_the_old_part_would_stay(row):
    assert recalled(row) is None


@given(st.lists(st.integers(0, 999), min_size=6, max_size=6))
def test_each_number_goes_where_its_predecessor_was(numbers):
    source, target = "Mix {} mg in {} ml for {} h.", "En {2} h, mêlez {0} mg à {1} ml."
    memory = Memory([PostEdit(source.format(*numbers[:3]), target.format(*numbers[:3]))])
    assert memory.exact(source.format(*numbers[3:]), EN_FR) == target.format(*numbers[3:])


def test_a_similar_pair_takes_the_numbers_that_stand_among_the_same_words():
    pair = StoredPair("Do not exceed 20 mg in 3 days.", "En 3 jours, ne dépassez pas 20 mg.")
    found = with_figures_of("At 9, never exceed 40 mg.", pair, EN_FR)
    assert found == ("Do not exceed 40 mg in 3 days.", "En 3 jours, ne dépassez pas 40 mg.")
