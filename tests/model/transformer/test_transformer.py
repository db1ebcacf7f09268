import keras
import numpy as np

from nmt_keras_ol import Translator
from nmt_keras_ol.model.layers import built
from nmt_keras_ol.model.network import network_of
from nmt_keras_ol.model.transformer.architecture import Architecture
from nmt_keras_ol.model.transformer.attention import CrossAttention
from nmt_keras_ol.text.tokenizers.tokenizer import BOS
from tests.support import (
    BRIEF,
    SOURCES,
    TARGETS,
    TINY,
    random_model,
    sample_text,
    write_corpus,
)


def test_attention_is_that_of_keras():
    random = np.random.default_rng(0)
    x, annotations = (random.normal(size=(2, length, 6)).astype("f4") for length in (4, 5))
    ours = built(CrossAttention(Architecture(6, 1, 2, 7, 1, 1, biases=False)), 6)
    theirs = keras.layers.MultiHeadAttention(2, 7, use_bias=False)
    theirs.build(x.shape, annotations.shape)
    kernels = [ours.query.kernel.numpy(), *np.split(ours.key_value.kernel.numpy(), 2, axis=1)]
    output = ours.output_projection.kernel.numpy().reshape(2, 7, 6)
    theirs.set_weights([*(kernel.reshape(6, 2, 7) for kernel in kernels), output])
    found = ours.attend(x, ours.prepare(annotations), 0.0, training=False)
    wanted = theirs(x, annotations, return_attention_scores=True)
    for mine, its in zip(found, wanted, strict=True):
        np.testing.assert_allclose(mine, its, atol=1e-5)


def test_a_zero_start_holds_whatever_the_table_learns():
    model = random_model("marian")
    network, (inputs, _) = network_of(model), Translator(model).encode(SOURCES, TARGETS)
    before, table = network.read(*inputs).vectors, network.embed_target.table
    table.assign(table.numpy() + np.eye(table.shape[0])[:, BOS, None])
    assert np.array_equal(network.read(*inputs).vectors, before)


def test_the_command_line_trains_one_and_trains_it_further(command, tmp_path):
    keys = dict(TINY, **BRIEF, MODE="train", DATA_ROOT_PATH=write_corpus(tmp_path), MAX_EPOCH=2)
    new = dict(MODEL_TYPE="Transformer", MODEL_SIZE=8, N_HEADS=2, STORE_PATH="first")
    assert command(**keys, **new)[0] == 0
    assert command(**keys, MODEL_PATH="first/model.keras", STORE_PATH="second")[0] == 0
    first, second = (Translator.load(f"{name}/model.keras") for name in ("first", "second"))
    assert network_of(second.model).decoder.architecture.heads == 2
    pairs = [lines[:40] for lines in sample_text()]
    assert sum(second.score(*pairs)) > sum(first.score(*pairs))
