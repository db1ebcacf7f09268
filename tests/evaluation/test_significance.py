import pytest

from nmt_keras_ol.evaluation.metrics import Scoring, Ter, measure
from nmt_keras_ol.evaluation.report import compare

TER = Ter(Scoring("fr"))
RIGHT, WRONG = "a b", "a x"


def difference(baseline, system):
    references = [RIGHT] * len(system)
    return compare(measure(TER, baseline, references), measure(TER, system, references), seed=1)


def test_identical_systems_do_not_differ():
    found = difference([RIGHT, WRONG] * 20, [RIGHT, WRONG] * 20)
    assert (found.change, found.interval, found.p_value) == (0, (0, 0), 1)


def test_p_is_that_of_the_exact_sign_test_when_all_changes_are_equal():
    # Eight wins and two losses: 2 * (1 + 10 + 45) / 2**10.
    found = difference([WRONG] * 8 + [RIGHT] * 2, [RIGHT] * 8 + [WRONG] * 2)
    assert found.p_value == pytest.approx(112 / 1024, abs=0.03)


def test_one_sentence_proves_nothing():
    assert difference([WRONG], [RIGHT]).p_value == 1


def test_the_interval_is_that_of_the_binomial():
    # Half of 400 sentences gain 50 points: the mean is -25, with a standard error of 1.25.
    found = difference([WRONG] * 400, [RIGHT, WRONG] * 200)
    assert found.interval == pytest.approx((-25 - 2.45, -25 + 2.45), abs=0.4)
    assert found.p_value < 0.002
