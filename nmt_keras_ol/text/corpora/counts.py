"""The size of a corpus, counted as the thesis does: in Moses tokens, keeping case."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from nmt_keras_ol.text.tokenizers.words import splitter


class Counts(NamedTuple):
    sentences: int
    running_words: int
    vocabulary: int


def count_corpus(pairs: Iterable[tuple[str, str]], languages: tuple[str, str]) -> list[Counts]:
    """For each language. A pair with a blank side is left out, as training leaves it out."""
    sentences, words = 0, [Counter[str]() for _ in languages]
    for pair in pairs:
        if all(text.strip() for text in pair):
            sentences += 1
            for counter, language, text in zip(words, languages, pair, strict=True):
                counter.update(splitter("moses", language).split(text))
    return [Counts(sentences, counter.total(), len(counter)) for counter in words]
