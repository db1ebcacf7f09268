"""The keys that say how a new model reads text. A saved model brings its own."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from nmt_keras_ol.settings.group import Count, Group, Location, Whole, any_case

Tokenization = Literal["sentencepiece", "moses", "none", "characters"]
_NMT_KERAS_SPELLINGS = {
    "tokenize_moses": "moses",
    "tokenize_none": "none",
    "tokenize_none_char": "characters",
}
_DEFAULT_SUBWORDS, _FEWEST_SUBWORDS = 4000, 280
VocabularySize = Annotated[Whole, Field(le=1_000_000)]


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
