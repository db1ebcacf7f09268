"""The Transformer as a `Network`. Its cache is the keys and values of the tokens so far."""

from typing import Any

from keras import ops

from nmt_keras_ol.model.encoder_decoder import EncoderDecoder
from nmt_keras_ol.model.network import Output
from nmt_keras_ol.model.products import Tensor


class TransformerNetwork(EncoderDecoder):
    def start(self, source_ids: Tensor, width: int, max_length: Tensor) -> tuple[Any, Any]:
        # Search copies the cache at each step, and most translations end far short of their
        # limit. So the cache grows, and has no room for `max_length` tokens from the start.
        cache = self.decoder.empty_cache(ops.shape(source_ids)[0] * width)
        return self.decoder.prepare(*self.annotate(source_ids)), cache

    def step(
        self, source: Any, cache: Any, last_ids: Tensor, time: Tensor, width: int
    ) -> tuple[Output, Any]:
        embedded = self.embed_target(last_ids)
        vectors, attention, cache = self.decoder.decode(source, embedded, cache, time)
        return Output(self.logits(vectors), vectors, attention), cache

    def read(
        self, source_ids: Tensor, state_below: Tensor, width: int = 1, training: bool = False
    ) -> Output:
        source = self.decoder.prepare(*self.annotate(source_ids, training))
        embedded = self.embed_target(state_below)
        vectors, attention, _ = self.decoder.decode(source, embedded, training=training)
        return Output(self.logits(vectors), vectors, attention)
