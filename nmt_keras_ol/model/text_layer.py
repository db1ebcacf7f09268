"""The layer that carries tokenizers, languages and the format version inside a checkpoint."""

from pathlib import Path
from typing import Any, Self

import keras
from keras import ops

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.model.layers import Shape, register
from nmt_keras_ol.model.products import Tensor
from nmt_keras_ol.text.codec import Codec
from nmt_keras_ol.text.tokenizer import PAD, SubwordTokenizer

CHECKPOINT_FORMAT = 1
_SIDES = ("source", "target")


@register
class Text(keras.layers.Layer):
    """Marks the real tokens of the source, and holds the model's `Codec`.

    Keras saves a layer's assets with the model, so plain `model.save` keeps the tokenizers.
    """

    codec: Codec

    def __init__(
        self,
        languages: list[str],
        max_lengths: list[int],
        format_version: int = CHECKPOINT_FORMAT,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.languages = languages
        self.max_lengths = max_lengths
        self.format_version = format_version

    @classmethod
    def holding(cls, codec: Codec) -> Self:
        layer = cls(
            [codec.source_language, codec.target_language],
            [codec.max_source_length, codec.max_target_length],
            name="text",
        )
        layer.codec = codec
        return layer

    def call(self, ids: Tensor) -> Tensor:
        return ops.not_equal(ids, PAD)

    def compute_output_spec(self, ids: Tensor) -> keras.KerasTensor:
        return keras.KerasTensor(ids.shape, "bool")

    def build(self, input_shape: Shape) -> None:
        """There are no weights."""

    def get_config(self) -> dict[str, Any]:
        return {
            **super().get_config(),
            "languages": list(self.languages),
            "max_lengths": list(self.max_lengths),
            "format_version": self.format_version,
        }

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        if config["format_version"] > CHECKPOINT_FORMAT:
            raise InputError(
                f"its format is {config['format_version']} and this version reads up to "
                f"{CHECKPOINT_FORMAT}: upgrade nmt-keras-ol"
            )
        return cls(**config)

    def save_assets(self, directory: str) -> None:
        tokenizers = (self.codec.source_tokenizer, self.codec.target_tokenizer)
        for side, tokenizer in zip(_SIDES, tokenizers, strict=True):
            Path(directory, f"{side}.spm").write_bytes(tokenizer.serialized)

    def load_assets(self, directory: str) -> None:
        source, target = (
            SubwordTokenizer(Path(directory, f"{side}.spm").read_bytes()) for side in _SIDES
        )
        source_language, target_language = self.languages
        self.codec = Codec(source_language, target_language, source, target, *self.max_lengths)
