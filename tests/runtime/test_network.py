"""The network on ONNX Runtime, against Keras. Matrices as small as these stay in float32."""

import keras
import numpy as np
import pytest
from keras.optimizers import SGD

from nmt_keras_ol import OnlineLearner, Translator
from nmt_keras_ol.adaptation.terms.writing.lattice import Choice, ConfinedSearch, Lattice
from nmt_keras_ol.backends.current import backend
from nmt_keras_ol.model.network import network_of
from nmt_keras_ol.runtime.network import RuntimeNetwork
from tests.support import ARCHITECTURES, SOURCES, TARGETS, random_model, read, sample_text, write

SEARCH = dict(beam_size=3, max_output_text_len_test=9, coverage_penalty=True)


def both():
    """A translator on Keras and a fast one, with one random adapter."""
    plain, random = Translator(random_model("t5"), **SEARCH), np.random.default_rng(0)
    plain.pipeline = plain.pipeline.adapted()
    for weight in plain.pipeline.weights:
        weight.assign(random.normal(0, 0.2, weight.shape))
    fast = Translator(plain.model, **SEARCH)
    fast.pipeline = plain.pipeline.fast()
    assert fast.pipeline.is_fast
    return plain, fast


def assert_same_search(plain, fast, sources):
    searched = (t.pipeline.searcher.search(sources, 3, t.memory) for t in (plain, fast))
    wanted, found = ([each for source in sources for each in own[source]] for own in searched)
    assert [each.text for each in found] == [each.text for each in wanted]
    assert [each.score for each in found] == pytest.approx([each.score for each in wanted], 1e-3)


@pytest.mark.parametrize(
    ("kind", "activation"),
    [
        *[("t5", "gelu_tanh"), ("t5", "relu"), ("marian", "swish"), ("marian", "gelu")],
        *(("transformer", name) for name in ("tanh", "relu", "sigmoid", "elu", "selu")),
    ],
)
def test_reading_and_stepping_give_what_keras_reads(kind, activation, monkeypatch):
    if kind in ARCHITECTURES:
        monkeypatch.setitem(ARCHITECTURES[kind], "activation", activation)
        model = random_model(kind)
    else:
        model = random_model(kind, multihead_attention_activation=activation)
    network, ((source, below), _) = network_of(model), Translator(model).encode(SOURCES, TARGETS)
    fast, wanted = RuntimeNetwork(model, network, None), network.read(source, below)
    encoded, cache = fast.start(source, 1, None)
    steps = []
    for time, last in enumerate(below.T):
        output, cache = fast.step(encoded, cache, last, time, 1)
        steps.append(output)
    stepped = [np.stack(parts, axis=1) for parts in zip(*steps, strict=True)]
    for found in (fast.read(source, below), stepped):
        for ours, theirs in zip(found, wanted, strict=True):
            np.testing.assert_allclose(ours, theirs, rtol=1e-3, atol=1e-3)


def test_every_kind_of_search_is_that_on_keras(monkeypatch):
    monkeypatch.setattr("nmt_keras_ol.runtime.network.cores", lambda: 2)
    (plain, fast), (sources, targets) = both(), sample_text()
    assert_same_search(plain, fast, sources[:12])
    plain.remember(zip(sources[12:40], targets[12:40], strict=True))
    assert_same_search(plain, fast, sources[:12])
    for typed in (targets[0][:2], targets[0][:9], targets[0].rpartition(" ")[0] + " "):
        wanted, found = (
            each.pipeline.searcher.continuation(sources[0], typed, each.memory)
            for each in (plain, fast)
        )
        assert found == wanted
    [wanted], [found] = (each.align(sources[:1], targets[:1]) for each in (plain, fast))
    np.testing.assert_allclose(found.attention, wanted.attention, atol=1e-4)


