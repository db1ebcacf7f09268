import itertools

import keras
import numpy as np
import pytest
import tensorflow as tf

from nmt_keras_ol import InputError
from nmt_keras_ol.model.graph import Network
from nmt_keras_ol.settings.training import TrainingSettings
from nmt_keras_ol.training.batches import TrainingPairs
from nmt_keras_ol.training.step import smoothed_cross_entropy
from nmt_keras_ol.training.trainer import Trainer
from tests.support import SOURCES, TARGETS, assert_same_weights, random_model, stored_weights


def trainer_of(model, bleus, folder, **settings):
    pairs = TrainingPairs(zip(SOURCES, TARGETS, strict=True), Network(model).text.codec)
    return Trainer(model, pairs, bleus.__next__, TrainingSettings(**settings), 1, folder)


def test_training_stops_when_patience_ends_and_keeps_the_best(tmp_path):
    model, output = random_model(), tmp_path / "model.keras"
    trainer = trainer_of(model, iter([1, 0, 5, 4, 3, 99]), tmp_path, patience=2)
    weights = [model.get_weights() for _ in trainer.run(output)]
    assert (len(weights), trainer.keep_best(output)) == (5, 5)
    assert_same_weights(stored_weights(output), weights[2])


def test_a_diverging_run_changes_nothing_and_says_what_to_do(tmp_path):
    model = random_model()
    bias = model.get_layer("logits").bias
    bias.assign(np.full(bias.shape, np.inf))
    before = model.get_weights()
    trainer = trainer_of(model, itertools.repeat(0), tmp_path, max_epoch=99, eval_each=99)
    with pytest.raises(InputError, match="lower LR"):
        list(trainer.run(tmp_path / "model.keras"))
    assert_same_weights(model.get_weights(), before)


@pytest.mark.parametrize("smoothing", [0.0, 0.2])
def test_the_loss_is_that_of_keras_over_real_tokens(smoothing):
    logits = np.random.default_rng(0).normal(size=(1, 3, 6)).astype("float32")
    wanted = keras.losses.CategoricalCrossentropy(from_logits=True, label_smoothing=smoothing)(
        np.eye(6)[[[4, 3]]], logits[:, :2]
    )
    found = smoothed_cross_entropy(tf.constant(logits), tf.constant([[4, 3, 0]]), smoothing)
    assert float(found) == pytest.approx(float(wanted))
