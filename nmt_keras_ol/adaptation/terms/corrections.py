"""Corrections: the source words that a post-edit translates otherwise than the suggestion did."""

import functools
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from nmt_keras_ol.adaptation.terms.grammar import can_be_a_term, has_a_meaning
from nmt_keras_ol.adaptation.terms.links import WordLinks
from nmt_keras_ol.adaptation.terms.matching import is_form_or_compound, places_of
from nmt_keras_ol.adaptation.terms.words import Key, Word, is_function_word, key_of, words_of
from nmt_keras_ol.text.dictionary import COMPOUNDING, are_forms, english_readings, stop_words
from nmt_keras_ol.text.languages import Languages

_LONGEST_PHRASE = 3
_LONGEST_REPLACEMENT = 5
_SURE_LINK, _SOME_LINK = 0.55, 0.2  # Shares of a word's attention


class Correction(NamedTuple):
    source: str
    rejected: str  # Empty if the suggestion left it out.
    chosen: str


def corrections_between(shown: WordLinks, edited: WordLinks) -> tuple[Correction, ...]:
    """Both have the same source."""
    if not (edited.source_words and edited.target_words and shown.target_words):
        return ()
    new, gone = _changed_words(edited, shown), _changed_words(shown, edited)
    replacements = dict(_replacements(shown, edited, new, gone))
    if replacements:
        edited = _linked(edited, replacements)
    found = []
    for run in _phrases(shown, edited, new, gone):
        chosen = _whole(edited, replacements.get(run) or edited.translation_of(run), new, len(run))
        rejected = shown.translation_of(run) or shown.nearest_word(run)
        if _stands_for(edited, run, chosen) and not _is_hyphenated(edited, run):
            texts = edited.source_text(run), shown.target_text(rejected), edited.target_text(chosen)
            found.append(Correction(*texts))
    return tuple(each for each in dict.fromkeys(found) if changes_a_word(each, edited.languages))


@functools.lru_cache(maxsize=16384)
def changes_a_word(correction: Correction, languages: Languages) -> bool:
    """Not if it changes grammar: a form, a small word, or how a compound is put together."""
    source, rejected, chosen = map(key_of, correction)
    ours, language = languages
    if not (source and chosen and all(can_be_a_term(word, ours) for word in source)):
        return False
    if len(source) > 1 and not _is_a_noun_phrase(source, ours):
        return False
    words = [word for word in words_of(correction.chosen) if word.has_letters]
    ends = [correction.chosen[word.start : word.end] for word in words[:1] + words[-1:]]
    if not ends or not all(has_a_meaning(word, language) for word in ends):
        return False
    spelt = (correction.chosen[word.start : word.end] for word in words)
    telling = [word.lower() for word in spelt if has_a_meaning(word, language)]
    if len(telling) > len(source) + 1:
        return False
    if source == chosen:  # A name, even if the suggestion had a word much like it.
        return not places_of(chosen, rejected, language)
    return any(not any(_are_akin(word, old, language) for old in rejected) for word in telling)


def _is_a_noun_phrase(words: Key, language: str) -> bool:
    """Such as "edit mask" or "capital letter". Of another language than English, any may be."""
    if language != "en":
        return True
    *others, last = (english_readings(word).keys() or {"NOUN"} for word in words)
    return (
        "NOUN" in last
        and not words[0].endswith("ing")
        and all(kinds & {"NOUN", "ADJ"} for kinds in others)
    )


def _are_akin(one: str, other: str, language: str) -> bool:
    """As "Übergabe" and "übergeben" are, or "Modul" and "Klassenmodul"."""
    if is_form_or_compound(one, other, language) or is_form_or_compound(other, one, language):
        return True
    shared, shorter = Prefix.similarity(one, other), min(len(one), len(other))
    return shared >= max(4, shorter - 3) and max(len(one), len(other)) - shared <= 5


def _stands_for(links: WordLinks, source: range, target: range) -> bool:
    """Whether the target words translate all of the source words, and no other."""
    if not target or links.is_shared(source, target):
        return False
    each_word = (links.strength(range(index, index + 1), target) for index in source)
    return links.strength(source, target) >= _SURE_LINK and min(each_word) >= _SOME_LINK


def _is_hyphenated(links: WordLinks, source: range) -> bool:
    """Whether it only begins a word, as "right" does "right-click"."""
    return links.source[links.source_words[source[-1]].end :][:1] == "-"