def test_a_lattice_is_searched_as_on_keras():
    model = random_model("marian")
    network, sources = network_of(model), ["Go.", " ".join(SOURCES), "Stop."]
    choice = Choice(0, 2, {"Le": 0.0, "La": 0.5, "Les": 0.1})
    lattices = [Lattice("Le capot.", [choice], network.codec.target_tokenizer) for _ in sources]
    wanted = ConfinedSearch(network)(sources, lattices)
    found = ConfinedSearch(RuntimeNetwork(model, network, None))(sources, lattices)
    assert [each.text for each in found] == [each.text for each in wanted]
    assert [each.score for each in found] == pytest.approx([each.score for each in wanted], 1e-3)


def test_an_adapter_shows_at_once_unless_its_label_stays():
    plain, fast = both()

    def scores(translator):
        return [each.score for each in translator.pipeline.searcher.search(["a"], 3, None)["a"]]

    def learn():
        for weight in plain.pipeline.weights:
            weight.assign(weight * 0.8)

    fast.pipeline.label_weights("first")
    before = scores(fast)
    learn()
    assert scores(fast) == before
    for label in ("second", None, None):
        fast.pipeline.label_weights(label)
        assert scores(fast) == pytest.approx(scores(plain), 1e-3) != pytest.approx(before, 1e-3)
        learn()
    fast.pipeline.label_weights("third")
    adapted = scores(fast)
    with fast.pipeline.adapter.set_aside():
        assert scores(fast) == pytest.approx(scores(Translator(plain.model, **SEARCH)), 1e-3)
    assert scores(fast) == adapted


def test_a_prefix_far_beyond_any_sentence_is_not_read(monkeypatch):
    translator, typed = Translator(random_model("t5"), fast=True, **SEARCH), "x " * 2000
    monkeypatch.delattr(RuntimeNetwork, "_with_logits")
    assert translator.complete(SOURCES[0], typed).startswith(typed)


def test_only_an_adapter_may_learn_beside_it():
    translator = Translator(random_model("t5"), fast=True, **SEARCH)
    with pytest.raises(ValueError, match="adapter=True"):
        OnlineLearner(translator, SGD())
    OnlineLearner(translator, SGD(), adapter=True)
    assert translator.pipeline.is_fast


def test_other_models_stay_on_keras():
    for kind in ("thesis", "ensemble"):
        assert not Translator(random_model(kind), fast=True).pipeline.is_fast


def test_an_operation_that_is_not_known_leaves_search_on_keras(model_cache, monkeypatch):
    monkeypatch.setattr("keras.ops.softmax", lambda x: keras.ops.cumsum(x, -1))
    with pytest.warns(UserWarning, match="stays on Keras.*Cumsum"):
        assert not Translator(random_model("t5"), fast=True).pipeline.is_fast


def test_graphs_are_kept_without_weights_and_made_anew_if_damaged(model_cache, monkeypatch):
    def translations(seed):
        translator = Translator(random_model("t5", seed), fast=True, **SEARCH)
        return translator.pipeline.searcher.search(SOURCES, 1, None)

    made, convert = [], backend.onnx_graph
    monkeypatch.setattr(backend, "onnx_graph", lambda *given: made.append(1) or convert(*given))
    first = translations(0)
    assert translations(1) != first
    assert len(made) == 4
    _, _, start, step = sorted(model_cache.glob("graphs/*"))
    start.write_bytes(start.read_bytes()[:1000])
    step.write_bytes(b"")
    assert translations(0) == first
    assert len(made) == 6


def test_it_needs_no_cache(model_cache):
    write(model_cache, ["A file stands where the folder should."])
    assert Translator(random_model("t5"), fast=True, **SEARCH).translate(SOURCES[:1])


@pytest.mark.parametrize("fast", [True, False])
def test_the_command_uses_it_unless_told_not_to(command, model_cache, tmp_path, fast):
    translator = Translator(random_model("t5"), **SEARCH)
    translator.save(tmp_path / "model.keras")
    keys = {key.upper(): value for key, value in SEARCH.items()}
    keys |= dict(MODEL_PATH="model.keras", SOURCE_FILE=write(tmp_path / "in", SOURCES))
    keys |= {} if fast else {"FAST_SEARCH": False}
    assert command(**keys, MODE="translate", OUTPUT_FILE="out")[0] == 0
    assert read(tmp_path / "out") == translator.translate(SOURCES)
    assert model_cache.exists() == fast
