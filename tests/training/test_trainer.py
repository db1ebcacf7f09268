import itertools

import numpy as np
import pytest

from nmt_keras_ol import InputError
from nmt_keras_ol.model.network import network_of
from nmt_keras_ol.settings.training import ScheduleSettings, TrainingSettings, UpdateSettings
from nmt_keras_ol.training.batches import TrainingPairs
from nmt_keras_ol.training.trainer import History, ModelStore, Recipe, Trainer
from tests.support import SOURCES, TARGETS, assert_same_weights, random_model, stored_weights


def trainer_of(model, bleus, folder, **settings):
    pairs = TrainingPairs(zip(SOURCES, TARGETS, strict=True), network_of(model).codec)
    recipe = Recipe(TrainingSettings(**settings), UpdateSettings(), ScheduleSettings(), seed=1)
    return Trainer(model, pairs, bleus.__next__, recipe, ModelStore(folder / "model.keras", folder))


def test_training_stops_when_patience_ends_and_keeps_the_best(tmp_path):
    model, output = random_model(), tmp_path / "model.keras"
    trainer = trainer_of(model, iter([1, 0, 5, 4, 3, 99]), tmp_path, patience=2)
    weights = [model.get_weights() for _ in trainer.run()]
    assert [point.bleu for point in trainer.keep_best()] == [1, 0, 5, 4, 3]
    assert_same_weights(stored_weights(output), weights[2])


def test_a_diverging_run_changes_nothing_and_says_what_to_do(tmp_path):
    model = random_model()
    bias = model.get_layer("logits").bias
    bias.assign(np.full(bias.shape, np.inf))
    before = model.get_weights()
    trainer = trainer_of(model, itertools.repeat(0), tmp_path, max_epoch=99, eval_each=99)
    with pytest.raises(InputError, match="lower LR"):
        list(trainer.run())
    assert_same_weights(model.get_weights(), before)


def test_a_rise_must_pass_min_delta():
    history = History(validations=[(n, 0.0, bleu) for n, bleu in enumerate([10, 10.2, 10.4])])
    assert [history.validations_since_rise(delta) for delta in (0, 0.3, 0.5)] == [0, 0, 2]