def _whole(links: WordLinks, run: range, new: set[int], source_words: int) -> range:
    """With the rest of a hyphenated word, and without a neighbour that the suggestion had too."""
    words, text, language = links.target_words, links.target, links.languages[1]
    is_linked = any(is_function_word(words[index].key, language) for index in run)
    own = [index for index in run if index in new or source_words > 1 or is_linked]
    if not new.intersection(own):
        return range(0)
    first = own[0]
    is_a_prefix = first and words[first - 1].key in stop_words(language)
    if is_a_prefix and text[words[first - 1].end : words[first].start] == "-":
        first -= 1
    return range(first, own[-1] + 1)


def _changed_words(links: WordLinks, other: WordLinks) -> set[int]:
    """The target words that the other translation lacks. One that moved or inflected is not."""
    keys, others, language = _keys(links), _keys(other), links.languages[1]

    def count(word: str, text: list[str]) -> int:
        return sum(are_forms(word, each, language) for each in text)

    changed = (index for run, _ in _differences(links, other) for index in run)
    return {n for n in changed if count(keys[n], keys) > count(keys[n], others)}


def _keys(links: WordLinks) -> list[str]:
    return [word.key for word in links.target_words]


def _differences(one: WordLinks, other: WordLinks) -> Iterator[tuple[range, range]]:
    for kind, *bounds in SequenceMatcher(None, _keys(one), _keys(other), False).get_opcodes():
        if kind != "equal":
            yield range(*bounds[:2]), range(*bounds[2:])


def _replacements(
    shown: WordLinks, edited: WordLinks, new: set[int], gone: set[int]
) -> Iterator[tuple[range, range]]:
    """Each source word whose translation alone gave way to other words, and those words.

    Attention is unsure of a word that the model did not expect, and finds only a phrase's first.
    """
    indices = _telling(edited.source_words, range(len(edited.source_words)), edited.languages[0])
    sources = [range(index, index + 1) for index in indices]
    before = {run: set(shown.translation_of(run)) for run in sources}
    for cut, typed in _differences(shown, edited):
        removed = set(_telling(shown.target_words, cut, shown.languages[1]))
        added = _telling(edited.target_words, typed, edited.languages[1])
        if not removed or not added or not new.issuperset(added):
            continue
        phrase = range(added[0], added[-1] + 1)
        # A word whose translation was kept has no claim to these words.
        claimants = [
            run
            for run in sources
            if (not before[run] or before[run] & gone)
            and (before[run] & removed or set(phrase).intersection(edited.translation_of(run)))
        ]
        if len(claimants) == 1 and _is_phrase(edited, phrase):
            old = _telling(shown.target_words, sorted(before[claimants[0]]), shown.languages[1])
            is_own = len(phrase) > 1 or not edited.is_shared(claimants[0], phrase)
            if removed == set(old) and is_own:
                yield claimants[0], phrase


def _telling(words: list[Word], run: Iterable[int], language: str) -> list[int]:
    return [i for i in run if words[i].has_letters and not is_function_word(words[i].key, language)]


def _is_phrase(links: WordLinks, run: range) -> bool:
    words, language = [links.target_words[index] for index in run], links.languages[1]
    # A language that writes compounds needs no preposition for one word's translation.
    if language in COMPOUNDING and any(is_function_word(w.key, language) for w in words):
        return False
    return len(run) <= _LONGEST_REPLACEMENT and all(w.has_letters or w.key in "'-" for w in words)


def _linked(links: WordLinks, translations: dict[range, range]) -> WordLinks:
    attention = links.attention.copy()
    for source, target in translations.items():
        attention[target] = 0
        attention[target, source.start] = 1
    return replace(links, attention=attention)


def _phrases(shown: WordLinks, edited: WordLinks, new: set[int], gone: set[int]) -> Iterator[range]:
    """Each source word with a new translation, and each run of words whose translation changed."""
    gained, changed = set(), []
    for index, word in enumerate(edited.source_words):
        run = range(index, index + 1)
        if not word.has_letters:
            continue
        if new.intersection(edited.translation_of(run)):
            gained.add(index)
            yield run
        if is_function_word(word.key, edited.languages[0]):
            continue
        if index in gained or gone.intersection(shown.translation_of(run)):
            changed.append(index)
    for _, group in itertools.groupby(enumerate(changed), lambda pair: pair[1] - pair[0]):
        indices = [index for _, index in group]
        if 1 < len(indices) <= _LONGEST_PHRASE and gained.intersection(indices):
            yield range(indices[0], indices[-1] + 1)
