"""The fixed words by which a model of several tasks or languages is told which one is wanted."""

from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from nmt_keras_ol.model.layers import Shape, register
from nmt_keras_ol.model.products import Tensor


@register
class SourcePrefix(keras.layers.Layer):
    """Puts `ids` before each source. It is in the graph so that nothing outside need know."""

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
