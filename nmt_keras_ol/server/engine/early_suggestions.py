"""Translations that were made ahead, and whether the post-edits since then bear on them."""

import threading
from collections import Counter, OrderedDict
from collections.abc import Iterable

from rapidfuzz import fuzz

from nmt_keras_ol.adaptation.memory.post_edits import source_key
from nmt_keras_ol.adaptation.terms.words import is_function_word, key_of
from nmt_keras_ol.markup.substitution import shape
from nmt_keras_ol.server.store.journal import Journal
from nmt_keras_ol.server.store.records import Record
from nmt_keras_ol.text.languages import Languages

_MOST_KEPT = 512
_MOST_MISSED = 2  # Post-edits that a suggestion may lack
_CLOSE_SOURCE = 75  # Of 100
_STEM_LETTERS = 5


class EarlySuggestions:
    """The suggestions that were made before they were asked for. Any thread may use it."""

    def __init__(self, journal: Journal, languages: Languages) -> None:
        self._journal = journal
        self._languages = languages
        self._lock = threading.Lock()
        self._kept: OrderedDict[tuple[str, str], tuple[str, int]] = OrderedDict()

    def keep(self, profile: str, source: str, text: str, next_id: int) -> None:
        """`next_id` is that of the first row of the journal that `text` does not draw on."""
        with self._lock:
            self._kept[profile, source] = text, next_id
            self._kept.move_to_end((profile, source))
            if len(self._kept) > _MOST_KEPT:
                self._kept.popitem(last=False)

    def forget(self, profile: str) -> None:
        with self._lock:
            for key in [key for key in self._kept if key[0] == profile]:
                del self._kept[key]

    def good_for(self, profile: str, source: str) -> str | None:
        with self._lock:
            if (profile, source) not in self._kept:
                return None
            text, next_id = self._kept[profile, source]
        missed = self._journal.between(profile, next_id, count=_MOST_MISSED + 1)
        is_outdated = len(missed) > _MOST_MISSED or any(
            bears_on(record, source, text, self._languages) or self._is_second_try(profile, record)
            for record in missed
        )
        return None if is_outdated else text

    def _is_second_try(self, profile: str, record: Record) -> bool:
        """Then the suggestion may have the words of the first, which this row does not show."""
        near = self._journal.at_places(profile, record.place) if record.place else []
        return any(each.place == record.place and each.id < record.id for each in near)


def bears_on(record: Record, source: str, suggestion: str, languages: Languages) -> bool:
    """Whether the suggestion may need a correction that this row has already made."""
    if not record.trains or record.shown is None:  # A term or an import, or nothing to compare with
        return True
    mine, its = source_key(source).lower(), source_key(record.source).lower()
    if shape(mine) == shape(its):
        return True
    if record.shown == record.target:
        return False
    if fuzz.ratio(mine, its) >= _CLOSE_SOURCE:
        return True
    source_language, target_language = languages
    # A word that was only moved is no correction of that word.
    rejected = Counter(key_of(record.shown)) - Counter(key_of(record.target))
    return bool(
        _stems(key_of(mine), source_language) & _stems(key_of(its), source_language)
        and _stems(rejected, target_language) & _stems(key_of(suggestion), target_language)
    )


def _stems(words: Iterable[str], language: str) -> set[str]:
    return {
        word[:_STEM_LETTERS].removesuffix("s")
        for word in words
        if any(map(str.isalpha, word)) and not is_function_word(word, language)
    }
