"""A model's layers by role, for code that runs them piece by piece. No weight is copied."""

from typing import Any, Protocol

import keras
from keras import ops

from nmt_keras_ol.model.products import Tensor
from nmt_keras_ol.text.codec import Codec


class StepDecoder(Protocol):
    """All that search, alignment and online learning ask of the layer named "decoder".

    `source` and `state` are any nests of tensors. The first axis of `source` is the sentence, and
    that of `state` the row: `width` adjacent rows for each sentence. A state's other axes may
    grow from step to step, if `prepare` leaves their sizes undefined.
    """

    def prepare(self, annotations: Tensor, real: Tensor, width: int) -> tuple[Any, Any]:
        """`(source, state)` before the first word."""

    def predict(
        self, state: Any, embedded: Tensor, source: Any, width: int
    ) -> tuple[Any, Tensor, Tensor]:
        """The next state, vectors `(rows, size)` and attention `(sentences, width, source)`."""

    def read(
        self, annotations: Tensor, embedded: Tensor, real: Tensor, width: int, training: bool
    ) -> tuple[Tensor, Tensor]:
        """For given targets: vectors `(rows, target, size)`, attention `(rows, target, source)`."""


class Member:
    """One encoder and decoder."""

    def __init__(self, model: keras.Model) -> None:
        layers = {layer.name: layer for layer in model.layers}
        self.text = layers["text"]
        self.encoder = layers["encoder"]
        self.decoder: StepDecoder = layers["decoder"]
        self.embed_source = layers.get("embedding") or layers["source_embedding"]
        self.embed_target = layers.get("embedding") or layers["target_embedding"]
        self.output = layers.get("logits")
        self.vector_size: int = layers["decoder"].output.shape[-1]

    def annotate(self, source_text: Tensor) -> tuple[Tensor, Tensor]:
        """The annotations, and which of them belong to real tokens."""
        real = self.text(source_text)
        return self.encoder(self.embed_source(source_text), real), real

    def logits(self, vectors: Tensor) -> Tensor:
        if self.output is None:
            return self.embed_target(vectors, reverse=True)
        return self.output(vectors)


class Network:
    """A single model or an ensemble, with noise and dropout off."""

    def __init__(self, model: keras.Model) -> None:
        nested = [layer for layer in model.layers if isinstance(layer, keras.Model)]
        nested.sort(key=lambda member: int(member.name.rpartition("_")[2]))
        self.members = [Member(each) for each in nested or [model]]
        self._mixture = model.get_layer("mixture") if nested else None
        self.text = self.members[0].text
        self.codec: Codec = self.text.codec

    @property
    def vector_size(self) -> int:
        """Of the members' decoder vectors, side by side."""
        return sum(member.vector_size for member in self.members)

    def start(self, source_text: Tensor, width: int) -> tuple[Any, Any]:
        """`(source, state)` for a search that keeps `width` hypotheses of each sentence."""
        starts = [m.decoder.prepare(*m.annotate(source_text), width) for m in self.members]
        sources, states = zip(*starts, strict=True)
        return sources, states

    def predict(
        self, states: Any, last_words: Tensor, sources: Any, width: int
    ) -> tuple[Any, Tensor, Tensor]:
        """The next state, logits `(rows, vocabulary)`, attention `(sentences, width, source)`."""
        states, vectors, attention = self.step(states, last_words, sources, width)
        return states, *self.combine(vectors, attention)

    def step(self, states: Any, last_words: Tensor, sources: Any, width: int) -> tuple[Any, ...]:
        """Each member's next state, vectors and attention."""
        steps = [
            member.decoder.predict(state, member.embed_target(last_words), source, width)
            for member, state, source in zip(self.members, states, sources, strict=True)
        ]
        return tuple(zip(*steps, strict=True))

    def read(self, source_text: Tensor, state_below: Tensor, width: int) -> tuple[Tensor, Tensor]:
        """The logits and attention of `width` given targets for each source."""
        return self.combine(*self.read_vectors(source_text, state_below, width))

    def read_vectors(self, source_text: Tensor, state_below: Tensor, width: int) -> tuple[Any, ...]:
        """Each member's vectors and attention, for those targets."""
        readings = []
        for member in self.members:
            annotations, real = member.annotate(source_text)
            embedded = member.embed_target(state_below)
            readings.append(member.decoder.read(annotations, embedded, real, width, False))
        return tuple(zip(*readings, strict=True))

    def combine(self, vectors: Any, attention: Any) -> tuple[Tensor, Tensor]:
        logits = [member.logits(v) for member, v in zip(self.members, vectors, strict=True)]
        if self._mixture is None:
            return logits[0], attention[0]
        shares = zip(self._mixture.shares, attention, strict=True)
        return self._mixture(logits), ops.sum(ops.stack([s * a for s, a in shares]), axis=0)
