"""What every kind of model must do, as the rest of the package sees it."""

import functools

import keras
import numpy as np
import pytest

from nmt_keras_ol import Translator
from nmt_keras_ol.model.network import network_of
from nmt_keras_ol.text.tokenizer import PAD
from tests.support import KINDS, SOURCES, TARGETS, random_model

pytestmark = pytest.mark.parametrize("kind", KINDS)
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
    source, cache = network.start(source_ids, 2, below.shape[1])
    for time in range(7):
        output, cache = network.step(source, cache, below[:, time], time, 2)
        for stepped, whole in zip(output, read, strict=True):
            close(stepped, whole[:, time])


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
