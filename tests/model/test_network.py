"""What every kind of model must do, as the rest of the package sees it."""

import functools

import keras
import numpy as np
import pytest
import tensorflow as tf

from nmt_keras_ol import Translator
from nmt_keras_ol.model.network import network_of, reordered
from nmt_keras_ol.online.losses import RankingLoss
from nmt_keras_ol.online.objective import Objective
from nmt_keras_ol.optimizers import PAR, PAS, PPAS
from nmt_keras_ol.optimizers.base import dense
from nmt_keras_ol.optimizers.gradient_rules import gradient_optimizer
from nmt_keras_ol.text.tokenizers.tokenizer import PAD
from tests.support import KINDS, SOURCES, TARGETS, random_model

pytestmark = pytest.mark.parametrize("kind", KINDS)
GRADIENT_RULES = ("SGD", "Adagrad", "Adadelta", "Adam")
close = functools.partial(np.testing.assert_allclose, rtol=1e-3, atol=1e-3)


@functools.cache
def case(kind):
    """A model, padded ids with two targets for each of two sources, and what it reads in them."""
    model = random_model(kind)
    (source_ids, below), _ = Translator(model).encode(SOURCES[:2] * 2, [*TARGETS, "Le bac."])
    return model, source_ids[:2], below, network_of(model).read(source_ids[:2], below, width=2)


def test_reading_gives_the_logits_of_the_graph(kind):
    model, source_ids, below, read = case(kind)
    close(read.logits, model([np.repeat(source_ids, 2, axis=0), below]))
    assert read.vectors.shape == (*below.shape, network_of(model).vector_size)
    close(np.sum(read.attention, axis=2), 1)


def test_steps_give_what_reading_gives(kind):
    model, source_ids, below, read = case(kind)
    network = network_of(model)
    source, cache = network.start(source_ids, 2, None)
    for time in range(7):
        output, cache = network.step(source, cache, below[:, time], time, 2)
        for stepped, whole in zip(output, read, strict=True):
            close(stepped, whole[:, time])


def test_steps_follow_a_reordered_beam(kind):
    model, source_ids, below, read = case(kind)
    network, rows = network_of(model), np.arange(4)
    source, cache = network.start(source_ids, 2, None)
    for time in range(4):
        output, cache = network.step(source, cache, below[rows, time], time, 2)
        close(output.logits, read.logits.numpy()[rows, time])
        parents = np.array([1, 0, 3, 2] if time < 2 else [1, 1, 2, 2])
        cache = reordered(cache, functools.partial(tf.gather, indices=parents), lambda x: x)
        rows = rows[parents]


def test_padding_changes_nothing(kind):
    model, source_ids, below, read = case(kind)
    source, target = (row[row != PAD] for row in (source_ids[1], below[3]))
    assert len(source) < source_ids.shape[1]
    alone = network_of(model).read(source[None], target[None])
    close(alone.logits[0], read.logits[3, : len(target)])
    close(alone.attention[0], read.attention[3, : len(target), : len(source)])


def test_noise_and_dropout_act_in_training(kind):
    model, source_ids, below, _ = case(kind)
    weights = model.get_weights()
    first, second = (network_of(model).read(source_ids, below, 2, True).logits for _ in range(2))
    model.set_weights(weights)  # Batch normalisation has moved its means.
    assert not np.array_equal(first, second)


def test_plain_keras_loads_it_and_saves_it_again(kind, tmp_path):
    model, source_ids, below, read = case(kind)
    Translator(model).save(tmp_path / "first.keras")
    loaded = keras.saving.load_model(tmp_path / "first.keras", safe_mode=True)
    assert [tensor.name for tensor in loaded.inputs] == ["source_text", "state_below"]
    loaded.save(tmp_path / "second.keras")
    again = Translator.load(tmp_path / "second.keras")
    assert np.array_equal(network_of(again.model).read(source_ids, below, 2).logits, read.logits)
    assert (again.source_language, again.target_language) == ("en", "fr")


def test_every_rule_lowers_its_loss(kind):
    model, source_ids, below, _ = case(kind)
    objective, start = Objective(model, RankingLoss(0.5)), model.get_weights()
    sample = source_ids[:1], below[:2], np.roll(below[:2], -1, axis=1)
    loss, weights = tf.function(objective.loss, autograph=False), objective.variables
    with tf.GradientTape() as tape:
        before = loss(*sample)
    # The rules see all weights as one vector, which spares them a step for each.
    gradient = flat(map(dense, tape.gradient(before, weights), weights))
    theta, cuts = flat(weights), np.cumsum([np.prod(weight.shape) for weight in weights])[:-1]
    for rule in (*GRADIENT_RULES, PAS(margin=1e9), PPAS(margin=1e9), PAR(1e-4)):
        moved = keras.Variable(theta)
        if isinstance(rule, str):
            gradient_optimizer(rule, 1.0 if rule == "Adadelta" else 1e-4).apply([gradient], [moved])
        else:
            rule.learn(lambda: (before, [gradient]), [moved])
        for weight, part in zip(weights, np.split(moved.numpy(), cuts), strict=True):
            weight.assign(part.reshape(weight.shape))
        after = loss(*sample)
        model.set_weights(start)
        assert after < before, rule


def flat(tensors):
    return tf.concat([tf.reshape(tensor, [-1]) for tensor in tensors], axis=0)
