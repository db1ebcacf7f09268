"""The keys that shape a new model. A saved model brings its own."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from nmt_keras_ol.settings.group import Count, Fraction, Group, any_case

DecoderType = Literal["LSTM", "ConditionalLSTM"]
Size = Annotated[int, Field(gt=0, le=8192, strict=True)]
VocabularySize = Annotated[int, Field(ge=280, le=1_000_000, strict=True)]


class NetworkSettings(Group):
    """Network (new models only)"""

    input_vocabulary_size: VocabularySize = 4000
    """The most source subwords, of which 260 are bytes and special tokens."""
    output_vocabulary_size: VocabularySize = 4000
    """The most target subwords. With TIE_EMBEDDINGS, the size of the joint vocabulary."""
    max_input_text_len: Count = 100
    """The most subwords in a source. Longer ones are not learned from, and are cut to translate."""
    max_output_text_len: Count = 120
    """The most subwords in a target that is learned from."""
    source_text_embedding_size: Size = 256
    """Width of the source embeddings."""
    target_text_embedding_size: Size = 256
    """Width of the target embeddings."""
    encoder_hidden_size: Size = 256
    """Width of each direction of the encoder."""
    decoder_hidden_size: Size = 256
    """Width of the decoder."""
    attention_size: Size | None = None
    """Width of the attention. None: DECODER_HIDDEN_SIZE."""
    skip_vectors_hidden_size: Size | None = None
    """Width of the readout. None: TARGET_TEXT_EMBEDDING_SIZE."""
    deep_output_layers: list[tuple[Literal["linear", "tanh", "relu"], Size]] | None = None
    """(activation, width) of the layers before the output. None: one linear, as the embeddings."""
    decoder_rnn_type: Annotated[DecoderType, any_case(DecoderType)] = "LSTM"
    """LSTM, as in the thesis, or ConditionalLSTM, which reads the last word before it attends."""
    tie_embeddings: bool = False
    """One vocabulary and one matrix for both embeddings and the output layer."""
    use_batch_normalization: bool = True
    """Layer normalisation between layers (the name is NMT-Keras's)."""
    use_noise: bool = True
    """Gaussian noise on activations, in offline training."""
    noise_amount: Fraction = 0.01
    """Its standard deviation."""
    dropout_p: Fraction = 0.0
    """Dropout between layers, in offline training."""

    @property
    def readout_size(self) -> int:
        return self.skip_vectors_hidden_size or self.target_text_embedding_size

    @property
    def deep_output(self) -> list[tuple[str, int]]:
        if self.deep_output_layers is None:
            return [("linear", self.target_text_embedding_size)]
        return list(self.deep_output_layers)

    @model_validator(mode="after")
    def _tied_sizes_agree(self) -> Self:
        last = self.deep_output[-1][1] if self.deep_output else self.readout_size
        sizes = (self.source_text_embedding_size, self.target_text_embedding_size, last)
        if self.tie_embeddings and len(set(sizes)) > 1:
            raise ValueError(
                "TIE_EMBEDDINGS needs SOURCE_TEXT_EMBEDDING_SIZE, TARGET_TEXT_EMBEDDING_SIZE and "
                f"the last of DEEP_OUTPUT_LAYERS to be equal, but they are {sizes}"
            )
        return self
