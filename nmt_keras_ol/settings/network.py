"""The keys that shape a new model and its vocabularies. A saved model brings its own."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from nmt_keras_ol.settings.group import Count, Fraction, Group, Location, Whole, any_case

ModelType = Literal["AttentionRNNEncoderDecoder", "Transformer"]
_MODEL_SYNONYMS = {"groundhogmodel": "AttentionRNNEncoderDecoder"}
TRANSFORMER_KEYS = ("MODEL_SIZE", "FF_SIZE", "N_HEADS", "MULTIHEAD_ATTENTION_ACTIVATION")
EncoderType = Literal["LSTM", "GRU"]
DecoderType = Literal["LSTM", "GRU", "ConditionalLSTM", "ConditionalGRU"]
AttentionMode = Literal["add", "dot", "scaled-dot"]
_ATTENTION_SYNONYMS = {"bahdanau": "add", "luong": "dot", "scaled_dot": "scaled-dot"}
Activation = Literal["linear", "tanh", "relu", "sigmoid", "elu", "selu"]
Initializer = Literal[
    "glorot_uniform", "glorot_normal", "he_uniform", "he_normal", "lecun_uniform", "lecun_normal",
    "orthogonal", "random_uniform", "random_normal", "truncated_normal",
]  # fmt: skip
Size = Annotated[int, Field(gt=0, le=8192, strict=True)]
Depth = Annotated[int, Field(gt=0, le=16, strict=True)]
Tokenization = Literal["sentencepiece", "moses", "none", "characters"]
_NMT_KERAS_SPELLINGS = {
    "tokenize_moses": "moses",
    "tokenize_none": "none",
    "tokenize_none_char": "characters",
}
_DEFAULT_SUBWORDS, _FEWEST_SUBWORDS = 4000, 280
VocabularySize = Annotated[Whole, Field(le=1_000_000)]


def names_a_transformer(keys: Mapping[str, Any]) -> bool:
    return str(keys.get("MODEL_TYPE", keys.get("model_type"))).lower() == "transformer"


class NetworkSettings(Group):
    """Network (new models only)"""

    model_type: Annotated[ModelType, any_case(ModelType, _MODEL_SYNONYMS)] = (
        "AttentionRNNEncoderDecoder"
    )
    """AttentionRNNEncoderDecoder, the recurrent model of the thesis, or Transformer."""
    model_size: Size | None = None
    """Width of a Transformer and of its embeddings. None: TARGET_TEXT_EMBEDDING_SIZE."""
    ff_size: Annotated[int, Field(gt=0, le=32768, strict=True)] | None = None
    """Width of its feed-forward layers. None: four times MODEL_SIZE."""
    n_heads: Size = 8
    """Its attention heads. They must divide MODEL_SIZE."""
    multihead_attention_activation: Activation = "linear"
    """The activation on its queries, keys and values."""
    source_text_embedding_size: Size = 256
    """Width of the source embeddings."""
    target_text_embedding_size: Size = 256
    """Width of the target embeddings."""
    scale_source_word_embeddings: bool = False
    """Multiply the source embeddings by the root of their width. True for a Transformer."""
    scale_target_word_embeddings: bool = False
    """The same for the target, or for tied embeddings."""
    tie_embeddings: bool = False
    """One vocabulary and one embedding matrix for both languages."""
    tie_output_layer: bool = False
    """The target embeddings also serve as the output layer."""
    encoder_rnn_type: Annotated[EncoderType, any_case(EncoderType)] = "LSTM"
    """LSTM or GRU."""
    encoder_hidden_size: Size = 256
    """Width of each direction of the encoder."""
    n_layers_encoder: Depth = 1
    """Layers of the encoder, with residual connections."""
    bidirectional_encoder: bool = True
    """The first of them reads in both directions."""
    bidirectional_deep_encoder: bool = True
    """So do the others."""
    bidirectional_merge_mode: Literal["concat", "sum", "mul", "ave"] = "concat"
    """How two directions are joined: concat, sum, mul or ave."""
    decoder_rnn_type: Annotated[DecoderType, any_case(DecoderType)] = "LSTM"
    """LSTM (the thesis's), GRU, ConditionalLSTM or ConditionalGRU."""
    decoder_hidden_size: Size = 256
    """Width of the decoder."""
    n_layers_decoder: Depth = 1
    """Layers of the decoder, with residual connections."""
    gru_reset_after: bool = True
    """A GRU applies its reset gate after the recurrent product."""
    attention_mode: Annotated[AttentionMode, any_case(AttentionMode, _ATTENTION_SYNONYMS)] = "add"
    """add, dot or scaled-dot."""
    attention_size: Annotated[int, Field(ge=0, le=8192, strict=True)] = 0
    """Width of the attention. 0: DECODER_HIDDEN_SIZE."""
    skip_vectors_hidden_size: Size | None = None
    """Width of the readout. None: TARGET_TEXT_EMBEDDING_SIZE."""
    deep_output_layers: list[tuple[Activation, Size]] | None = None
    """(activation, width) of the layers before the output. None: one linear, as the embeddings."""
    use_batch_normalization: bool = True
    """Normalise between layers, as BATCH_NORMALIZATION_MODE says."""
    batch_normalization_mode: Literal[0, 1] = 1
    """1 is layer normalisation, and 0 is batch normalisation."""
    use_noise: bool = True
    """Gaussian noise on activations, in offline training."""
    noise_amount: Fraction = 0.01
    """Its standard deviation."""
    dropout_p: Fraction = 0.0
    """Dropout between layers, in offline training."""
    recurrent_input_dropout_p: Fraction = 0.0
    """Dropout on the input of each recurrent layer."""
    recurrent_dropout_p: Fraction = 0.0
    """Dropout on the decoder's state, with one mask for a whole sentence."""
    attention_dropout_p: Fraction = 0.0
    """Dropout on the attention's query, likewise, or on a Transformer's attention weights."""
    init_function: Initializer | None = None
    """A Keras initialiser for matrices. None: glorot_uniform, and normal for embeddings."""
    inner_init: Initializer | None = None
    """The same for recurrent matrices. None: orthogonal."""
    init_att: Initializer | None = None
    """The same for the attention's matrices. None: glorot_uniform."""

    @property
    def is_transformer(self) -> bool:
        return self.model_type == "Transformer"

    @property
    def transformer_size(self) -> int:
        return self.model_size or self.target_text_embedding_size

    @property
    def embedding_sizes(self) -> tuple[int, int]:
        if self.is_transformer:
            return self.transformer_size, self.transformer_size
        return self.source_text_embedding_size, self.target_text_embedding_size

    @property
    def readout_size(self) -> int:
        return self.skip_vectors_hidden_size or self.target_text_embedding_size

    @property
    def deep_output(self) -> list[tuple[str, int]]:
        if self.deep_output_layers is None:
            return [("linear", self.target_text_embedding_size)]
        return list(self.deep_output_layers)

    @model_serializer(mode="wrap")
    def _without_keys_of_another_model(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """The stored runs of recurrent models are named by a fingerprint of the other keys."""
        left_out = () if self.is_transformer else ("MODEL_TYPE", *TRANSFORMER_KEYS)
        return {key: value for key, value in dump(self).items() if key.upper() not in left_out}

    @model_validator(mode="before")
    @classmethod
    def _a_transformer_scales_its_embeddings(cls, keys: Mapping[str, Any]) -> Mapping[str, Any]:
        """Unscaled, they would be drowned by the sinusoids."""
        if not names_a_transformer(keys):
            return keys
        scales = ("SCALE_SOURCE_WORD_EMBEDDINGS", "SCALE_TARGET_WORD_EMBEDDINGS")
        return {key: True for key in scales if key.lower() not in keys} | dict(keys)

    @model_validator(mode="after")
    def _heads_divide_the_size(self) -> Self:
        if self.is_transformer and self.transformer_size % self.n_heads:
            raise ValueError(
                f"N_HEADS={self.n_heads} must divide MODEL_SIZE, which is {self.transformer_size}"
            )
        return self

    @model_validator(mode="after")
    def _tied_sizes_agree(self) -> Self:
        if self.is_transformer:
            return self
        size = self.target_text_embedding_size
        if self.tie_embeddings and self.source_text_embedding_size != size:
            raise ValueError(
                f"TIE_EMBEDDINGS needs SOURCE_TEXT_EMBEDDING_SIZE to be {size}, as the target's is"
            )
        last = self.deep_output[-1][1] if self.deep_output else self.readout_size
        if self.tie_output_layer and last != size:
            raise ValueError(
                f"TIE_OUTPUT_LAYER needs the last of DEEP_OUTPUT_LAYERS to be {size} wide, as "
                "the target embeddings are"
            )
        return self


class VocabularySettings(Group):
    """Vocabularies (new models only)"""

    tokenization_method: Annotated[Tokenization, any_case(Tokenization, _NMT_KERAS_SPELLINGS)] = (
        "sentencepiece"
    )
    """sentencepiece (subwords), moses (words), none (text already tokenised) or characters."""
    input_vocabulary_size: VocabularySize = 0
    """The most source tokens. 0: every word or character, or 4,000 subwords."""
    output_vocabulary_size: VocabularySize = 0
    """The most target tokens. With TIE_EMBEDDINGS, the size of the joint vocabulary."""
    min_occurrences_input_vocab: Whole = 0
    """A source word or character that is seen fewer times is unknown."""
    min_occurrences_output_vocab: Whole = 0
    """The same for the target, or for the joint vocabulary."""
    max_input_text_len: Count = 100
    """The most tokens in a source. Longer ones are not learned from, and are cut to translate."""
    max_output_text_len: Count = 120
    """The most tokens in a target that is learned from."""
    src_pretrained_vectors: Location | None = None
    """Vectors for source words: GloVe or word2vec text, or NMT-Keras's .npy."""
    src_pretrained_vectors_trainable: bool = True
    """False freezes the source embeddings, also in online learning, if vectors are given."""
    trg_pretrained_vectors: Location | None = None
    """Vectors for target words."""
    trg_pretrained_vectors_trainable: bool = True
    """False freezes the target embeddings likewise."""

    @property
    def sizes(self) -> tuple[int, int]:
        """Of the source and the target vocabulary. 0 is no limit."""
        unset = _DEFAULT_SUBWORDS if self.tokenization_method == "sentencepiece" else 0
        return self.input_vocabulary_size or unset, self.output_vocabulary_size or unset

    @model_validator(mode="after")
    def _subwords_have_room_for_the_bytes(self) -> Self:
        if self.tokenization_method == "sentencepiece" and min(self.sizes) < _FEWEST_SUBWORDS:
            raise ValueError(
                f"INPUT_VOCABULARY_SIZE and OUTPUT_VOCABULARY_SIZE must be at least "
                f"{_FEWEST_SUBWORDS} for subwords, since 260 are bytes and special tokens"
            )
        return self
