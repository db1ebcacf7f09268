"""Candidates: several whole translations of a sentence, among which the check chooses."""

import re
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from text_to_num import alpha2digit

from nmt_keras_ol.adaptation.checks.check import findings
from nmt_keras_ol.adaptation.memory.post_edits import Memory
from nmt_keras_ol.adaptation.searcher import Searcher
from nmt_keras_ol.decoding.hypothesis import Hypothesis, best_joinings, certain, distinct
from nmt_keras_ol.markup.marks import unused_numbers
from nmt_keras_ol.markup.numbers import with_numbers_carried
from nmt_keras_ol.markup.segmentation import clauses
from nmt_keras_ol.text.dictionary import uncapitalised
from nmt_keras_ol.text.languages import Languages, base_language
from nmt_keras_ol.text.spacing import gap_after

Options = dict[str, list[Hypothesis]]  # By sentence, the preferred first
_CLAUSE_LENGTHS = (150, 0)  # A model translates several clauses better together, if it keeps them.
_GRAVE = ("untranslated", "omitted", "invented", "repeated")
# report.txt, max_size and src/main, for which a model is apt to copy the whole sentence
_NAME_OF_CODE = re.compile(r"(?<![\w.])[^\W\d]\w+(?:[._/]\w*[^\W\d]\w+)+")
_ADDED_STOP = re.compile(r"(?<=[^.])(?<!\.\w)\.$")  # Not that of "..." or "U.S."
_SMALLEST_IN_DIGITS = 13


class _Candidate(NamedTuple):
    hypothesis: Hypothesis
    fault: int


class _Rewording(NamedTuple):
    source: str
    undo: Callable[[str], str]  # From its translation to the sentence's; empty if there is none.


class Candidates:
    """Makes a sentence's translations and ranks them. All texts are as the model sees them.

    Args:
        frozen: Within what it gives, the network has learned nothing. None without an adapter.
    """

    def __init__(
        self,
        searcher: Searcher,
        languages: Languages,
        beam_size: int,
        frozen: Callable[[], AbstractContextManager[None]] | None = None,
    ) -> None:
        self._frozen = frozen
        self._searcher = searcher
        self._languages = languages
        self._beam_size = beam_size

    def ranked(self, sentences: Sequence[str], memory: Memory | None) -> Options:
        """Those that pass come first. Later kinds are made only while none does."""
        kinds: list[Callable[[list[str]], Options]]
        kinds = [partial(self._as_it_is, memory=memory), *([self._as_it_is] if memory else [])]
        kinds += [self._of_the_frozen] if self._frozen else []
        kinds += [self._reworded, *(partial(self._by_clauses, most=n) for n in _CLAUSE_LENGTHS)]
        found: dict[str, list[_Candidate]] = {sentence: [] for sentence in sentences}
        for sentence, own in found.items():
            if not any(map(str.isalpha, sentence)):  # The model would only invent a word.
                own.append(self._checked(sentence, certain(sentence))._replace(fault=0))
        for kind in kinds:
            if not (doubted := [s for s, own in found.items() if not own or own[0].fault]):
                break
            for sentence, options in kind(doubted).items():
                found[sentence] += (self._checked(sentence, each) for each in options)
                found[sentence].sort(key=lambda candidate: candidate.fault)
        return {
            sentence: distinct([each.hypothesis for each in own]) or [certain(sentence)]
            for sentence, own in found.items()
        }

    def beam_of(self, sentences: list[str], memory: Memory | None) -> dict[str, list[str]]:
        """The beam's translations of each, with its numbers carried over."""
        found = self._as_it_is(sentences, memory)
        return {s: [self._carried(s, each.text) for each in own] for s, own in found.items()}

    def best(self, sentence: str, translations: Sequence[str]) -> str:
        """The first of those in which the check finds least."""
        if len(set(translations)) == 1:
            return translations[0]
        return min(translations, key=lambda text: self.fault(sentence, text))

    def is_no_worse(self, sentence: str, with_terms: str, translation: str) -> bool:
        """A short term makes a translation look cut short. That it loses no word is known."""
        new, old = (findings(sentence, text, self._languages) for text in (with_terms, translation))
        return {each.kind for each in new} <= {"omitted", *(each.kind for each in old)}

    def fault(self, sentence: str, translation: str) -> int:
        """0 if the check finds nothing. Lost or made-up text counts double."""
        found = findings(sentence, translation, self._languages)
        return sum(2 if finding.kind in _GRAVE else 1 for finding in found)

    def _checked(self, sentence: str, hypothesis: Hypothesis) -> _Candidate:
        text = self._carried(sentence, hypothesis.text)
        return _Candidate(replace(hypothesis, text=text), self.fault(sentence, text))

    def _carried(self, sentence: str, translation: str) -> str:
        return with_numbers_carried(sentence, translation, self._languages)

    def _as_it_is(self, sentences: list[str], memory: Memory | None = None) -> Options:
        return self._search({s: [_first_wording(s, self._languages)] for s in sentences}, memory)

    def _of_the_frozen(self, sentences: list[str]) -> Options:
        assert self._frozen
        with self._frozen():
            return self._as_it_is(sentences)

    def _reworded(self, sentences: list[str]) -> Options:
        return self._search({s: _rewordings(s, self._languages) for s in sentences}, None)

    def _by_clauses(self, sentences: list[str], most: int) -> Options:
        cut = {s: parts for s in sentences if len(parts := clauses(s, most)) > 1}
        found = self._as_it_is([clause for parts in cut.values() for clause in parts])
        return {
            sentence: joined([[self._best_clause(part, found[part])] for part in parts], 1)
            for sentence, parts in cut.items()
        }

    def _best_clause(self, clause: str, options: list[Hypothesis]) -> Hypothesis:
        best = min(options or [certain(clause)], key=lambda each: self.fault(clause, each.text))
        return replace(best, text=_shaped_like(clause, best.text, self._languages[1]))

    def _search(self, wordings: dict[str, list[_Rewording]], memory: Memory | None) -> Options:
        sources = [each.source for own in wordings.values() for each in own]
        found = self._searcher.search(sources, self._beam_size, memory)
        return {
            sentence: [
                replace(hypothesis, text=text)
                for wording in own
                for hypothesis in found[wording.source]
                if hypothesis.text and (text := wording.undo(hypothesis.text))
            ]
            for sentence, own in wordings.items()
        }


