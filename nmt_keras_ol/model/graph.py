"""The functional graph of a new model: `[source_text, state_below] -> logits`."""

from dataclasses import asdict

import keras
import numpy as np

from nmt_keras_ol.model.layers import Projection, TokenEmbedding
from nmt_keras_ol.model.network import connect
from nmt_keras_ol.model.recurrent.decoder import Decoder
from nmt_keras_ol.model.recurrent.encoder import Encoder
from nmt_keras_ol.model.text_layer import Text
from nmt_keras_ol.model.transformer.architecture import Architecture
from nmt_keras_ol.model.transformer.stacks import (
    SourcePrefix,
    TransformerDecoder,
    TransformerEncoder,
)
from nmt_keras_ol.settings.network import NetworkSettings
from nmt_keras_ol.text.codec import Codec


def build_model(settings: NetworkSettings, codec: Codec) -> keras.Model:
    """A new network with random weights."""
    if not settings.is_transformer:
        return build_recurrent(settings, codec)
    model = build_transformer(architecture_of(settings), codec)
    if name := settings.init_function:
        for matrix in (weight for weight in model.weights if weight.ndim == 2):
            matrix.assign(keras.initializers.get(name)(matrix.shape, matrix.dtype))
    return model


def seed_noise(model: keras.Model, seed: int) -> None:
    """Restart the generators of dropout and noise, which a checkpoint does not store."""
    weights, random = set(map(id, model.weights)), np.random.default_rng(seed)
    for variable in model.variables:
        if id(variable) not in weights:
            variable.assign([random.integers(2**31), 0])


def build_recurrent(settings: NetworkSettings, codec: Codec) -> keras.Model:
    output = None
    if not settings.tie_output_layer:
        output = Projection(len(codec.target_tokenizer), name="logits")
    scaled = settings.scale_source_word_embeddings, settings.scale_target_word_embeddings
    ties = settings.tie_embeddings, settings.tie_output_layer
    embeddings = _embeddings(codec, settings.embedding_sizes, scaled, *ties)
    model = connect(Text.holding(codec), embeddings, _encoder(settings), _decoder(settings), output)
    _initialize(model, settings)
    return model


def _embeddings(
    codec: Codec,
    sizes: tuple[int, int],
    scaled: tuple[bool, bool],
    tied: bool,
    reversible: bool,
    use_bias: bool = True,
) -> tuple[TokenEmbedding, TokenEmbedding]:
    """Those of the source and the target. If they are `tied`, the target's serves for both."""
    name = "embedding" if tied else "target_embedding"
    rows = len(codec.source_tokenizer), len(codec.target_tokenizer)
    target = TokenEmbedding(rows[1], sizes[1], scaled[1], reversible, use_bias, name=name)
    if tied:
        return target, target
    return TokenEmbedding(rows[0], sizes[0], scaled[0], name="source_embedding"), target


def _encoder(settings: NetworkSettings) -> Encoder:
    upper_levels = [settings.bidirectional_deep_encoder] * (settings.n_layers_encoder - 1)
    return Encoder(
        cell_type=_cell_type(settings.encoder_rnn_type, settings),
        units=settings.encoder_hidden_size,
        bidirectional=[settings.bidirectional_encoder, *upper_levels],
        merge=settings.bidirectional_merge_mode,
        regularizer=_regularizer(settings),
        input_dropout=settings.recurrent_input_dropout_p,
        name="encoder",
    )


def _decoder(settings: NetworkSettings) -> Decoder:
    return Decoder(
        cell_type=_cell_type(settings.decoder_rnn_type.removeprefix("Conditional"), settings),
        units=settings.decoder_hidden_size,
        depth=settings.n_layers_decoder,
        conditional=settings.decoder_rnn_type.startswith("Conditional"),
        attention={
            "mode": settings.attention_mode,
            "units": settings.attention_size or settings.decoder_hidden_size,
        },
        readout={"units": settings.readout_size, "deep_output": settings.deep_output},
        regularizer=_regularizer(settings),
        dropout={
            "input": settings.recurrent_input_dropout_p,
            "recurrent": settings.recurrent_dropout_p,
            "query": settings.attention_dropout_p,
        },
        name="decoder",
    )


def _cell_type(name: str, settings: NetworkSettings) -> str:
    return "ResetFirstGRU" if name == "GRU" and not settings.gru_reset_after else name


def _regularizer(settings: NetworkSettings) -> dict[str, object]:
    kind = "layer" if settings.batch_normalization_mode == 1 else "batch"
    return {
        "noise": settings.noise_amount if settings.use_noise else 0.0,
        "normalization": kind if settings.use_batch_normalization else None,
        "dropout": settings.dropout_p,
    }


def _initialize(model: keras.Model, settings: NetworkSettings) -> None:
    """Redraw the matrices whose initialiser the settings name."""
    attention = set(map(id, model.get_layer("decoder").attention.weights))
    for weight in model.weights:
        if weight.name.endswith("recurrent_kernel"):
            name = settings.inner_init
        else:
            name = settings.init_att if id(weight) in attention else settings.init_function
        if name and weight.ndim == 2:
            weight.assign(keras.initializers.get(name)(weight.shape, weight.dtype))


def build_transformer(
    architecture: Architecture, codec: Codec, of_decoder: Architecture | None = None
) -> keras.Model:
    """A new Transformer. `network_of(model)` has its parts; each `kernel` is `(inputs, outputs)`.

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
    sizes = architecture.model_size, architecture.model_size
    scaled = architecture.scale_source_embeddings, architecture.scale_target_embeddings
    ties = architecture.tie_embeddings, architecture.tie_output
    embeddings = _embeddings(codec, sizes, scaled, *ties, architecture.output_bias)
    return connect(text, embeddings, encoder, decoder, output, prefix)


def architecture_of(settings: NetworkSettings) -> Architecture:
    """A new Transformer's shape. It normalises before each sublayer, so needs no long warm-up."""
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
