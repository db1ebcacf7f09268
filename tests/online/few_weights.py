"""A translator with one weight of each kind that an update treats apart. It is quick to trace."""

import keras
import numpy as np
from keras import ops

from nmt_keras_ol.model.layers import TokenEmbedding
from nmt_keras_ol.model.network import Network, Output
from nmt_keras_ol.model.products import look_up, multiply, scan
from nmt_keras_ol.model.text_layer import Text
from nmt_keras_ol.text.tokenizers.tokenizer import PAD
from tests.support import small_codec

UNITS = 4


def few_weights():
    codec = small_codec()
    inputs = [keras.Input((None,), dtype="int32") for _ in range(2)]
    layer = FewWeights(codec)
    model = keras.Model(inputs, layer(*inputs))
    random = np.random.default_rng(0)
    model.set_weights([random.normal(0, 1, weight.shape) for weight in model.weights])
    return model


class FewWeights(keras.layers.Layer):
    """A table that is looked up, a matrix in a loop, one outside it, and a plain vector."""

    def __init__(self, codec):
        super().__init__()
        self.text = Text.holding(codec)
        size = len(codec.target_tokenizer)
        self.embedding = TokenEmbedding(size, UNITS)
        self.embedding.build(None)
        shapes = (UNITS, UNITS), (UNITS, size), (size,)
        self.recurrent, self.kernel, self.bias = map(self.add_weight, shapes)

    def call(self, source, below):
        real = ops.cast(source != PAD, "float32")[..., None]
        start = ops.sum(self.embed(source) * real, axis=1) / ops.sum(real, axis=1)
        return self.logits(*scan(self.advance, (start,), self.embed(below)))

    def compute_output_spec(self, source, below):
        return keras.KerasTensor((None, None, *self.bias.shape))

    def embed(self, ids):
        return look_up(self.embedding.table, ids)

    def advance(self, state, x):
        return (ops.tanh(x + multiply(state[0], self.recurrent)),)

    def logits(self, states):
        return multiply(states, self.kernel) + self.bias

    def network_in(self, model):
        return _Network(self)


class _Network(Network):
    def __init__(self, layer):
        super().__init__(layer.text, UNITS)
        self._layer = layer
        self.embeddings, self.recurrent_weights = [layer.embedding], [layer.recurrent]

    def read(self, source_ids, state_below, width=1, training=False):
        return Output(self._layer.call(ops.repeat(source_ids, width, 0), state_below), None, None)

    def start(self, source_ids, width, capacity):
        real = ops.cast(source_ids != PAD, "float32")
        attention = real / ops.sum(real, axis=1, keepdims=True)
        mean = ops.sum(self._layer.embed(source_ids) * attention[..., None], axis=1)
        return attention, (ops.repeat(mean, width, 0),)

    def step(self, source, cache, last_ids, time, width):
        [state] = cache = self._layer.advance(cache, self._layer.embed(last_ids))
        return Output(self._layer.logits(state), state, ops.repeat(source, width, 0)), cache
