"""The Transformer as a `Network`. Its cache is the keys and values of the tokens so far."""

from typing import Any

from keras import ops

from nmt_keras_ol.model.encoder_decoder import EncoderDecoder
from nmt_keras_ol.model.network import Output
from nmt_keras_ol.model.products import Tensor


class TransformerNetwork(EncoderDecoder):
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
        vectors, attention = self.decoder.read(source, embedded, training)
        return Output(self.logits(vectors), vectors, attention)
