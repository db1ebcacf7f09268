"""The recurrent decoder, whose parts training, scoring and search all share.

In the thesis it is, with the annotations A and the regulariser R:

    s[0], c[0] = R(tanh(Dense(mean of A)))               `prepare`
    u          = R(embed(y[i-1]))                        `project_inputs`
    z          = Σ softmax(v · tanh(W s[i-1] + U A[j] + b))[j] A[j]
    s[i]       = LSTM([u, z], s[i-1])                    `step`
    t          = tanh(R(W1 R(s[i])) + R(W2 z) + R(W3 u)) `readout`
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import keras
from keras import ops

from nmt_keras_ol.model.layers import Projection, Regularizer, Shape, built, register
from nmt_keras_ol.model.network import EncoderDecoder, Network, Output
from nmt_keras_ol.model.products import State, Tensor, blend, multiply, pad_source, scan
from nmt_keras_ol.model.recurrent.cells import CELLS, Recurrence, masked

_PADDING_PENALTY = -1e9


class Source(NamedTuple):
    """A batch of encoded sentences, with all that does not change from step to step."""

    annotations: Tensor  # (sentences, source, size)
    keys: Tensor
    penalty: Tensor
    # The context z enters the gates as z · W. Each annotation's share, A[j] · W, is computed
    # once, so that no step has to read W, the largest matrix of the loop.
    gate_shares: Tensor  # (sentences, source, gates)

    def for_scan(self) -> "Source":
        """With the padding that a fast loop may want in what `step` reads."""
        return self._replace(
            keys=pad_source(self.keys, 2),
            penalty=pad_source(self.penalty, 2, _PADDING_PENALTY),
            gate_shares=pad_source(self.gate_shares, 1),
        )


class _Keep(NamedTuple):
    """Dropout masks that stay the same for all steps of a sentence."""

    recurrent: Tensor | None = None
    query: Tensor | None = None


@register
class Decoder(keras.layers.Layer):
    """Annotations and the embedded previous words to the vectors from which logits are taken.

    `read` goes through given targets, and `predict` makes one step of a search. Both are made of
    `prepare`, `project_inputs`, `step` and `readout`. A state has one `State` for each layer.

    Args:
        cell_type: A name in `cells.CELLS`.
        units: The size of the recurrent state.
        depth: Recurrent layers. Each above the first reads the context and the sum of those below.
        conditional: False is the thesis's decoder, which attends with the previous state. True
            reads the previous word with one cell, attends, and reads the context with another.
        attention: The `mode` and `units` of the `Attention`.
        readout: The `units` and `deep_output` of the `Readout`.
        regularizer: The arguments of each `Regularizer`.
        dropout: The rates on each cell's `input`, on its `recurrent` output, and on the `query`.
    """

    def __init__(
        self,
        cell_type: str,
        units: int,
        depth: int,
        conditional: bool,
        attention: dict[str, Any],
        readout: dict[str, Any],
        regularizer: dict[str, Any],
        dropout: dict[str, float],
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.units = units
        cell = CELLS[cell_type]
        self.starts = [Projection(units, "tanh") for _ in range(cell.state_parts)]
        self.start_regularizers = [Regularizer(**regularizer) for _ in self.starts]
        self.word_regularizer = Regularizer(**regularizer)
        self.levels = [Recurrence(cell_type, units, dropout["input"]) for _ in range(depth)]
        self.level_regularizers = [Regularizer(**regularizer) for _ in self.levels]
        self.attention = Attention(**attention, query_size=units)
        self.context_projection = Projection(cell.gates * units, use_bias=False)
        self.context_cell = cell(units) if conditional else None
        self.output_layers = Readout(**readout, regularizer=regularizer)
        self.step_dropouts = {
            name: keras.layers.Dropout(dropout[name]) for name in _Keep._fields if dropout[name]
        }

    def build(self, annotations_shape: Shape, embedded_shape: Shape) -> None:
        context_size, word_size = annotations_shape[-1] or 0, embedded_shape[-1]
        for layer in (*self.starts, self.attention, self.context_projection):
            built(layer, context_size)
        for layer in (*self.start_regularizers, *self.level_regularizers):
            built(layer, self.units)
        for layer in (self.word_regularizer, self.levels[0]):
            built(layer, word_size)
        for layer in self.levels[1:]:
            built(layer, self.units + context_size)
        if self.context_cell is not None:
            built(self.context_cell, None)
        self.output_layers.build([(None, size) for size in (self.units, context_size, word_size)])

    def network_in(self, model: keras.Model) -> Network:
        return RecurrentNetwork(model)

    @property
    def recurrent_weights(self) -> list[keras.Variable]:
        layers = (*self.levels, self.context_projection, self.context_cell)
        return [weight for layer in layers if layer is not None for weight in layer.weights]

    def prepare(
        self, annotations: Tensor, real: Tensor, width: int = 1, training: bool = False
    ) -> tuple[Source, tuple[State, ...]]:
        """The source as each step needs it, and the first state of `width` rows a sentence."""
        weights = ops.cast(real, annotations.dtype)[:, :, None]
        mean = ops.sum(annotations * weights, axis=1) / ops.maximum(ops.sum(weights, axis=1), 1.0)
        first = tuple(
            regularize(start(mean), training=training)
            for start, regularize in zip(self.starts, self.start_regularizers, strict=True)
        )
        if width > 1:
            first = tuple(ops.repeat(part, width, axis=0) for part in first)
        keys, penalty = self.attention.prepare(annotations, real)
        source = Source(annotations, keys, penalty, self.context_projection(annotations))
        return source, (first,) * len(self.levels)

    def project_inputs(self, embedded: Tensor, training: bool = False) -> tuple[Tensor, Tensor]:
        """The previous words `u`, for `readout`, and their share of the gates, for `step`."""
        words = self.word_regularizer(embedded, training=training)
        return words, self.levels[0].project(words, training)

    def step(
        self, state: State, projected: Tensor, source: Source, width: int, keep: _Keep
    ) -> tuple[State, Tensor]:
        """The first layer's next state, and its attention `(sentences, width, source)`."""
        cell = self.levels[0].cell
        if self.context_cell is not None:
            state = cell.advance(state, projected, keep.recurrent)
        query = masked(state[0], keep.query)
        attention = self.attention.weigh(query, source.keys, source.penalty, width)
        gates = blend(attention, source.gate_shares)
        if self.context_cell is None:
            return cell.advance(state, gates + projected, keep.recurrent), attention
        gates = self.context_cell.add_bias(gates)
        return self.context_cell.advance(state, gates, keep.recurrent), attention

    def readout(
        self,
        hidden: Tensor,
        context: Tensor,
        words: Tensor,
        run_level: Callable[[int, Tensor], Tensor],
        training: bool = False,
    ) -> Tensor:
        """`run_level(n, inputs)` gives the output of the recurrent layer `n`, above the first."""
        top = self.level_regularizers[0](hidden, training=training)
        for level in range(1, len(self.levels)):
            output = run_level(level, ops.concatenate([top, context], axis=-1))
            top = top + self.level_regularizers[level](output, training=training)
        return self.output_layers([top, context, words], training=training)

    def predict(
        self, states: Sequence[State], embedded: Tensor, source: Source, width: int
    ) -> tuple[tuple[State, ...], Tensor, Tensor]:
        """One step on `embedded` `(rows, size)`: the next state, the vectors, the attention."""
        words, projected = self.project_inputs(embedded)
        first, attention = self.step(states[0], projected, source, width, _Keep())
        following = [first]

        def run_level(level: int, inputs: Tensor) -> Tensor:
            layer = self.levels[level]
            following.append(layer.cell.advance(states[level], layer.project(inputs)))
            return following[-1][0]

        vectors = self.readout(first[0], blend(attention, source.annotations), words, run_level)
        return tuple(following), vectors, attention

    def read(
        self, annotations: Tensor, embedded: Tensor, real: Tensor, width: int, training: bool
    ) -> tuple[Tensor, Tensor]:
        """All steps of `embedded` `(rows, target, size)`: the vectors and the attention."""
        source, states = self.prepare(annotations, real, width, training)
        words, projected = self.project_inputs(embedded, training)
        ones, dropouts = ops.ones_like(states[0][0]), self.step_dropouts if training else {}
        keep = _Keep(**{name: drop(ones, training=True) for name, drop in dropouts.items()})
        source, (sentences, length) = source.for_scan(), ops.shape(real)
        by_row = (ops.shape(embedded)[0], ops.shape(source.penalty)[2])

        def advance(carried: State, x: Tensor) -> State:
            state, attention = self.step(carried[1:], x, source, width, keep)
            return ops.reshape(attention, by_row), *state

        attention, hidden, *_ = scan(
            advance, (ops.zeros(by_row, ones.dtype), *states[0]), projected
        )
        attention = attention[:, :, :length]
        by_sentence = ops.reshape(attention, (sentences, -1, length))
        context_shape = (*ops.shape(embedded)[:2], annotations.shape[-1])
        context = ops.reshape(ops.matmul(by_sentence, annotations), context_shape)

        def run_level(level: int, inputs: Tensor) -> Tensor:
            return self.levels[level].run(inputs, states[level], training, keep.recurrent)[0]

        return self.readout(hidden, context, words, run_level, training), attention

    def call(
        self, annotations: Tensor, embedded: Tensor, real: Tensor, training: bool = False
    ) -> Tensor:
        return self.read(annotations, embedded, real, 1, training)[0]

    def compute_output_shape(self, annotations_shape: Shape, embedded_shape: Shape) -> Shape:
        return (*embedded_shape[:-1], self.output_layers.sizes[-1])


