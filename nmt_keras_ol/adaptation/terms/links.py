"""Which words of a translation stand for which words of its source."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from nmt_keras_ol.adaptation.terms.grammar import can_be_a_term, is_a_modifier, is_a_noun_form
from nmt_keras_ol.adaptation.terms.words import Word, is_function_word, key_of, words_of
from nmt_keras_ol.text.dictionary import COMPOUNDING, last_part, lemma, stop_words
from nmt_keras_ol.text.languages import Languages, base_languages
from nmt_keras_ol.text.spans import Span

_BALANCING_ROUNDS = 3
_LATER_TOKEN = 0.5  # Of the weight of the token before it
_SURE = 0.12  # A word that gives less of its attention than this to a phrase is not part of it.
_SHARED, _OWN = 0.1, 0.3  # For a neighbour that has no translation of its own
_LONG_WORD = 12  # Letters. It may be a compound whose parts the dictionary lacks.
_BESIDE = 0.6  # Of the surest word's share, for a word beside it.


@dataclass(frozen=True, eq=False)
class WordLinks:
    """A word alignment. `attention` is `(target words, source words)`, as `words_of` cuts them."""

    source: str
    target: str
    languages: Languages
    attention: NDArray[np.floating]

    @classmethod
    def of_tokens(
        cls,
        texts: tuple[str, str],
        languages: Languages,
        spans: tuple[Sequence[Span], Sequence[Span]],
        attention: NDArray[np.floating],
    ) -> "WordLinks":
        """`spans` say where the source's tokens and the target's stand in their texts."""
        columns, rows = (_overlaps(words_of(t), s) for t, s in zip(texts, spans, strict=True))
        by_token = attention[: rows.shape[1], : columns.shape[1]]
        pooled = _as_shares(_first_tokens_ahead(rows) @ by_token @ columns.T)
        for _ in range(_BALANCING_ROUNDS):  # Target words compete, as each source word needs few.
            pooled = _as_shares(pooled / (pooled.sum(axis=0) + 0.5))
        return cls(*texts, base_languages(languages), pooled)

    @cached_property
    def source_words(self) -> list[Word]:
        return words_of(self.source)

    @cached_property
    def target_words(self) -> list[Word]:
        return words_of(self.target)

    @cached_property
    def strengths(self) -> NDArray[np.floating]:
        """The attention between words that carry meaning. An article looks at its noun too."""
        rows = _meaning(self.target_words, self.languages[1], stop_word=0.5, function_word=0.05)
        for index in np.flatnonzero(rows < 1):  # The lists of stop words have a few nouns.
            text = self.target_text(range(index, index + 1))
            rows[index] = 1 if index and is_a_noun_form(text, self.languages[1]) else rows[index]
        columns = _meaning(self.source_words, self.languages[0], stop_word=1.0, function_word=0.3)
        weighted = self.attention * columns
        # A word that both texts have is its own translation.
        sources = np.array([word.key for word in self.source_words])
        for row, word in zip(weighted, self.target_words, strict=True):
            row[sources == word.key] *= 3
        return _as_shares(weighted) * rows[:, None]

    def strength(self, source: range, target: range) -> float:
        return float(self.strengths[target, :][:, source].sum(axis=1).max())

    def own_words(self, source: range) -> list[int]:
        """The target words that stand for these source words more than for any other."""
        shares = self.strengths[:, source].sum(axis=1)
        others = np.delete(self.strengths, source, axis=1).max(axis=1, initial=0)
        return np.flatnonzero((shares >= others) & (shares >= _SURE)).tolist()

    def translation_of(self, source: range, taken: Collection[int] = ()) -> range:
        """Its surest own word, with the own words next to that. Empty if it has none."""
        own = [index for index in self.own_words(source) if index not in taken]
        if not own:
            return range(0)
        shares = self.strengths[:, source].sum(axis=1)
        first = last = max(own, key=shares.__getitem__)
        strong = {index for index in own if shares[index] >= _BESIDE * shares[first]}
        for column in source:  # Each word of a phrase brings its own surest word.
            strong.update({int(self.strengths[:, column].argmax())}.intersection(own))
        strong -= self._needed_by_others(source)
        for index in sorted(strong):
            if index > last and self._only_function_words(range(last + 1, index), taken):
                last = index
        for index in sorted(strong, reverse=True):
            if index < first and self._only_function_words(range(index + 1, first), taken):
                first = index
        return range(first, last + 1)

    def nearest_word(self, source: range, taken: Collection[int] = ()) -> range:
        """For words with no translation: the last of the slight words that look at them most.

        A model that lacks a word often writes only a letter of it. Empty if there is none.
        """
        looking = [
            index
            for index, word in enumerate(self.target_words)
            if word.has_letters and index not in taken and self.attention[index].argmax() in source
        ]
        return range(looking[-1], looking[-1] + 1) if looking else range(0)

    def is_shared(self, source: range, target: range) -> bool:
        """Whether these target words stand for a word beside the source too, as a compound does."""
        language, text = self.languages[0], self.target_text(target)
        is_a_compound = last_part(text, self.languages[1]) != text and len(target) == 1
        if self.languages[1] in COMPOUNDING and not is_a_compound:
            is_plain = (
                len(target) == 1 and len(text) < _LONG_WORD and lemma(text, self.languages[1])
            )
            if is_plain:
                return False
        ends_the_word = self.target[self.span(target)[1] :][:1] != "-"
        if is_a_compound and ends_the_word and is_a_modifier(key_of(self.source), source, language):
            return True
        is_after_of = source.start > 1 and self.source_words[source.start - 1].key == "of"
        for index in source.start - 1 - (is_after_of and is_a_compound), source.stop:
            if 0 <= index < len(self.source_words):
                word, column = self.source_words[index], self.strengths[:, index]
                is_telling = word.has_letters and can_be_a_term(word.key, language)
                inside, outside = column[target].max(), np.delete(column, target).max(initial=0)
                if is_telling and (inside > outside or (inside >= _SHARED and outside < _OWN)):
                    return True
        return False

    def span(self, target: range) -> Span:
        return self.target_words[target[0]].start, self.target_words[target[-1]].end

    def source_text(self, run: range) -> str:
        return _text(self.source, self.source_words, run)

    def target_text(self, run: range) -> str:
        return _text(self.target, self.target_words, run)

    def _needed_by_others(self, source: range) -> set[int]:
        """Each other source word keeps its surest word, even if that looks more at this phrase."""
        return {
            int(column.argmax())
            for index, (word, column) in enumerate(
                zip(self.source_words, self.strengths.T, strict=True)
            )
            if index not in source
            and word.has_letters
            and not is_function_word(word.key, self.languages[0])
            and column.max() >= _SURE
        }

    def _only_function_words(self, run: range, taken: Collection[int]) -> bool:
        keys = [self.target_words[index].key for index in run]
        are_slight = all(key == "'" or is_function_word(key, self.languages[1]) for key in keys)
        return len(run) <= 3 and are_slight and not set(run) & set(taken)


def _first_tokens_ahead(rows: NDArray[np.floating]) -> NDArray[np.floating]:
    """While a model spells out a word that it does not know, its attention wanders on."""
    return rows * _LATER_TOKEN ** (np.cumsum(rows, axis=1) - rows)


def _as_shares(rows: NDArray[np.floating]) -> NDArray[np.floating]:
    return rows / np.maximum(rows.sum(axis=1, keepdims=True), 1e-30)


def _text(text: str, words: Sequence[Word], run: range) -> str:
    return text[words[run[0]].start : words[run[-1]].end] if run else ""


def _meaning(
    words: Sequence[Word], language: str, stop_word: float, function_word: float
) -> NDArray[np.floating]:
    def of(word: Word) -> float:
        if not word.has_letters:
            return function_word
        if is_function_word(word.key, language):  # Some of three letters are nouns, such as "nom".
            return max(function_word, 0.3) if len(word.key) == 3 else function_word
        return stop_word if word.key in stop_words(language) else 1.0

    return np.array([of(word) for word in words])


def _overlaps(words: Sequence[Word], tokens: Sequence[Span]) -> NDArray[np.floating]:
    """`(words, tokens)`: the share of each token that lies in each word."""
    starts, ends = np.array([word[1:] for word in words]).reshape(-1, 2).T[:, :, None]
    first, last = np.array(tokens).reshape(-1, 2).T
    shared = np.clip(np.minimum(ends, last) - np.maximum(starts, first), 0, None)
    return shared / np.maximum(shared.sum(axis=0), 1)
