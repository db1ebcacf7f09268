"""The frame that our models share: embeddings, an encoder, a decoder and an output layer."""

import keras
from keras import ops

from nmt_keras_ol.model.layers import TokenEmbedding
from nmt_keras_ol.model.network import Network
from nmt_keras_ol.model.products import Tensor
from nmt_keras_ol.model.text_layer import Text


def connect(
    text: Text,
    embeddings: tuple[TokenEmbedding, TokenEmbedding],
    encoder: keras.layers.Layer,
    decoder: keras.layers.Layer,
    output: keras.layers.Layer | None,
    prefix: keras.layers.Layer | None = None,
) -> keras.Model:
    """`[source_text, state_below] -> logits`. With no `output`, the target embedding serves."""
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
