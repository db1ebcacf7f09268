"""The loops that XLA compiles, against TensorFlow's own."""

import numpy as np
import pytest
import tensorflow as tf

from nmt_keras_ol.backends.tensorflow import compiled_loop, in_place_update, xla
from nmt_keras_ol.backends.tensorflow.in_place_update import InPlaceUpdate
from nmt_keras_ol.backends.tensorflow.tape import FactorTape
from nmt_keras_ol.online.losses import RankingLoss
from nmt_keras_ol.online.objective import Objective
from nmt_keras_ol.online.plain_update import PlainUpdate
from nmt_keras_ol.optimizers import PAS
from nmt_keras_ol.text.tokenizers.tokenizer import PAD, shift_right
from tests.online.few_weights import few_weights
from tests.support import distance, random_model


def sample(rows, source_length, target_length):
    """The source and the last target end in padding."""
    random = np.random.default_rng(source_length)
    source = random.integers(4, 20, (1, source_length), np.int32)
    labels = random.integers(4, 20, (rows, target_length), np.int32)
    source[0, -2:] = labels[-1, -2:] = PAD
    return source, shift_right(labels), labels


def traced(function, rows):
    specs = [tf.TensorSpec((n, None), tf.int32) for n in (1, rows, rows)]
    return tf.function(function, input_signature=specs, autograph=False)


def gradients_of(objective, compiled):
    def differentiate(*sample):
        tape = FactorTape(compiled=compiled)
        with tape.recording():
            loss = objective.loss(*sample)
        return [loss, *(g.dense() for g in tape.gradients(loss, objective.variables))]

    return traced(differentiate, objective.rows)


@pytest.mark.parametrize(
    ("variant", "hypothesis_weight", "lengths"),
    [
        # Within the padded sizes, exactly at them, and beyond them
        ("thesis", 0.0, [(5, 9), (32, 64), (33, 65)]),
        ("gru-dot-words", 0.5, [(7, 4)]),
        ("deep-conditional-gru-characters", 0.5, [(7, 4)]),
    ],
)
def test_the_loss_and_every_gradient_are_those_of_the_plain_loop(
    variant, hypothesis_weight, lengths
):
    objective = Objective(random_model(variant), RankingLoss(hypothesis_weight))
    fast, plain = (gradients_of(objective, compiled) for compiled in (True, False))
    for ids in (sample(objective.rows, *pair) for pair in lengths):
        for found, wanted in zip(fast(*ids), plain(*ids), strict=True):
            assert np.linalg.norm(found - wanted) <= 1e-3 * np.linalg.norm(wanted) + 1e-5


@pytest.mark.parametrize("has_xla", [True, False])
def test_a_large_models_update_compiles_its_loops_if_it_can(has_xla, monkeypatch, users_graphs):
    runs, run = [], compiled_loop.run
    monkeypatch.setattr(compiled_loop, "run", lambda *args: runs.append(1) or run(*args))
    monkeypatch.setattr(in_place_update, "FEWEST_WEIGHTS_TO_COMPILE", 1)
    monkeypatch.setattr(xla, "is_available", lambda: has_xla)

    def weights_after(path):
        model, rule = few_weights(), PAS(0.1, c=0.1, margin=1e9)
        objective = Objective(model, RankingLoss(0.0))
        rule.build(objective.variables)
        update = traced(path(objective, rule).__call__, objective.rows)
        for lengths in ((5, 9), (8, 4)):
            update(*sample(objective.rows, *lengths))
        return model.get_weights()

    wanted = weights_after(PlainUpdate)
    assert distance(wanted, few_weights().get_weights()) > 0.05
    assert distance(weights_after(InPlaceUpdate), wanted) < 1e-4
    assert bool(runs) == has_xla
