"""The decoder, in four parts that training, scoring and search all share."""

from typing import Any

import keras
from keras import ops

from nmt_keras_ol.model.attention import AdditiveAttention, Source
from nmt_keras_ol.model.cells import LSTMStep
from nmt_keras_ol.model.layers import Projection, Regularizer, Shape, built, register
from nmt_keras_ol.model.products import State, Tensor, multiply, scan


@register
class Decoder(keras.layers.Layer):
    """Annotations and the embedded previous words to the vectors from which logits are taken.

    `prepare` runs once for a source, `project_inputs` and `readout` on any number of positions
    at once, and only `step` loops. A state is `(hidden, cell, context)`, each `(rows, size)`.

    Args:
        units: The size of the recurrent state.
        attention_units: The size of the attention's hidden layer.
        readout_units: The size at which state, context and previous word are summed.
        deep_output: `(activation, size)` of each layer after that sum.
        conditional: False is the thesis's LSTM, which attends with the previous state. True
            reads the previous word with one cell, attends, and reads the context with another.
        regularizer: The arguments of each `Regularizer`.
    """

    def __init__(
        self,
        units: int,
        attention_units: int,
        readout_units: int,
        deep_output: list[tuple[str, int]],
        conditional: bool,
        regularizer: dict[str, Any],
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.attention_units = attention_units
        self.readout_units = readout_units
        self.deep_output = deep_output
        self.conditional = conditional
        self.regularizer = regularizer

    def build(self, annotations_shape: Shape, embedded_shape: Shape) -> None:
        context_size, word_size = annotations_shape[-1], embedded_shape[-1]

        def regularizer(size: int | None) -> Regularizer:
            return built(Regularizer(**self.regularizer), size)

        self.starts = [built(Projection(self.units, "tanh"), context_size) for _ in range(2)]
        self.start_regularizers = [regularizer(self.units) for _ in range(2)]
        self.attention = built(AdditiveAttention(self.attention_units, self.units), context_size)

        self.word_regularizer = regularizer(word_size)
        self.cells = [built(LSTMStep(self.units), None) for _ in range(1 + self.conditional)]
        gate_size = self.cells[0].gate_size
        self.word_projection = built(Projection(gate_size, use_bias=False), word_size)
        self.context_kernel = self.add_weight(shape=(context_size, gate_size), name="context")

        self.state_regularizer = regularizer(self.units)
        summed = (self.units, context_size, word_size)
        self.skips = [built(Projection(self.readout_units), size) for size in summed]
        self.skip_regularizers = [regularizer(self.readout_units) for _ in summed]
        sizes = [self.readout_units, *(size for _, size in self.deep_output)]
        self.deep_layers = [
            built(Projection(size, activation), input_size)
            for (activation, size), input_size in zip(self.deep_output, sizes, strict=False)
        ]
        self.deep_regularizers = [regularizer(size) for size in sizes[1:]]

    def prepare(
        self, annotations: Tensor, real: Tensor, width: int = 1, training: bool = False
    ) -> tuple[Source, State]:
        """The source as attention needs it, and the first state of `width` rows a sentence."""
        weights = ops.cast(real, annotations.dtype)[:, :, None]
        mean = ops.sum(annotations * weights, axis=1) / ops.maximum(ops.sum(weights, axis=1), 1.0)
        hidden, cell = (
            regularize(start(mean), training=training)
            for start, regularize in zip(self.starts, self.start_regularizers, strict=True)
        )
        state = (hidden, cell, ops.zeros_like(mean))
        if width > 1:
            state = tuple(ops.repeat(part, width, axis=0) for part in state)
        return self.attention.prepare(annotations, real), state

    def project_inputs(self, embedded: Tensor, training: bool = False) -> tuple[Tensor, Tensor]:
        """The previous words `u`, for `readout`, and their share of the gates, for `step`."""
        words = self.word_regularizer(embedded, training=training)
        return words, self.cells[0].add_bias(self.word_projection(words))

    def step(self, state: State, projected: Tensor, source: Source, width: int = 1) -> State:
        recurrent = state[:2]
        if self.conditional:
            recurrent = self.cells[0].advance(recurrent, projected)
        context = self.attention.attend(recurrent[0], source, width)
        gates = multiply(context, self.context_kernel)
        gates = self.cells[1].add_bias(gates) if self.conditional else gates + projected
        return (*self.cells[-1].advance(recurrent, gates), context)

    def readout(self, state: State, words: Tensor, training: bool = False) -> Tensor:
        """`R(Dense(t))`, where `t = tanh(R(W1 R(s)) + R(W2 z) + R(W3 u))`."""
        hidden, _, context = state
        inputs = (self.state_regularizer(hidden, training=training), context, words)
        from_state, from_context, from_word = (
            regularize(skip(x), training=training)
            for x, skip, regularize in zip(inputs, self.skips, self.skip_regularizers, strict=True)
        )
        vectors = ops.tanh(from_state + from_context + from_word)
        for layer, regularize in zip(self.deep_layers, self.deep_regularizers, strict=True):
            vectors = regularize(layer(vectors), training=training)
        return vectors

    def call(
        self,
        annotations: Tensor,
        embedded: Tensor,
        real: Tensor,
        width: int = 1,
        training: bool = False,
    ) -> Tensor:
        """Read `width` given targets for each source: `embedded` is `(rows, target, size)`."""
        source, first = self.prepare(annotations, real, width, training)
        words, projected = self.project_inputs(embedded, training)
        states = scan(lambda state, x: self.step(state, x, source, width), first, projected)
        return self.readout(states, words, training)

    def compute_output_shape(self, annotations_shape: Shape, embedded_shape: Shape) -> Shape:
        size = self.deep_output[-1][1] if self.deep_output else self.readout_units
        return (*embedded_shape[:-1], size)
