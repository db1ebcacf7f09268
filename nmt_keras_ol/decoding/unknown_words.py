"""What a model writes in place of a word, or a character, outside its vocabulary."""

from collections.abc import Sequence

from nmt_keras_ol.settings.search import SearchSettings
from nmt_keras_ol.text.codec import Codec, clean
from nmt_keras_ol.text.tokenizers.carrying import carry_over
from nmt_keras_ol.text.tokenizers.pretrained import UNKNOWN
from nmt_keras_ol.text.tokenizers.tokenizer import PAD, UNK
from nmt_keras_ol.text.word_lists import read_dictionary


class Speller:
    """Turns the ids of a search into text, replacing unknown words as Jean et al. 2015 do."""

    def __init__(self, codec: Codec, settings: SearchSettings) -> None:
        self._codec = codec
        self._settings = settings
        self._dictionary = read_dictionary(settings.dictionary) if settings.dictionary else {}

    def spell(self, found: Sequence[int], source: str, typed: int = 0) -> str:
        """`found` is a row of `beam_search.Finished.ids`. `typed` characters were forced."""
        ids = [UNK if i < 0 else int(i) for i in found if i != PAD]
        if reading := self._codec.source_reading:
            text = self._codec.decode_target(ids, [UNKNOWN] * len(ids))
            return clean(carry_over(source, text, reading, typed))
        unknowns = []
        if self._settings.pos_unk and (attended := [-1 - i for i in found if i < 0]):
            source_tokens = self._codec.source_tokenizer.split(source) or [source]
            unknowns = [self._replacement(source_tokens[position]) for position in attended]
        return self._codec.decode_target(ids, unknowns)

    def _replacement(self, word: str) -> str:
        is_a_name = self._settings.heuristic == 2 and not word[0].islower()
        return word if is_a_name else self._dictionary.get(word, word)
