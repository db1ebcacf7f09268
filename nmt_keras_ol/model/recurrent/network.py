"""The recurrent model as a `Network`. Its cache is the state of each layer."""

from typing import Any

import keras
from keras import ops

from nmt_keras_ol.model.encoder_decoder import EncoderDecoder
from nmt_keras_ol.model.network import Output
from nmt_keras_ol.model.products import Tensor


class RecurrentNetwork(EncoderDecoder):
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
