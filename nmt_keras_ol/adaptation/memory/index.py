"""Finding the few stored sentences that together cover a new one best."""

import bisect
import itertools
import math
import re
from array import array
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

# Scripts that put no space between words are taken a character at a time.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]|\w+|\S")
_STEM_LETTERS = 5
_NEWEST_POSTINGS = 256  # Of a common term's sentences. This bounds the time of a look-up.
_DECAY = 0.5


def terms(sentence: str) -> list[str]:
    """Its words, their beginnings and its word pairs, once each and in lower case."""
    words = _WORD.findall(sentence.lower())
    stems = (f"{word[:_STEM_LETTERS]}\t" for word in words if len(word) >= _STEM_LETTERS)
    pairs = map(" ".join, itertools.pairwise(["", *words]))
    return list(dict.fromkeys([*words, *stems, *pairs]))


class SentenceIndex:
    """An inverted index of sentences. The caller numbers them, a newer one higher."""

    def __init__(self) -> None:
        self._postings: defaultdict[str, array[int]] = defaultdict(lambda: array("i"))
        self._sizes = array("i")
        self._live = 0

    def add(self, number: int, sentence: str) -> None:
        found = terms(sentence)
        self._sizes.extend([0] * (number + 1 - len(self._sizes)))
        self._sizes[number] = len(found)
        self._live += 1
        for term in found:
            bisect.insort(self._postings[term], number)

    def remove(self, number: int, sentence: str) -> None:
        self._live -= 1
        for term in terms(sentence):
            postings = self._postings[term]
            del postings[bisect.bisect_left(postings, number)]

    def copy(self) -> "SentenceIndex":
        twin = SentenceIndex()
        twin._postings.update((term, found[:]) for term, found in self._postings.items())
        twin._sizes, twin._live = self._sizes[:], self._live
        return twin

    def newest_with(self, spellings: Iterable[str]) -> list[int]:
        """Sentences that may have one of these spellings of a word, newest first."""
        words = (max(_WORD.findall(spelling), key=len) for spelling in spellings)
        found = {n for word in words for n in self._postings.get(word, ())[-_NEWEST_POSTINGS:]}
        return sorted(found, reverse=True)

    def covering(self, sentence: str, count: int) -> list[int]:
        """Each pick shares most with the sentence, and then what it shares counts for less.

        So the first is the closest match, and later ones bring the rare words that it lacks
        (feature decay, Biçici and Yuret 2011). Of equals, the newest wins.
        """
        wanted = terms(sentence)
        lists = [found for term in wanted if (found := self._postings.get(term))]
        if not lists:
            return []
        weights = np.array([math.log(1 + self._live / len(found)) for found in lists], np.float32)
        newest = [np.array(found[-_NEWEST_POSTINGS:]) for found in lists]
        negated, rows = np.unique(-np.concatenate(newest), return_inverse=True)
        shares = np.zeros((len(negated), len(lists)), np.float32)
        shares[rows, np.repeat(np.arange(len(lists)), list(map(len, newest)))] = 1
        # A long sentence shares much by chance, and takes long to read.
        sizes = np.frombuffer(self._sizes, np.int32)[-negated]
        brevity = 1 / np.sqrt(sizes + len(wanted))
        picks = []
        for _ in range(min(count, len(negated))):
            best = int(np.argmax(shares @ weights * brevity))
            picks.append(-int(negated[best]))
            weights = np.where(shares[best] > 0, weights * _DECAY, weights)
            brevity[best] = -1
        return picks
