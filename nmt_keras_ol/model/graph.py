"""The functional graph, `[source_text, state_below] -> logits`, and access to its parts."""

import keras
import numpy as np

from nmt_keras_ol.model.decoder import Decoder
from nmt_keras_ol.model.encoder import Encoder
from nmt_keras_ol.model.layers import Projection, TokenEmbedding
from nmt_keras_ol.model.products import Tensor
from nmt_keras_ol.model.text_layer import Text
from nmt_keras_ol.settings.network import NetworkSettings
from nmt_keras_ol.text.codec import Codec


def build_model(settings: NetworkSettings, codec: Codec) -> keras.Model:
    """A new network with random weights."""
    regularizer = {
        "noise": settings.noise_amount if settings.use_noise else 0.0,
        "normalize": settings.use_batch_normalization,
        "dropout": settings.dropout_p,
    }
    source_sizes = (len(codec.source_tokenizer), settings.source_text_embedding_size)
    target_sizes = (len(codec.target_tokenizer), settings.target_text_embedding_size)
    if settings.tie_embeddings:
        embed_source = embed_target = TokenEmbedding(*target_sizes, tied=True, name="embedding")
    else:
        embed_source = TokenEmbedding(*source_sizes, name="source_embedding")
        embed_target = TokenEmbedding(*target_sizes, name="target_embedding")
    encoder = Encoder(settings.encoder_hidden_size, regularizer, name="encoder")
    decoder = Decoder(
        units=settings.decoder_hidden_size,
        attention_units=settings.attention_size or settings.decoder_hidden_size,
        readout_units=settings.readout_size,
        deep_output=settings.deep_output,
        conditional=settings.decoder_rnn_type == "ConditionalLSTM",
        regularizer=regularizer,
        name="decoder",
    )

    source_text = keras.Input((None,), dtype="int32", name="source_text")
    state_below = keras.Input((None,), dtype="int32", name="state_below")
    real = Text.holding(codec)(source_text)
    annotations = encoder(embed_source(source_text), real)
    vectors = decoder(annotations, embed_target(state_below), real)
    if settings.tie_embeddings:
        logits = embed_target(vectors, reverse=True)
    else:
        logits = Projection(len(codec.target_tokenizer), name="logits")(vectors)
    return keras.Model([source_text, state_below], logits, name="translator")


def seed_noise(model: keras.Model, seed: int) -> None:
    """Restart the generators of dropout and noise, which a checkpoint does not store."""
    weights = set(map(id, model.weights))
    generators = [variable for variable in model.variables if id(variable) not in weights]
    for generator, start in zip(
        generators, np.random.default_rng(seed).integers(2**31, size=len(generators)), strict=True
    ):
        generator.assign([start, 0])


class Network:
    """A model's layers by role, for code that runs them piece by piece. It copies no weight."""

    def __init__(self, model: keras.Model) -> None:
        layers = {layer.name: layer for layer in model.layers}
        self.text: Text = layers["text"]
        self.encoder: Encoder = layers["encoder"]
        self.decoder: Decoder = layers["decoder"]
        self.embed_source = layers.get("embedding") or layers["source_embedding"]
        self.embed_target = layers.get("embedding") or layers["target_embedding"]
        self._output = layers.get("logits")

    def annotate(self, source_text: Tensor) -> tuple[Tensor, Tensor]:
        """The annotations, and which of them belong to real tokens."""
        real = self.text(source_text)
        return self.encoder(self.embed_source(source_text), real), real

    def logits(self, vectors: Tensor) -> Tensor:
        if self._output is None:
            return self.embed_target(vectors, reverse=True)
        return self._output(vectors)
