"""The source words that a post-edit translates otherwise than the suggestion did."""

import itertools
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from nmt_keras_ol.terms.links import WordLinks
from nmt_keras_ol.terms.words import is_function_word, stop_words

_LONGEST_PHRASE = 4


class Correction(NamedTuple):
    source: str
    rejected: str  # Empty if the suggestion left it out.
    chosen: str


def corrections_between(shown: WordLinks, edited: WordLinks) -> tuple[Correction, ...]:
    """Both have the same source."""
    if not (edited.source_words and edited.target_words and shown.target_words):
        return ()
    new, gone = _changed_words(edited, shown), _changed_words(shown, edited)
    found = []
    for run in _phrases(shown, edited, new, gone):
        chosen, rejected = edited.translation_of(run), shown.translation_of(run)
        rejected = rejected or shown.nearest_word(run)
        if _is_meaningful(edited, run, chosen):
            texts = edited.source_text(run), shown.target_text(rejected), edited.target_text(chosen)
            found.append(Correction(*texts))
    return tuple(dict.fromkeys(found))


def _changed_words(links: WordLinks, other: WordLinks) -> set[int]:
    """The target words that the other translation lacks. A word that only moved is not one."""
    keys, others = ([word.key for word in each.target_words] for each in (links, other))
    surplus, changed = Counter(keys) - Counter(others), set()
    for kind, start, end, _, _ in SequenceMatcher(None, keys, others, False).get_opcodes():
        if kind != "equal":
            changed |= {index for index in range(start, end) if surplus[keys[index]]}
    return changed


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
