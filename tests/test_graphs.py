"""The tests' own sharing of graphs, which must never make two different functions one."""

import keras
import numpy as np

from nmt_keras_ol import OnlineLearner, Translator
from nmt_keras_ol.backends.current import backend
from nmt_keras_ol.backends.interface import Spec
from nmt_keras_ol.online.losses import RankingLoss, Scored
from nmt_keras_ol.optimizers import SoftPPAS
from nmt_keras_ol.settings.training import UpdateSettings
from nmt_keras_ol.training.step import TrainingStep
from tests.graphs import kept
from tests.support import SOURCES, TARGETS, assert_same_weights


def loss_of_a_weight(value, loss):
    """It adds one to its weight, and gives `loss` for a hypothesis of that log-probability."""
    weight = keras.Variable(value)

    def function(length):
        return loss(Scored(0.0, length), Scored(weight.assign_add(1.0), length))

    compiled = backend.compile(function, [Spec((), "float32")], writes=[weight])
    return lambda: float(compiled(np.float32(2)))


def test_equal_functions_are_traced_once_and_keep_their_own_variables(monkeypatch):
    traces, call = [], RankingLoss.__call__
    monkeypatch.setattr(RankingLoss, "__call__", lambda *args: traces.append(1) or call(*args))
    first, second = (loss_of_a_weight(value, RankingLoss()) for value in (0.0, 10.0))
    assert [first(), second(), first(), second()] == [1, 11, 2, 12]
    assert len(traces) == 1


def test_another_setting_gets_another_graph():
    losses = RankingLoss(), RankingLoss(3.0), RankingLoss(normalize=True)
    assert [loss_of_a_weight(0.0, loss)() for loss in losses] == [1, 3, 0.5]


def test_a_patch_neither_misses_a_graph_nor_stays_in_one(monkeypatch):
    assert loss_of_a_weight(0.0, RankingLoss())() == 1
    with monkeypatch.context() as patch:
        patch.setattr(RankingLoss, "__call__", lambda _, y, h: -h.log_probability)
        assert loss_of_a_weight(0.0, RankingLoss())() == -1
    assert loss_of_a_weight(0.0, RankingLoss())() == 1


def test_a_model_that_is_loaded_again_needs_no_new_graph(checkpoint):
    """If this fails, some attribute now tells equal objects apart, and every test is slower."""

    def weights_after_some_work():
        translator = Translator.load(checkpoint)
        OnlineLearner(translator, SoftPPAS()).train_on_sample(SOURCES[1], TARGETS[1])
        (source_text, _), labels = translator.encode(SOURCES, TARGETS)
        TrainingStep(translator.model, UpdateSettings())(source_text, labels)
        return translator.model.get_weights()

    first = weights_after_some_work()
    traced = set(kept)
    assert_same_weights(weights_after_some_work(), first)
    assert len(set(kept) - traced) == 0 < len(traced)