@register
class Readout(keras.layers.Layer):
    """State, context and previous word to `R(Dense(t))`, from which the logits are taken.

    Args:
        units: The size at which the three are summed.
        deep_output: `(activation, size)` of each layer after that sum.
        regularizer: The arguments of each `Regularizer`.
    """

    def __init__(
        self,
        units: int,
        deep_output: Sequence[tuple[str, int]],
        regularizer: dict[str, Any],
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.sizes = [units, *(size for _, size in deep_output)]
        self.skips = [Projection(units) for _ in ("state", "context", "word")]
        self.skip_regularizers = [Regularizer(**regularizer) for _ in self.skips]
        self.deep_layers = [Projection(size, activation) for activation, size in deep_output]
        self.deep_regularizers = [Regularizer(**regularizer) for _ in deep_output]

    def build(self, inputs_shape: Sequence[Shape]) -> None:
        input_sizes = [*(shape[-1] for shape in inputs_shape), *self.sizes[:-1]]
        layers = [*self.skips, *self.deep_layers]
        regularizers = [*self.skip_regularizers, *self.deep_regularizers]
        for layer, regularizer, size in zip(layers, regularizers, input_sizes, strict=True):
            built(layer, size)
            built(regularizer, layer.units)

    def call(self, inputs: Sequence[Tensor], training: bool = False) -> Tensor:
        from_state, from_context, from_word = (
            regularize(skip(x), training=training)
            for x, skip, regularize in zip(inputs, self.skips, self.skip_regularizers, strict=True)
        )
        vectors = ops.tanh(from_state + from_context + from_word)
        for layer, regularize in zip(self.deep_layers, self.deep_regularizers, strict=True):
            vectors = regularize(layer(vectors), training=training)
        return vectors


class RecurrentNetwork(EncoderDecoder):
    """The recurrent model as a `Network`. Its cache is the state of each layer."""

    def __init__(self, model: keras.Model) -> None:
        super().__init__(model)
        self.recurrent_weights = [*self.encoder.recurrent_weights, *self.decoder.recurrent_weights]

    def start(self, source_ids: Tensor, width: int, capacity: int | None) -> tuple[Any, Any]:
        return self.decoder.prepare(*self.annotate(source_ids), width)

    def step(
        self, source: Any, cache: Any, last_ids: Tensor, time: Tensor, width: int
    ) -> tuple[Output, Any]:
        embedded = self.embed_target(last_ids)
        cache, vectors, attention = self.decoder.predict(cache, embedded, source, width)
        by_row = ops.reshape(attention, (-1, ops.shape(attention)[2]))
        return Output(self.logits(vectors), vectors, by_row), cache

    def read(
        self, source_ids: Tensor, state_below: Tensor, width: int = 1, training: bool = False
    ) -> Output:
        annotations, real = self.annotate(source_ids, training)
        embedded = self.embed_target(state_below)
        vectors, attention = self.decoder.read(annotations, embedded, real, width, training)
        return Output(self.logits(vectors), vectors, attention)


@register
class Attention(keras.layers.Layer):
    """How much each annotation `A[j]` matters to a state `s`: `softmax(e)`, with `e[j]` by mode:

    add:         v · tanh(W s + U A[j] + b)
    dot:         W s · (U A[j] + b)
    scaled-dot:  the same, divided by √units
    """

    def __init__(self, mode: str, units: int, query_size: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.mode = mode
        self.units = units
        self.query_size = query_size

    def build(self, annotations_shape: Shape) -> None:
        self.key_projection = built(Projection(self.units), annotations_shape[-1])
        self.query_kernel = self.add_weight(shape=(self.query_size, self.units), name="query")
        if self.mode == "add":
            self.energy_vector = self.add_weight(shape=(self.units,), name="energy")

    def prepare(self, annotations: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        """Keys `(sentences, 1, source, units)`, and a penalty that only padding bears."""
        keys = self.key_projection(annotations)
        if self.mode == "scaled-dot":
            keys = keys * self.units**-0.5
        return keys[:, None], (1.0 - ops.cast(real, keys.dtype)[:, None]) * _PADDING_PENALTY

    def weigh(self, query: Tensor, keys: Tensor, penalty: Tensor, width: int) -> Tensor:
        """Queries `(sentences · width, size)` to weights `(sentences, width, source)`.

        A sentence's `width` hypotheses are adjacent rows, and share one copy of its keys.
        """
        queries = ops.reshape(multiply(query, self.query_kernel), (-1, width, 1, self.units))
        if self.mode == "add":
            terms = ops.tanh(keys + queries) * self.energy_vector
        else:
            terms = keys * queries
        return ops.softmax(ops.sum(terms, axis=-1) + penalty)