def joined(parts: Sequence[Sequence[Hypothesis]], n: int) -> list[Hypothesis]:
    """The `n` best ways to put sentences or clauses in a row."""
    spaced = [[replace(h, text=h.text + gap_after(h.text)) for h in own] for own in parts[:-1]]
    return best_joinings([*spaced, *parts[-1:]], n)


def _first_wording(sentence: str, languages: Languages) -> _Rewording:
    """Round one word in lower case, a model makes up a list or a phrase. It knows headings."""
    if sentence.isalpha() and sentence.islower():
        return _Rewording(sentence.capitalize(), lambda text: uncapitalised(text, languages[1]))
    return _Rewording(sentence, str)


def _rewordings(sentence: str, languages: Languages) -> list[_Rewording]:
    """Those that differ from the first."""
    found = [
        _Rewording(sentence, str),
        _in_digits(sentence, languages[0]),
        _without_code(sentence),
        _as_a_sentence(sentence, languages[1]),
    ]
    first = _first_wording(sentence, languages)
    return list({each.source: each for each in found if each.source != first.source}.values())


def _in_digits(sentence: str, language: str) -> _Rewording:
    """A model copies 96 more surely than it translates ninety-six."""
    try:
        return _Rewording(alpha2digit(sentence, base_language(language), _SMALLEST_IN_DIGITS), str)
    except ValueError:  # It does not know the language.
        return _Rewording(sentence, str)


def _without_code(sentence: str) -> _Rewording:
    """Each name becomes a number, as a placeholder does."""
    numbers = unused_numbers(re.findall(r"\d+", sentence), first=2)
    stand_ins = dict(zip(dict.fromkeys(_NAME_OF_CODE.findall(sentence)), numbers, strict=False))
    names = {number: name for name, number in stand_ins.items()}

    def undo(translation: str) -> str:
        text = re.sub(r"\b\d+\b", lambda number: names.get(number[0], number[0]), translation)
        return text if all(text.count(name) == sentence.count(name) for name in stand_ins) else ""

    return _Rewording(_NAME_OF_CODE.sub(lambda name: stand_ins[name[0]], sentence), undo)


def _as_a_sentence(fragment: str, target_language: str) -> _Rewording:
    """With a capital and a full stop, as most of a model's training text has them."""
    sentence = fragment[0].upper() + fragment[1:] + "." * fragment[-1].isalnum()
    return _Rewording(sentence, lambda text: _shaped_like(fragment, text, target_language))


def _shaped_like(fragment: str, translation: str, language: str) -> str:
    """Without the capital and the full stop that make a sentence of what is only part of one."""
    if not fragment.rstrip(",;:").endswith((".", "!", "?", "。", "…")):
        translation = _ADDED_STOP.sub("", translation)
    if fragment[-1] in ",;:" and translation[-1] not in ",;:":
        translation += fragment[-1]
    return uncapitalised(translation, language) if fragment[0].islower() else translation
