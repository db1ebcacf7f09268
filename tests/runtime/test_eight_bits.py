"""Products in eight bits, on a model that is just large enough to get them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from keras import ops

from nmt_keras_ol import Translator
from nmt_keras_ol.model.network import network_of
from nmt_keras_ol.runtime.eight_bits import rounded
from nmt_keras_ol.runtime.network import RuntimeNetwork
from tests.support import SOURCES, TARGETS, random_model, sample_text


@pytest.fixture(autouse=True)
def small_matrices_too(monkeypatch):
    monkeypatch.setattr("nmt_keras_ol.runtime.eight_bits._LEAST_SIDE", 1)


def model_of(ff_size=96, **keys):
    sizes = dict(model_size=64, ff_size=ff_size, n_heads=2, n_layers_decoder=1)
    model = random_model("transformer", **sizes, **keys)
    for weight in model.weights:
        weight.assign(weight / 4 if weight.ndim == 2 else weight)
    return model


@given(st.integers(1, 40), st.integers(0, 99), st.sampled_from([0, 1e-9, 1, 1e6]))
def test_levels_are_nearest_and_no_two_can_overflow(rows, seed, size):
    matrix = np.random.default_rng(seed).normal(0.5 * size, size, (2 * rows, 5)).astype("f4")
    levels, scales = rounded(matrix)
    assert (np.abs(levels * scales - matrix) <= 0.501 * scales).all()
    assert 255 * np.abs(levels.astype(int).reshape(rows, 2, 5).sum(axis=1)).max() < 2**15


@pytest.mark.parametrize("tied", [True, False])
def test_probabilities_hardly_change_though_a_dimension_of_the_output_layer_is_huge(tied):
    model = model_of(tie_output_layer=tied)
    network, (inputs, _) = network_of(model), Translator(model).encode(SOURCES, TARGETS)
    layer = network.embed_target.table if tied else network.output_layer.kernel
    matrix = layer.numpy()
    (matrix.T if tied else matrix)[0] += 30
    layer.assign(matrix)
    wanted = ops.log_softmax(network.read(*inputs).logits).numpy()
    found = ops.log_softmax(RuntimeNetwork(model, network, None).read(*inputs).logits).numpy()
    assert 1e-4 < np.abs(found - wanted).mean() < 0.03 * wanted.std()


def with_an_adapter(model, **search):
    translator, random = Translator(model, fast=True, **search), np.random.default_rng(0)
    translator.pipeline = translator.pipeline.adapted()
    for weight in translator.pipeline.weights:
        weight.assign(random.normal(0, 0.1, weight.shape))
    translator.pipeline.label_weights("fixed")
    return translator


def test_an_adapter_changes_the_probabilities_as_it_does_on_keras():
    translator = with_an_adapter(model := model_of(tie_output_layer=True))
    adapter, (inputs, _) = translator.pipeline.adapter, translator.encode(SOURCES, TARGETS)
    networks = adapter.frozen, adapter, RuntimeNetwork(model, adapter.frozen, adapter)
    frozen, wanted, found = (ops.log_softmax(each.read(*inputs).logits) for each in networks)
    assert np.abs(found - wanted).mean() < 0.1 * np.abs(frozen - wanted).mean()


@pytest.mark.parametrize("beam", [1, 4])
def test_a_translation_does_not_depend_on_its_batch(monkeypatch, beam):
    monkeypatch.setattr("nmt_keras_ol.runtime.network.cores", lambda: 2)
    translator = with_an_adapter(model_of(2048), beam_size=beam, max_output_text_len_test=10)
    sources, searcher = sample_text()[0][:16], translator.pipeline.searcher
    together = searcher.search(sources, 1, None)
    for source in sources:
        assert searcher.search([source], 1, None)[source] == together[source]
