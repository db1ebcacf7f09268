"""The source words that a post-edit translates otherwise than the suggestion did."""

import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

from nmt_keras_ol.adaptation.terms.links import WordLinks
from nmt_keras_ol.adaptation.terms.words import Word, is_function_word, stop_words

_LONGEST_PHRASE = 4
_LONGEST_REPLACEMENT = 5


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
        chosen = replacements.get(run) or edited.translation_of(run)
        rejected = shown.translation_of(run) or shown.nearest_word(run)
        if _is_meaningful(edited, run, chosen):
            texts = edited.source_text(run), shown.target_text(rejected), edited.target_text(chosen)
            found.append(Correction(*texts))
    return tuple(dict.fromkeys(found))


def _changed_words(links: WordLinks, other: WordLinks) -> set[int]:
    """The target words that the other translation lacks. A word that only moved is not one."""
    keys = _keys(links)
    surplus = Counter(keys) - Counter(_keys(other))
    return {index for run, _ in _differences(links, other) for index in run if surplus[keys[index]]}


def _keys(links: WordLinks) -> list[str]:
    return [word.key for word in links.target_words]


def _differences(one: WordLinks, other: WordLinks) -> Iterator[tuple[range, range]]:
    for kind, *bounds in SequenceMatcher(None, _keys(one), _keys(other), False).get_opcodes():
        if kind != "equal":
            yield range(*bounds[:2]), range(*bounds[2:])


def _replacements(
    shown: WordLinks, edited: WordLinks, new: set[int], gone: set[int]
) -> Iterator[tuple[range, range]]:
    """Each source word whose translation alone gave way to several words, and those words.

    Attention finds only the first of them: by the next, the model has moved on in the source.
    """
    indices = _telling(edited.source_words, range(len(edited.source_words)), edited.languages[0])
    sources = [range(index, index + 1) for index in indices]
    before = {run: set(shown.translation_of(run)) for run in sources}
    for cut, typed in _differences(shown, edited):
        removed = set(_telling(shown.target_words, cut, shown.languages[1]))
        added = _telling(edited.target_words, typed, edited.languages[1])
        if not removed or len(added) < 2 or not new.issuperset(added):
            continue
        phrase = range(added[0], added[-1] + 1)
        # A word whose translation was kept has no claim to these words.
        claimants = [
            run
            for run in sources
            if (not before[run] or before[run] & gone)
            and (before[run] & removed or set(phrase).intersection(edited.translation_of(run)))
        ]
        if len(claimants) == 1 and removed <= before[claimants[0]] and _is_phrase(edited, phrase):
            yield claimants[0], phrase


def _telling(words: list[Word], run: range, language: str) -> list[int]:
    return [i for i in run if words[i].has_letters and not is_function_word(words[i].key, language)]


def _is_phrase(links: WordLinks, run: range) -> bool:
    words = [links.target_words[index] for index in run]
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


def _is_meaningful(links: WordLinks, source: range, target: range) -> bool:
    """Changes to articles, pronouns and the like are matters of grammar."""
    if not target:
        return False
    words = [links.source_words[i] for i in source], [links.target_words[i] for i in target]
    are_common, are_short = [], []
    for side, language in zip(words, links.languages, strict=True):
        keys = [word.key for word in side if word.has_letters]
        if all(len(key) < 3 and key in stop_words(language) for key in keys):
            return False
        are_common.append(all(key in stop_words(language) for key in keys))
        are_short.append(all(is_function_word(key, language) for key in keys))
    return not (all(are_common) and any(are_short))
