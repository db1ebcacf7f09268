"""A network of Keras's own layers, which uses its weights in every awkward way."""

import functools

import keras
import numpy as np
import pytest
import tensorflow as tf
from keras import ops
from keras.optimizers import SGD, Adadelta, Adagrad, Adam

from nmt_keras_ol.backends.tensorflow.in_place_update import InPlaceUpdate
from nmt_keras_ol.model.network import Network, Output, network_of
from nmt_keras_ol.model.products import look_up, multiply
from nmt_keras_ol.online.losses import RankingLoss
from nmt_keras_ol.online.objective import Objective
from nmt_keras_ol.online.plain_update import PlainUpdate
from nmt_keras_ol.online.weight_learner import fastest_update
from nmt_keras_ol.optimizers import PPAS
from tests.support import distance, random_model

# Ids repeat within a sample, and come back after an absence.
SAMPLES = [
    [np.array([row], np.int32) for row in sample]
    for sample in (([4, 4, 3], [2, 5, 5], [5, 5, 3]), ([6, 3, 0], [2, 6, 0], [6, 3, 0]))
] * 2


class Awkward(keras.layers.Layer):
    def build(self, source_shape):
        self.embedding = keras.layers.Embedding(7, 3)
        self.dense = keras.layers.Dense(3, "tanh")
        self.embedding.build()
        self.dense.build((None, 3))
        self.shared, self.unused, self.in_vain = (self.add_weight((7, 3)) for _ in range(3))
        self.offsets = self.add_weight((7,))

    def call(self, source, below):
        x = self.embedding(below) + ops.mean(self.embedding(source), axis=1, keepdims=True)
        x = self.dense(x + look_up(self.shared, below)) + ops.take(self.offsets, below)[..., None]
        multiply(x, self.in_vain, transposed=True)
        return multiply(x, self.shared, transposed=True) * ops.sum(self.shared, axis=1)

    def network_in(self, model):
        return WholeGraph(model)


class WholeGraph(Network):
    start = step = None

    def __init__(self, model):
        super().__init__(network_of(random_model()).text, 0)
        self._model = model

    def read(self, source_ids, state_below, width=1, training=False):
        return Output(self._model([source_ids, state_below]), None, None)


@pytest.fixture(scope="module")
def objective():
    keras.utils.set_random_seed(0)
    inputs = [keras.Input((None,), dtype="int32") for _ in range(2)]
    return Objective(keras.Model(inputs, Awkward()(*inputs)), RankingLoss(0.0))


def weights_after(path, objective, optimizer):
    start = [variable.numpy() for variable in objective.variables]
    optimizer.build(objective.variables)
    update = tf.function(path(objective, optimizer).__call__, autograph=False)
    for sample in SAMPLES:
        update(*sample)
    ends = [variable.numpy() for variable in objective.variables]
    for variable, value in zip(objective.variables, start, strict=True):
        variable.assign(value)
    return ends


@pytest.mark.filterwarnings("ignore:Gradients do not exist")
def test_the_plain_update_sums_repeated_rows_before_it_squares_them(objective):
    # Adagrad's first step is then exactly its rate, in each place that has a gradient.
    optimizer, start = Adagrad(0.1, 0.0, epsilon=1e-20), [v.numpy() for v in objective.variables]
    optimizer.build(objective.variables)
    PlainUpdate(objective, optimizer)(*SAMPLES[0])
    steps = [abs(v.numpy() - old) for v, old in zip(objective.variables, start, strict=True)]
    assert set(np.concatenate(steps, axis=None).round(4)) == {0, np.float32(0.1)}


@pytest.mark.filterwarnings("ignore:Gradients do not exist")
@pytest.mark.parametrize(
    "make",
    [
        lambda: SGD(0.1, global_clipnorm=0.5),
        lambda: Adagrad(0.1),
        lambda: Adadelta(1.0, rho=0.5, epsilon=1e-3),
        lambda: Adam(0.05, epsilon=1e-3),
        lambda: PPAS(c=0.2),
    ],
    ids=lambda make: type(make()).__name__,
)
def test_the_fast_updates_equal_the_plain_one(objective, make):
    wanted = weights_after(PlainUpdate, objective, make())
    assert distance(wanted, [variable.numpy() for variable in objective.variables]) > 0.1
    for path in (InPlaceUpdate, functools.partial(PlainUpdate, in_loop=True)):
        assert distance(weights_after(path, objective, make()), wanted) < 1e-4


def test_an_optimizer_that_was_built_for_other_weights_runs_its_own_code(objective):
    optimizer = Adam()
    optimizer.build(objective.variables[::-1])
    assert type(fastest_update(objective, optimizer)) is PlainUpdate
    assert type(fastest_update(objective, Adam())) is InPlaceUpdate


def test_adadelta_holds_one_clock_for_each_table_however_often_it_is_used():
    objective, optimizer = Objective(random_model(), RankingLoss()), Adadelta()
    for _ in range(2):
        fastest_update(objective, optimizer)
    clocks = optimizer.variables[2 + 2 * len(objective.variables) :]
    assert [clock.shape[0] for clock in clocks] == [table.shape[0] for table in objective.tables]
    assert len(clocks) == 2
