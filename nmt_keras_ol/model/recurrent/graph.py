"""A new recurrent model, with random weights."""

import keras

from nmt_keras_ol.model.encoder_decoder import connect
from nmt_keras_ol.model.layers import Projection, TokenEmbedding
from nmt_keras_ol.model.recurrent.decoder import Decoder
from nmt_keras_ol.model.recurrent.encoder import Encoder
from nmt_keras_ol.model.text_layer import Text
from nmt_keras_ol.settings.network import NetworkSettings
from nmt_keras_ol.text.codec import Codec


def build_recurrent(settings: NetworkSettings, codec: Codec) -> keras.Model:
    output = None
    if not settings.tie_output_layer:
        output = Projection(len(codec.target_tokenizer), name="logits")
    embeddings = _embeddings(settings, codec)
    model = connect(Text.holding(codec), embeddings, _encoder(settings), _decoder(settings), output)
    _initialize(model, settings)
    return model


def _embeddings(settings: NetworkSettings, codec: Codec) -> tuple[TokenEmbedding, TokenEmbedding]:
    target = TokenEmbedding(
        len(codec.target_tokenizer),
        settings.target_text_embedding_size,
        scaled=settings.scale_target_word_embeddings,
        reversible=settings.tie_output_layer,
        name="embedding" if settings.tie_embeddings else "target_embedding",
    )
    if settings.tie_embeddings:
        return target, target
    source = TokenEmbedding(
        len(codec.source_tokenizer),
        settings.source_text_embedding_size,
        scaled=settings.scale_source_word_embeddings,
        name="source_embedding",
    )
    return source, target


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
