"""A new Transformer, with random weights."""

from dataclasses import asdict

import keras

from nmt_keras_ol.model.encoder_decoder import connect
from nmt_keras_ol.model.layers import Projection, TokenEmbedding
from nmt_keras_ol.model.text_layer import Text
from nmt_keras_ol.model.transformer.architecture import Architecture
from nmt_keras_ol.model.transformer.source_prefix import SourcePrefix
from nmt_keras_ol.model.transformer.stacks import TransformerDecoder, TransformerEncoder
from nmt_keras_ol.settings.network import NetworkSettings
from nmt_keras_ol.text.codec import Codec


def build_transformer(
    architecture: Architecture, codec: Codec, of_decoder: Architecture | None = None
) -> keras.Model:
    """`network_of(model)` has its parts. Each `kernel` is `(inputs, outputs)`.

    embed_source.table, embed_target.table
    embed_target.bias if the output is tied, or else output_layer.kernel and .bias
    encoder and decoder, each with
        relative_positions.biases, final_norm
        blocks[n].self_attention.query_key_value and .output_projection, .self_attention_norm
        blocks[n].cross_attention.query, .key_value and .output_projection, .cross_attention_norm
        blocks[n].feed_forward.expansion and .contraction, .feed_forward_norm

    `of_decoder` gives the decoder heads or a feed-forward size of its own.
    """
    text = Text.holding(codec)
    output = None
    if not architecture.tie_output:
        size = len(codec.target_tokenizer)
        output = Projection(size, use_bias=architecture.output_bias, name="logits")
    encoder = TransformerEncoder(asdict(architecture), name="encoder")
    decoder = TransformerDecoder(asdict(of_decoder or architecture), name="decoder")
    ids = architecture.source_prefix
    prefix = SourcePrefix(ids, name="source_prefix") if ids else None
    return connect(text, _embeddings(architecture, codec), encoder, decoder, output, prefix)


def architecture_of(settings: NetworkSettings) -> Architecture:
    """It normalises before each sublayer, and so learns without a long warm-up."""
    size = settings.transformer_size
    return Architecture(
        model_size=size,
        feed_forward_size=settings.ff_size or 4 * size,
        heads=settings.n_heads,
        head_size=size // settings.n_heads,
        encoder_layers=settings.n_layers_encoder,
        decoder_layers=settings.n_layers_decoder,
        norm_first=True,
        attention_activation=settings.multihead_attention_activation,
        tie_embeddings=settings.tie_embeddings,
        scale_source_embeddings=settings.scale_source_word_embeddings,
        scale_target_embeddings=settings.scale_target_word_embeddings,
        tie_output=settings.tie_output_layer,
        dropout=settings.dropout_p,
        attention_dropout=settings.attention_dropout_p,
    )


def _embeddings(architecture: Architecture, codec: Codec) -> tuple[TokenEmbedding, TokenEmbedding]:
    target = TokenEmbedding(
        len(codec.target_tokenizer),
        architecture.model_size,
        scaled=architecture.scale_target_embeddings,
        reversible=architecture.tie_output,
        use_bias=architecture.output_bias,
        name="embedding" if architecture.tie_embeddings else "target_embedding",
    )
    if architecture.tie_embeddings:
        return target, target
    source = TokenEmbedding(
        len(codec.source_tokenizer),
        architecture.model_size,
        scaled=architecture.scale_source_embeddings,
        name="source_embedding",
    )
    return source, target
