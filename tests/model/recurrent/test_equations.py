import numpy as np

from nmt_keras_ol import Translator
from nmt_keras_ol.model.network import network_of
from tests.support import SOURCES, TARGETS, random_model


def thesis_logits(network, source_ids, previous_ids):
    """The thesis's equations for one pair, in NumPy."""
    encoder, decoder = network.encoder, network.decoder

    def regularize(layer, x):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
        return x * layer.gamma.numpy() + layer.beta.numpy()

    def dense(layer, x):
        return x @ layer.kernel.numpy() + (layer.bias.numpy() if layer.use_bias else 0)

    def lstm(cell, inputs, h, c):
        i, f, g, o = np.split(inputs + h @ cell.recurrent_kernel.numpy() + cell.bias.numpy(), 4)
        c = c / (1 + np.exp(-f)) + np.tanh(g) / (1 + np.exp(-i))
        return np.tanh(c) / (1 + np.exp(-o)), c

    def read(direction, words):
        layer = encoder.levels[0][direction]
        h = c = np.zeros(layer.cell.units)
        for word in words:
            h, c = lstm(layer.cell, dense(layer.projection, word), h, c)
            yield h

    x = regularize(encoder.input_regularizer, network.embed_source.table.numpy()[source_ids])
    both = np.hstack([list(read(0, x)), list(read(1, x[::-1]))[::-1]])
    annotations = regularize(encoder.regularizers[0], both)
    s, c = (
        regularize(layer, np.tanh(dense(start, annotations.mean(0))))
        for start, layer in zip(decoder.starts, decoder.start_regularizers, strict=True)
    )
    attention, readout = decoder.attention, decoder.output_layers
    for previous in previous_ids:
        u = regularize(decoder.word_regularizer, network.embed_target.table.numpy()[previous])
        hidden = s @ attention.query_kernel.numpy() + dense(attention.key_projection, annotations)
        weights = np.exp(np.tanh(hidden) @ attention.energy_vector.numpy())
        z = weights / weights.sum() @ annotations
        inputs = dense(decoder.levels[0].projection, u) + dense(decoder.context_projection, z)
        s, c = lstm(decoder.levels[0].cell, inputs, s, c)
        parts = (regularize(decoder.level_regularizers[0], s), z, u)
        skips = map(dense, readout.skips, parts)
        t = np.tanh(sum(map(regularize, readout.skip_regularizers, skips)))
        yield regularize(readout.deep_regularizers[0], dense(readout.deep_layers[0], t))


def test_the_graph_computes_the_equations_of_the_thesis():
    model = random_model("thesis")
    inputs, _ = Translator(model).encode(SOURCES[:1], TARGETS[:1])
    kernel, bias = model.get_layer("logits").get_weights()
    vectors = np.array(list(thesis_logits(network_of(model), inputs[0][0], inputs[1][0])))
    np.testing.assert_allclose(model(inputs)[0], vectors @ kernel + bias, atol=1e-4)
