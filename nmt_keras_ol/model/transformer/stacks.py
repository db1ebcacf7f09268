"""The encoder and the decoder. Reading a target and one step of a search run the same code."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

import keras
from keras import ops

from nmt_keras_ol.model.layers import Shape, built, register
from nmt_keras_ol.model.network import BySentence, EncoderDecoder, Network, Output
from nmt_keras_ol.model.products import Tensor, count_to
from nmt_keras_ol.model.transformer.architecture import Architecture
from nmt_keras_ol.model.transformer.attention import (
    Cache,
    FixedCache,
    KeysAndValues,
    Past,
    extended,
)
from nmt_keras_ol.model.transformer.blocks import Block, Norm, RelativePositions, sinusoids

_UNSEEN = -1e9  # Added to a score, it leaves a weight of exactly 0.


class Source(NamedTuple):
    """A batch of encoded sentences, as each block of the decoder attends to them."""

    by_block: tuple[KeysAndValues, ...]
    bias: Tensor  # (sentences, 1, 1, source)


class Stack(keras.layers.Layer):
    """The blocks of an encoder or decoder. `architecture` has the fields of an `Architecture`."""

    is_decoder: ClassVar[bool]

    def __init__(self, architecture: dict[str, Any], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.architecture = own = Architecture(**architecture)
        depth = own.decoder_layers if self.is_decoder else own.encoder_layers
        self.blocks = [Block(own, self.is_decoder) for _ in range(depth)]
        self.final_norm = Norm(own) if own.norm_first else None
        self.relative_positions = None
        if own.positions == "relative":
            self.relative_positions = RelativePositions(own, two_way=not self.is_decoder)
        self.dropout = keras.layers.Dropout(own.dropout)

    def build(self, embedded_shape: Shape) -> None:
        for part in (*self.blocks, self.final_norm, self.relative_positions):
            if part is not None:
                built(part, self.architecture.model_size)

    def compute_output_shape(self, embedded_shape: Shape) -> Shape:
        return embedded_shape

    def _enter(self, embedded: Tensor, positions: Tensor, training: bool) -> Tensor:
        if self.relative_positions is None:
            size = self.architecture.model_size
            embedded = embedded + sinusoids(positions, size, self.compute_dtype)
        return self.dropout(embedded, training=True) if training else embedded

    def _with_positions(self, bias: Tensor, offsets: Tensor) -> Tensor:
        if self.relative_positions is None:
            return bias
        return bias + self.relative_positions.bias(offsets)

    def _leave(self, x: Tensor) -> Tensor:
        return x if self.final_norm is None else self.final_norm(x)

    def _hiding(self, hidden: Tensor) -> Tensor:
        return ops.cast(hidden, self.compute_dtype) * _UNSEEN

    def _hiding_padding(self, real: Tensor) -> Tensor:
        return self._hiding(ops.logical_not(real))[:, None, None, :]


@register
class TransformerEncoder(Stack):
    """The embedded source `(sentences, source, size)` to annotations of the same shape."""

    is_decoder = False

    def call(self, embedded: Tensor, real: Tensor, training: bool = False) -> Tensor:
        positions = count_to(ops.shape(embedded)[1])
        bias = self._with_positions(self._hiding_padding(real), positions - positions[:, None])
        x = self._enter(embedded, positions, training)
        for block in self.blocks:
            x, _ = block.attend_to_self(x, None, bias, training)
            x = block.transform(x, training)
        return self._leave(x)


@register
class TransformerDecoder(Stack):
    """Annotations and the embedded previous words to the vectors from which logits are taken."""

    is_decoder = True

    def network_in(self, model: keras.Model) -> Network:
        return TransformerNetwork(model)

    def prepare(self, annotations: Tensor, real: Tensor) -> Source:
        by_block = tuple(block.cross_attention.prepare(annotations) for block in self.blocks)
        return Source(by_block, self._hiding_padding(real))

    def empty_cache(self, sentences: Tensor, width: int, capacity: int | None) -> Cache:
        tokens = (capacity or 0) * width
        shape = sentences, self.architecture.heads, tokens, self.architecture.head_size
        nothing = ops.zeros(shape, self.compute_dtype)
        by_block = BySentence(tuple(KeysAndValues(nothing, nothing) for _ in self.blocks))
        kind = FixedCache if capacity else Cache
        return kind(by_block, ops.zeros((sentences * width, tokens), "bool"))

    def read(
        self, source: Source, embedded: Tensor, training: bool
    ) -> tuple[Tensor, Tensor, tuple[KeysAndValues, ...]]:
        """The vectors of `embedded` `(rows, target, size)`, their attention, and what it read."""
        positions = count_to(ops.shape(embedded)[1])
        offsets = positions - positions[:, None]
        bias = self._with_positions(self._hiding(offsets > 0), offsets)
        pasts = [None for _ in self.blocks]
        return self._decode(source, embedded, positions, bias, pasts, training)

    def predict(
        self, source: Source, embedded: Tensor, cache: Cache, time: Tensor, width: int
    ) -> tuple[Tensor, Tensor, Cache]:
        """One step on `embedded` `(rows, size)`: the vectors, their attention, the next cache."""
        start = time * width if isinstance(cache, FixedCache) else None
        is_own = count_to(ops.shape(embedded)[0])[:, None] % width == count_to(width)
        is_ancestor = extended(cache.is_ancestor, is_own, 1, start)
        tokens = ops.shape(is_ancestor)[1]
        hidden = ops.reshape(ops.logical_not(is_ancestor), (-1, 1, width, tokens))
        bias = self._with_positions(self._hiding(hidden), (count_to(tokens) // width - time)[None])
        pasts = [Past(seen, start) for seen in cache.by_block.tensors]
        position = ops.reshape(time, (1,))
        vectors, attention, seen = self._decode(source, embedded, position, bias, pasts, False)
        return vectors, attention, type(cache)(BySentence(seen), is_ancestor)

    def _decode(
        self,
        source: Source,
        embedded: Tensor,
        positions: Tensor,
        bias: Tensor,
        pasts: Sequence[Past | None],
        training: bool,
    ) -> tuple[Tensor, Tensor, tuple[KeysAndValues, ...]]:
        architecture = self.architecture
        if architecture.zero_start:
            embedded = embedded * ops.cast(positions > 0, self.compute_dtype)[:, None]
        x = self._enter(embedded, positions, training)
        following, weights = [], []
        for block, past, own_source in zip(self.blocks, pasts, source.by_block, strict=True):
            x, present = block.attend_to_self(x, past, bias, training)
            x, by_head = block.attend_to_source(x, own_source, source.bias, training)
            x = block.transform(x, training)
            following.append(present)
            weights.append(by_head)
        pooled = ops.mean(weights[max(architecture.alignment_layer, -len(weights))], axis=1)
        if architecture.source_prefix:
            pooled = pooled[:, :, len(architecture.source_prefix) :]
            pooled = pooled / (ops.sum(pooled, axis=2, keepdims=True) + 1e-30)
        attention = ops.reshape(pooled, (*ops.shape(embedded)[:-1], ops.shape(pooled)[2]))
        return self._leave(x) * architecture.output_scale, attention, tuple(following)

    def call(
        self, annotations: Tensor, embedded: Tensor, real: Tensor, training: bool = False
    ) -> Tensor:
        return self.read(self.prepare(annotations, real), embedded, training)[0]


class TransformerNetwork(EncoderDecoder):
    """The Transformer as a `Network`. Its cache is the keys and values of the tokens so far."""

    def start(self, source_ids: Tensor, width: int, capacity: int | None) -> tuple[Any, Any]:
        cache = self.decoder.empty_cache(ops.shape(source_ids)[0], width, capacity)
        return self.decoder.prepare(*self.annotate(source_ids)), cache

    def step(
        self, source: Any, cache: Any, last_ids: Tensor, time: Tensor, width: int
    ) -> tuple[Output, Any]:
        embedded = self.embed_target(last_ids)
        vectors, attention, cache = self.decoder.predict(source, embedded, cache, time, width)
        return Output(self.logits(vectors), vectors, attention), cache

    def read(
        self, source_ids: Tensor, state_below: Tensor, width: int = 1, training: bool = False
    ) -> Output:
        source = self.decoder.prepare(*self.annotate(source_ids, training))
        embedded = self.embed_target(state_below)
        vectors, attention, _ = self.decoder.read(source, embedded, training)
        return Output(self.logits(vectors), vectors, attention)


@register
class SourcePrefix(keras.layers.Layer):
    """Puts `ids` before each source, to name the task or language. No caller need know of them."""

    def __init__(self, ids: Sequence[int], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.ids = tuple(ids)

    def build(self, input_shape: Shape) -> None:
        """There are no weights."""

    def call(self, source_ids: Tensor) -> Tensor:
        prefix = ops.zeros_like(source_ids[:, :1]) + ops.array([self.ids], source_ids.dtype)
        return ops.concatenate([prefix, source_ids], axis=1)

    def compute_output_spec(self, source_ids: Tensor) -> keras.KerasTensor:
        return keras.KerasTensor((source_ids.shape[0], None), source_ids.dtype)
