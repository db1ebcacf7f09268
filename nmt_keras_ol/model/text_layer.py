"""The layer that carries tokenizers, languages, memory and format version inside a checkpoint."""

import dataclasses
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self, SupportsBytes
from weakref import WeakValueDictionary

import keras
from keras import ops

from nmt_keras_ol.model.layers import Shape, register
from nmt_keras_ol.model.products import Tensor
from nmt_keras_ol.settings.model_defaults import ModelDefaults
from nmt_keras_ol.text.checkpoint_text import CHECKPOINT_FORMAT, Origin
from nmt_keras_ol.text.codec import Codec, restore_tokenizer
from nmt_keras_ol.text.tokenizers.tokenizer import PAD

_MEMORY_ASSET = "memory.json"
# Keras clones a layer from its config alone, which has no assets: so that names the layer here.
_LAYERS: WeakValueDictionary[str, "Text"] = WeakValueDictionary()


def asset_names(tokenization: str) -> list[str]:
    suffix = "spm" if tokenization == "sentencepiece" else "json"
    return [f"{side}.{suffix}" for side in ("source", "target")]


@register
class Text(keras.layers.Layer):
    """Marks the real tokens of the source, and carries the checkpoint's `Codec` and memory.

    Keras saves a layer's assets with the model, so plain `model.save` keeps both. The memory is
    opaque here. Its bytes are made at each save, so that forgotten text is never written.
    """

    codec: Codec

    def __init__(
        self,
        languages: list[str],
        max_lengths: list[int],
        tokenization: str,
        defaults: Mapping[str, Any] | None = None,
        origin: Mapping[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.languages = languages
        self.max_lengths = max_lengths
        self.tokenization = tokenization
        self.defaults = ModelDefaults(**(defaults or {}))
        self.origin = Origin(**origin) if origin else None
        self.memory: SupportsBytes = b""
        self._identity = uuid.uuid4().hex
        _LAYERS[self._identity] = self

    @contextmanager
    def saving(self, memory: SupportsBytes) -> Iterator[None]:
        """Within this, a saved model has `memory` in place of the checkpoint's own."""
        own, self.memory = self.memory, memory
        try:
            yield
        finally:
            self.memory = own

    @classmethod
    def holding(cls, codec: Codec) -> Self:
        layer = cls(
            [codec.source_language, codec.target_language],
            [codec.max_source_length, codec.max_target_length],
            codec.target_tokenizer.method,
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
            "tokenization": self.tokenization,
            "format_version": CHECKPOINT_FORMAT,
            "defaults": dataclasses.asdict(self.defaults),
            "origin": self.origin and dataclasses.asdict(self.origin),
            "identity": self._identity,
        }

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        """A clone takes the tokenizers and a copy of the memory. Loading then replaces both."""
        layer = cls(**{k: v for k, v in config.items() if k not in ("format_version", "identity")})
        if (original := _LAYERS.get(config.get("identity", ""))) is not None:
            layer.codec, layer.memory = original.codec, bytes(original.memory)
        return layer

    def save_assets(self, directory: str) -> None:
        self.save_tokenizers(Path(directory))
        if memory := bytes(self.memory):
            Path(directory, _MEMORY_ASSET).write_bytes(memory)

    def save_tokenizers(self, folder: Path) -> None:
        tokenizers = (self.codec.source_tokenizer, self.codec.target_tokenizer)
        for name, tokenizer in zip(asset_names(self.tokenization), tokenizers, strict=True):
            (folder / name).write_bytes(tokenizer.serialized)

    def load_assets(self, directory: str) -> None:
        source, target = (
            restore_tokenizer(self.tokenization, language, Path(directory, name).read_bytes())
            for name, language in zip(asset_names(self.tokenization), self.languages, strict=True)
        )
        source_language, target_language = self.languages
        self.codec = Codec(source_language, target_language, source, target, *self.max_lengths)
        stored = Path(directory, _MEMORY_ASSET)
        self.memory = stored.read_bytes() if stored.exists() else b""
