"""Choosing a sentence's translation among whole ones that the network wrote, by the check."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from nmt_keras_ol.adaptation.checks.check import findings
from nmt_keras_ol.adaptation.memory.post_edits import Memory
from nmt_keras_ol.adaptation.rewordings import Rewording, first_wording, rewordings, shaped_like
from nmt_keras_ol.adaptation.searcher import Searcher
from nmt_keras_ol.decoding.hypothesis import Hypothesis, best_joinings, certain, distinct
from nmt_keras_ol.markup.numbers import with_numbers_carried
from nmt_keras_ol.markup.segmentation import clauses
from nmt_keras_ol.text.spacing import gap_after

Options = dict[str, list[Hypothesis]]  # By sentence, the preferred first
_CLAUSE_LENGTHS = (150, 0)  # A model translates several clauses better together, if it keeps them.
_GRAVE = ("untranslated", "omitted", "invented", "repeated")


class _Candidate(NamedTuple):
    hypothesis: Hypothesis
    fault: int


class Candidates:
    """Makes and ranks them. All texts are as the model sees them, and fit it."""

    def __init__(self, searcher: Searcher, languages: tuple[str, str], beam_size: int) -> None:
        self._searcher = searcher
        self._languages = languages
        self._beam_size = beam_size

    def ranked(self, sentences: Sequence[str], memory: Memory | None) -> Options:
        """Those that pass come first. Later kinds are made only while none does."""
        kinds: list[Callable[[list[str]], Options]]
        kinds = [partial(self._as_it_is, memory=memory), *([self._as_it_is] if memory else [])]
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
        return self._search({s: [first_wording(s, self._languages)] for s in sentences}, memory)

    def _reworded(self, sentences: list[str]) -> Options:
        return self._search({s: rewordings(s, self._languages) for s in sentences}, None)

    def _by_clauses(self, sentences: list[str], most: int) -> Options:
        cut = {s: parts for s in sentences if len(parts := clauses(s, most)) > 1}
        found = self._as_it_is([clause for parts in cut.values() for clause in parts])
        return {
            sentence: joined([[self._best_clause(part, found[part])] for part in parts], 1)
            for sentence, parts in cut.items()
        }

    def _best_clause(self, clause: str, options: list[Hypothesis]) -> Hypothesis:
        best = min(options or [certain(clause)], key=lambda each: self.fault(clause, each.text))
        return replace(best, text=shaped_like(clause, best.text, self._languages[1]))

    def _search(self, wordings: dict[str, list[Rewording]], memory: Memory | None) -> Options:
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
