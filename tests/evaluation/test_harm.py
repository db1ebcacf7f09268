import pytest

from nmt_keras_ol.evaluation.harm import Harm, measure_harm, worst_line

SOURCE = "Open the front door and take out the empty cartridge."
RIGHT = "Ouvrez la porte avant et retirez la cartouche vide."
CLOSE = "Ouvrez la porte avant et retirez la cartouche vidée."
CLUMSY = "Ouvrir le portail de devant et sortir le chargeur vide."
HALF = "Ouvrez la porte avant."
NONE = Harm(better=0, worse=0, untranslated=0, cut_short=0)


@pytest.mark.parametrize(
    ("frozen", "learned", "harm"),
    [
        (CLUMSY, RIGHT, Harm(100, 0, 0, 0)),
        (RIGHT, CLUMSY, Harm(0, 100, 0, 0)),
        (RIGHT, SOURCE, Harm(0, 100, 1, 0)),
        (RIGHT, HALF, Harm(0, 100, 0, 1)),
        (RIGHT, CLOSE, NONE),
        (SOURCE, SOURCE, NONE),
        (HALF, HALF, NONE),
    ],
)
def test_only_a_large_and_new_change_counts(frozen, learned, harm):
    assert measure_harm([SOURCE], [RIGHT], [frozen], [learned]) == harm


def test_a_line_may_stay_as_it_is_if_it_is_short_or_its_reference_does():
    short = measure_harm(["Open the door."], ["Ouvrez la porte."], [HALF], ["Open the door."])
    assert (short.untranslated, short.cut_short) == (0, 0)
    assert measure_harm([SOURCE], [SOURCE], [RIGHT], [SOURCE]) == Harm(100, 0, 0, 0)


def test_shares_are_of_all_lines_and_the_worst_line_loses_most():
    lines = [RIGHT] * 3, [CLUMSY, RIGHT, RIGHT], [RIGHT, HALF, SOURCE]
    assert measure_harm([SOURCE] * 3, *lines) == Harm(33.3, 66.7, 1, 1)
    assert worst_line(*lines) == 2
    assert worst_line([RIGHT], [RIGHT], [CLOSE]) is None
    assert measure_harm([], [], [], []) == NONE
