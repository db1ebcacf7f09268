import keras
import numpy as np
import pytest

from nmt_keras_ol.model.layers import built
from nmt_keras_ol.model.recurrent.cells import Recurrence
from nmt_keras_ol.model.recurrent.decoder import Attention

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(2, 4, 3)).astype("float32")


def randomized(layer):
    layer.set_weights([RANDOM.normal(size=weight.shape) for weight in built(layer, 3).weights])
    return layer


@pytest.mark.parametrize(
    ("name", "theirs", "their_weights"),
    [
        ("LSTM", lambda: keras.layers.LSTMCell(5), lambda u, b: [u, b]),
        ("GRU", lambda: keras.layers.GRUCell(5), lambda u, b, c: [u, np.stack([b, c])]),
        (
            "ResetFirstGRU",
            lambda: keras.layers.GRUCell(5, reset_after=False),
            lambda u, v, b: [np.hstack([u, v]), b],
        ),
    ],
)
def test_each_cell_equals_that_of_keras(name, theirs, their_weights):
    ours = randomized(Recurrence(name, 5, input_dropout=0.0))
    reference = keras.layers.RNN(theirs(), return_sequences=True)
    reference.build(X.shape)
    reference.set_weights(ours.projection.get_weights() + their_weights(*ours.cell.get_weights()))
    np.testing.assert_allclose(ours.run(X, None, training=False)[0], reference(X), atol=1e-5)


@pytest.mark.parametrize(("mode", "scale"), [("dot", 1), ("scaled-dot", 1 / 3)])
def test_dot_attention_follows_its_formula(mode, scale):
    attention = randomized(Attention(mode, units=9, query_size=2))
    query, real = (
        np.float32([[0.1, -0.2], [0.3, 0.1]]),
        np.array([[1, 1, 1, 1], [1, 1, 0, 0]], bool),
    )
    kernel, bias = attention.key_projection.get_weights()
    energies = np.einsum("bsu,bu->bs", X @ kernel + bias, query @ attention.query_kernel.numpy())
    wanted = np.exp(scale * energies) * real
    found = attention.weigh(query, *attention.prepare(X, real), width=1)[:, 0]
    np.testing.assert_allclose(found, wanted / wanted.sum(axis=1, keepdims=True), atol=1e-5)
