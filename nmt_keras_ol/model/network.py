"""All that search, scoring, training and online learning know of a model: ids in, logits out.

In every model, the ids 0 to 3 mean what `text.tokenizers.tokenizer` says, and padding is on the
right.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple, Protocol, runtime_checkable

import keras
from keras import ops

from nmt_keras_ol.model.layers import TokenEmbedding
from nmt_keras_ol.model.products import Tensor
from nmt_keras_ol.model.text_layer import Text
from nmt_keras_ol.text.codec import Codec


class Output(NamedTuple):
    """Predictions, whose first axes are `(rows,)` from `step`, `(rows, target)` from `read`."""

    logits: Tensor  # (..., vocabulary)
    vectors: Tensor  # (..., vector_size): the decoder's output, by which the memory compares
    attention: Tensor  # (..., source): sums to 1, and is 0 at the padding


class BySentence(NamedTuple):
    """A part of a cache that a sentence's hypotheses share. Its first axis is the sentence."""

    tensors: Any


def reordered(
    cache: Any, by_row: Callable[[Tensor], Tensor], by_sentence: Callable[[Tensor], Tensor]
) -> Any:
    """The cache, with one of the functions applied to each tensor, as its first axis asks."""

    def visit(part: Any) -> Any:
        if isinstance(part, BySentence):
            return keras.tree.map_structure(by_sentence, part)
        return None if keras.tree.is_nested(part) else by_row(part)

    return keras.tree.traverse(visit, cache)


class Network(ABC):
    """A view of a Keras model. No weight is copied.

    Each source sentence has `width` adjacent rows, one for each of its hypotheses or targets.

    Args:
        text: The layer that holds the tokenizers.
        vector_size: The width of `Output.vectors`.
    """

    own_backend: Any = None  # If it runs outside Keras, the `Backend` for the search round it
    # Whoever changes the weights may promise a new label each time, and what was computed from
    # them is then kept. With None, they may change at any time.
    weights_label: Hashable = None
    variables: Sequence[keras.Variable] = ()  # All of the model's, from `network_of`
    # What training and the fast updates may treat apart. A network need not name any.
    embeddings: Sequence[TokenEmbedding] = ()  # The source's and the target's, which may be one.
    encoder_weights: Sequence[keras.Variable] = ()
    decoder_weights: Sequence[keras.Variable] = ()
    recurrent_weights: Sequence[keras.Variable] = ()

    def __init__(self, text: Text, vector_size: int) -> None:
        self.text = text
        self.codec: Codec = text.codec
        self.vector_size = vector_size

    @property
    def is_recurrent(self) -> bool:
        return bool(self.recurrent_weights)

    @abstractmethod
    def start(self, source_ids: Tensor, width: int, capacity: int | None) -> tuple[Any, Any]:
        """`(source, cache)` for a search.

        Both are nests of tensors, from which search gathers along the first axis. That of `source`
        is the sentence, and that of `cache` the row, except in `BySentence`. With a `capacity`, the
        most steps that will be made, no shape changes. With None, an empty axis may grow.
        """

    @abstractmethod
    def step(
        self, source: Any, cache: Any, last_ids: Tensor, time: Tensor, width: int
    ) -> tuple[Output, Any]:
        """What follows `last_ids` `(rows,)`, and the next cache. At `time` 0 they are BOS."""

    @abstractmethod
    def read(
        self, source_ids: Tensor, state_below: Tensor, width: int = 1, training: bool = False
    ) -> Output:
        """All the steps of `state_below` `(rows, target)`. `training` turns on dropout."""

    def read_states(self, source_ids: Tensor, state_below: Tensor) -> Output:
        """`read`, for a caller that has no use for the logits."""
        return self.read(source_ids, state_below)

    def foreseeing(self, ids: Sequence[int]) -> AbstractContextManager[None]:
        """Within this, one sentence is searched, and all its live hypotheses begin with `ids`."""
        return nullcontext()

    def map(self, work: Callable[[Any], Any], batches: Sequence[Any]) -> list[Any]:
        """`work`, which runs this network, for each batch. It may be given to several threads."""
        return [work(batch) for batch in batches]


class Steered:
    """A network for search alone, whose `start` and `step` change the logits of another."""

    def __init__(self, network: Any) -> None:
        self._network = network
        self.codec = network.codec
        self.is_recurrent = network.is_recurrent
        self.own_backend = network.own_backend
        self.variables = network.variables


@runtime_checkable
class NetworkLayer(Protocol):
    """One layer of each model knows how to run that model piece by piece."""

    def network_in(self, model: keras.Model) -> Network: ...


def network_of(model: keras.Model) -> Network:
    for layer in model.layers:
        if isinstance(layer, NetworkLayer):
            network = layer.network_in(model)
            network.variables = model.variables
            return network
    raise ValueError(f"The model {model.name!r} is not a translator of nmt-keras-ol")


def connect(
    text: Text,
    embeddings: tuple[TokenEmbedding, TokenEmbedding],
    encoder: keras.layers.Layer,
    decoder: keras.layers.Layer,
    output: keras.layers.Layer | None,
    prefix: keras.layers.Layer | None = None,
) -> keras.Model:
    """The frame that our models share: `[source_text, state_below] -> logits`.

    With no `output`, the target embedding serves.
    """
    embed_source, embed_target = embeddings
    source_text = keras.Input((None,), dtype="int32", name="source_text")
    state_below = keras.Input((None,), dtype="int32", name="state_below")
    source_ids = source_text if prefix is None else prefix(source_text)
    real = text(source_ids)
    annotations = encoder(embed_source(source_ids), real)
    vectors = decoder(annotations, embed_target(state_below), real)
    logits = embed_target(vectors, reverse=True) if output is None else output(vectors)
    return keras.Model([source_text, state_below], logits, name="translator")


class EncoderDecoder(Network):
    """The layers of a graph from `connect`, found by the names that checkpoints keep."""

    def __init__(self, model: keras.Model) -> None:
        layers = {layer.name: layer for layer in model.layers}
        self.encoder = layers["encoder"]
        self.decoder = layers["decoder"]
        self.embed_source = layers.get("embedding") or layers["source_embedding"]
        self.embed_target = layers.get("embedding") or layers["target_embedding"]
        self.output_layer = layers.get("logits")
        self._prefix = layers.get("source_prefix")
        super().__init__(layers["text"], self.decoder.output.shape[-1])
        self.embeddings = self.embed_source, self.embed_target
        self.encoder_weights = self.encoder.weights
        self.decoder_weights = self.decoder.weights

    def annotate(self, source_ids: Tensor, training: bool = False) -> tuple[Tensor, Tensor]:
        """The encoder's output, and which of it belongs to real tokens."""
        if self._prefix is not None:
            source_ids = self._prefix(ops.convert_to_tensor(source_ids))
        real = self.text(source_ids)
        return self.encoder(self.embed_source(source_ids), real, training=training), real

    def logits(self, vectors: Tensor) -> Tensor:
        if self.output_layer is None:
            return self.embed_target(vectors, reverse=True)
        return self.output_layer(vectors)
