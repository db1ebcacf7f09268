"""Multi-head attention, and the cache in which a search keeps the keys and values so far.

Copying each hypothesis's keys and values whenever the beam is reordered would take much of a step.
So they stay where they were written, in the order of time and then of the beam's slots. Each
hypothesis attends to all those of its sentence, with any but its ancestors' hidden.
"""

from typing import Any, NamedTuple

import keras
from keras import ops

from nmt_keras_ol.model.layers import Projection, Shape, built
from nmt_keras_ol.model.network import BySentence
from nmt_keras_ol.model.products import Tensor
from nmt_keras_ol.model.transformer.architecture import Architecture


class KeysAndValues(NamedTuple):
    """What attention reads. Each is `(sentences or rows, heads, tokens, head_size)`."""

    keys: Tensor
    values: Tensor


class Cache(NamedTuple):
    by_block: BySentence  # Of a `KeysAndValues` for each block, with steps · width tokens
    is_ancestor: Tensor  # (rows, steps · width)


class FixedCache(Cache):
    """A cache with room for all steps from the start, where a plain one grows."""

    __slots__ = ()


class Past(NamedTuple):
    """One block's part of the cache, at one step."""

    seen: KeysAndValues
    start: Tensor | None  # Where this step's tokens go


def extended(past: Tensor, present: Tensor, axis: int, start: Tensor | None) -> Tensor:
    """`past` with `present` at `start`, or at its end if that is None."""
    if start is None:
        return ops.concatenate([past, present], axis=axis)
    return ops.slice_update(past, [start if n == axis else 0 for n in range(past.ndim)], present)


class MultiHead(keras.layers.Layer):
    """Attention with several heads. In each kernel, the columns of one head are adjacent.

    Projections of the same input are one matrix, and so one product.
    """

    def __init__(self, architecture: Architecture, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.architecture = architecture
        self.inner_size = architecture.heads * architecture.head_size
        self.output_projection = Projection(architecture.model_size, use_bias=architecture.biases)
        self.dropout = keras.layers.Dropout(architecture.attention_dropout)

    def _projection(self, parts: int) -> Projection:
        activation, biases = self.architecture.attention_activation, self.architecture.biases
        return Projection(parts * self.inner_size, activation, biases)

    def _by_head(self, x: Tensor, groups: Tensor) -> Tensor:
        """`(..., inner_size)` to `(groups, heads, tokens, head_size)`."""
        shape = groups, -1, self.architecture.heads, self.architecture.head_size
        return ops.transpose(ops.reshape(x, shape), (0, 2, 1, 3))

    def _attend(
        self, queries: Tensor, seen: KeysAndValues, bias: Tensor, training: bool
    ) -> tuple[Tensor, Tensor]:
        """The output for `queries` `(..., inner_size)`, and the weights of each head."""
        # Scaled before it is cut into heads. Next to the product, the factor makes TensorFlow 2.22
        # fuse it with the bias, and that fusion is wired wrongly inside a loop.
        if self.architecture.scale_attention:
            queries = queries * self.architecture.head_size**-0.5
        by_head = self._by_head(queries, ops.shape(seen.keys)[0])
        weights = ops.softmax(ops.einsum("nhqd,nhkd->nhqk", by_head, seen.keys) + bias)
        kept = self.dropout(weights, training=True) if training else weights
        contexts = ops.transpose(ops.matmul(kept, seen.values), (0, 2, 1, 3))
        return self.output_projection(ops.reshape(contexts, ops.shape(queries))), weights


class SelfAttention(MultiHead):
    """Attention within one text. `query_key_value` has all queries, then keys, then values."""

    def build(self, input_shape: Shape) -> None:
        self.query_key_value = built(self._projection(3), input_shape[-1])
        built(self.output_projection, self.inner_size)

    def attend(
        self, x: Tensor, past: Past | None, bias: Tensor, training: bool
    ) -> tuple[Tensor, KeysAndValues]:
        """The output, and `past` with the tokens of `x`, which is `(rows, [tokens,] size)`."""
        queries, *own = ops.split(self.query_key_value(x), 3, axis=-1)
        groups = ops.shape(x if past is None else past.seen.keys)[0]
        keys, values = (self._by_head(part, groups) for part in own)
        if past is not None:
            keys = extended(past.seen.keys, keys, 2, past.start)
            values = extended(past.seen.values, values, 2, past.start)
        seen = KeysAndValues(keys, values)
        return self._attend(queries, seen, bias, training)[0], seen


class CrossAttention(MultiHead):
    """Attention to the source. The columns of `key_value` are all keys, then all values."""

    def build(self, input_shape: Shape) -> None:
        self.query = built(self._projection(1), input_shape[-1])
        self.key_value = built(self._projection(2), input_shape[-1])
        built(self.output_projection, self.inner_size)

    def prepare(self, annotations: Tensor) -> KeysAndValues:
        parts = ops.split(self.key_value(annotations), 2, axis=-1)
        return KeysAndValues(*(self._by_head(part, ops.shape(annotations)[0]) for part in parts))

    def attend(
        self, x: Tensor, source: KeysAndValues, bias: Tensor, training: bool
    ) -> tuple[Tensor, Tensor]:
        """The output, and weights `(sentences, heads, queries, source)`.

        All rows of a sentence are queries to the one copy of its keys.
        """
        return self._attend(self.query(x), source, bias, training)
