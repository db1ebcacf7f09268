"""PAR's fast noise: Keras's own numbers, and so normal, independent and fixed by the seed."""

import keras
import numpy as np
import pytest
import tensorflow as tf
from scipy import stats

from nmt_keras_ol.backends.tensorflow import noise, xla
from nmt_keras_ol.backends.tensorflow.in_place_update import InPlaceUpdate
from nmt_keras_ol.online.plain_update import PlainUpdate
from nmt_keras_ol.optimizers import PAR

SHAPE = (513, 515)  # No multiple of the four numbers that are drawn together
SIZE = SHAPE[0] * SHAPE[1]


@pytest.mark.parametrize("seed", [0, 1, -3, 2**40 + 5])
def test_the_numbers_are_those_of_keras(seed, monkeypatch):
    ours, theirs = (keras.random.SeedGenerator(seed) for _ in range(2))
    wanted = [keras.random.normal(SHAPE, seed=theirs) for _ in range(2)]
    monkeypatch.delattr(keras.random, "normal")
    for numbers in wanted:
        np.testing.assert_allclose(noise.normal(SHAPE, ours), numbers, rtol=0, atol=1e-5)


def test_without_xla_keras_draws_them(monkeypatch):
    monkeypatch.setattr(xla, "is_available", lambda: False)
    wanted = keras.random.normal(SHAPE, seed=keras.random.SeedGenerator(1))
    assert np.array_equal(noise.normal(SHAPE, keras.random.SeedGenerator(1)), wanted)


class NoGradient:
    """An objective under which PAR's step is only its noise."""

    tables, is_recurrent = (), False

    def __init__(self):
        self.variables = [keras.Variable(np.zeros(s, "float32")) for s in (SHAPE, (3,), SHAPE)]
        self.model_variables = self.variables

    def loss(self):
        return 0.0 * tf.reduce_sum(self.variables[1].value)


def noise_of_steps(count, path=InPlaceUpdate, state=()):
    """`(steps, 2, SIZE)` in units of ρ · C · σ, and the optimizer's state after them."""
    objective, optimizer = NoGradient(), PAR(0.5, c=0.25, noise=2.0, seed=7)
    optimizer.build(objective.variables)
    for variable, value in zip(optimizer.variables, state, strict=False):
        variable.assign(value)
    update, steps = tf.function(path(objective, optimizer).__call__, autograph=False), []
    for _ in range(count):
        update()
        steps.append([weight.numpy().ravel() / 0.25 for weight in objective.variables[::2]])
        for weight in objective.variables:
            weight.assign(np.zeros(weight.shape))
    return np.array(steps), [variable.numpy() for variable in optimizer.variables]


@pytest.fixture(scope="module")
def steps():
    return noise_of_steps(3)[0]


def test_the_noise_of_an_update_is_normal_even_in_its_tails(steps):
    assert stats.kstest(steps.ravel(), "norm").pvalue > 1e-3
    for limit in (1, 2, 3, 4):
        beyond = int(np.sum(abs(steps) > limit))
        assert stats.binomtest(beyond, steps.size, 2 * stats.norm.sf(limit)).pvalue > 1e-3


@pytest.mark.parametrize("power", [1, 2])
def test_it_is_independent_across_steps_weights_and_neighbours(steps, power):
    draws = steps.reshape(-1, SIZE) ** power
    shifted = [np.roll(draws[0], lag) for lag in (1, 2, 3, 4, SHAPE[1])]
    correlations = np.corrcoef([*draws, *shifted])
    assert abs(correlations - np.eye(len(correlations))).max() < 4.5 / np.sqrt(SIZE)


def test_a_resumed_run_goes_on_with_the_same_noise_on_either_path(steps):
    first, state = noise_of_steps(1)
    assert np.array_equal(first, steps[:1])
    assert np.array_equal(noise_of_steps(2, state=state)[0], steps[1:])
    plain = noise_of_steps(2, PlainUpdate, state)[0]
    np.testing.assert_allclose(plain, steps[1:], rtol=0, atol=1e-5)
