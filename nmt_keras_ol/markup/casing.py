"""Text in capitals, which is given to a model in its usual case and put back afterwards."""

import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nmt_keras_ol.text.dictionary import stop_words
from nmt_keras_ol.text.languages import base_language
from nmt_keras_ol.text.spans import Span
from nmt_keras_ol.text.tokenizers.tokenizer import UNK, Tokenizer

_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)*")
# B12, MAX_SIZE, SUM(, ISO.CEILING and U.S. are names or code, in whatever case their sentence is.
_CODE = re.compile(r"\b(?:\w+(?:\.\w+)+|\w*[\d_]\w*|\w+(?=\((?!S\))))")
_SENTENCE_START = re.compile(r"(?:^[\W\d]*|[.!?]\s\W*)$")
_UNIT = re.compile(r"(?<=\d)\s?([^\W\d_]{1,4})\b")
_UNKNOWN_COST = 100


class Recased(NamedTuple):
    """A text in its usual case, as long as the original, with the spans that were in capitals."""

    text: str
    capitals: Sequence[Span] = ()

    @property
    def is_all_capitals(self) -> bool:
        return list(self.capitals) == [(0, len(self.text))]


class Truecaser:
    """Gives words their usual case: the spelling of fewest tokens, as frequent ones have few."""

    def __init__(self, tokenizer: Tokenizer, language: str) -> None:
        self._tokenizer = tokenizer
        self._language = base_language(language)
        self._cost = functools.lru_cache(maxsize=8192)(self._count_tokens)

    def recase(self, text: str) -> Recased:
        units = {match.start(1) for match in _UNIT.finditer(text) if not match[1].isupper()}
        words = [word for word in _words(text) if word.start() not in units]
        if all(word[0] == word[0].upper() for word in words):
            usual = self._respelt(text, words) if self._is_prose(text, words) else text
            return Recased(usual, [(0, len(text))] if usual != text else [])
        # Headings Are Often Like This, and a model knows them. Sentences are not.
        if text.rstrip().endswith((".", "!", "?")) and all(word[0][0].isupper() for word in words):
            return Recased(self._respelt(text, [word for word in words[1:] if word[0].istitle()]))
        runs = list(_runs_of_capitals(text, words))
        runs = [run for run in runs if self._is_emphasis(text, run, is_alone=len(runs) == 1)]
        usual = self._respelt(text, [word for run in runs for word in run])
        return Recased(usual, [(run[0].start(), run[-1].end()) for run in runs])

    def lowered(self, text: str) -> str:
        """With each word that is in capitals as the model knows it."""
        return self._respelt(text, [word for word in _words(text) if word[0].isupper()])

    def _is_prose(self, text: str, words: Sequence[re.Match[str]]) -> bool:
        """As against an acronym, or a reference such as EU/1/07/412."""
        if len(words) == 1 and not self._tokens_saved(words):
            return False
        has_common_word = any(len(w[0]) > 3 and self._cost(self._usual(w[0])) == 1 for w in words)
        return has_common_word or 2 * sum(len(w[0]) for w in words) > len("".join(text.split()))

    def _is_emphasis(self, text: str, run: Sequence[re.Match[str]], is_alone: bool) -> bool:
        """As against acronyms and keywords, which the model should see as they are."""
        start, end = run[0].start(), run[-1].end()
        has_stop_word = any(w[0].lower() in stop_words(self._language) for w in run if w[0][1:])
        is_label = not text[:start].strip() and text[end : end + 1] in (":", "!")
        is_phrase = len(run) > 2 and "," not in text[start:end]
        could_be = is_label or is_phrase or (has_stop_word and (is_alone or len(run) > 1))
        return could_be and self._tokens_saved(run) > 1

    def _tokens_saved(self, words: Sequence[re.Match[str]]) -> int:
        return sum(self._cost(word[0]) - self._cost(self._usual(word[0])) for word in words)

    def _respelt(self, text: str, words: Sequence[re.Match[str]]) -> str:
        letters = list(text)
        for word in words:
            spelling = self._usual(word[0])
            if _SENTENCE_START.search(text, max(0, word.start() - 12), word.start()):
                spelling = spelling[0].upper() + spelling[1:]
            if len(spelling) == len(word[0]):  # İ, for one, grows in lower case.
                letters[word.start() : word.end()] = spelling
        return "".join(letters)

    def _usual(self, word: str) -> str:
        lower = word.lower()
        if self._language == "en" and re.fullmatch(r"I(?:['’].*)?", word):
            return word.capitalize()
        options = (lower, self._names.get(lower, lower), word.capitalize(), word)
        return min(options, key=self._cost)

    @functools.cached_property
    def _names(self) -> dict[str, str]:
        """Such as LibreOffice, which no rule would spell so."""
        spellings = reversed(self._tokenizer.spellings())
        return {word.lower(): word for word in spellings if word[1:] != word[1:].lower()}

    def _count_tokens(self, word: str) -> int:
        ids = self._tokenizer.encode(word)
        return len(ids) + _UNKNOWN_COST * ids.count(UNK)


def in_capitals(translation: str, spans: Sequence[Span], source: str) -> str:
    """`source` is as the model saw it. A unit that it has after a number, such as mg, stays."""
    units = {match[1] for match in _UNIT.finditer(source) if not match[1].isupper()}
    for start, end in sorted(spans, reverse=True):
        part, kept = translation[start:end], []
        for unit in _UNIT.finditer(part):
            kept += [unit.span(1)] if unit[1] in units else []
        edges = [0, *(edge for span in kept for edge in span), len(part)]
        pieces = (part[a:b] for a, b in itertools.pairwise(edges))
        part = "".join(piece if n % 2 else piece.upper() for n, piece in enumerate(pieces))
        translation = translation[:start] + part + translation[end:]
    return translation


def _words(text: str) -> list[re.Match[str]]:
    return list(_WORD.finditer(_CODE.sub(lambda code: "0" * len(code[0]), text)))


def _runs_of_capitals(text: str, words: Sequence[re.Match[str]]) -> Iterator[list[re.Match[str]]]:
    run: list[re.Match[str]] = []
    for word in words:
        if run and not (word[0].isupper() and len(text[run[-1].end() : word.start()]) <= 2):
            yield run
            run = []
        if word[0].isupper():
            run.append(word)
    if run:
        yield run
