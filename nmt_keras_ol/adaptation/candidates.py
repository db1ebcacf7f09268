"""Choosing a sentence's translation among whole ones that the network wrote, by the check."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from nmt_keras_ol.adaptation.checks.check import findings
from nmt_keras_ol.adaptation.memory.post_edits import Memory
from nmt_keras_ol.adaptation.pauses import pause
from nmt_keras_ol.adaptation.rewordings import rewordings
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
        kinds: list[Callable[[list[str]], Options]] = [lambda s: self._search(s, memory)]
        if memory:
            kinds.append(self._search)
        kinds.append(self._reworded)
        kinds += [lambda s, most=most: self._by_clauses(s, most) for most in _CLAUSE_LENGTHS]
        found: dict[str, list[_Candidate]] = {sentence: [] for sentence in sentences}
        for number, kind in enumerate(kinds):
            if not (doubted := [s for s, own in found.items() if not own or own[0].fault]):
                break
            if number:
                pause()
            for sentence, options in kind(doubted).items():
                found[sentence] += (self._checked(sentence, each) for each in options)
                found[sentence].sort(key=lambda candidate: candidate.fault)
        return {
            sentence: distinct([each.hypothesis for each in own]) or [certain(sentence)]
            for sentence, own in found.items()
        }

    def best(self, sentence: str, translations: Sequence[str]) -> str:
        """The first of those in which the check finds least."""
        if len(set(translations)) == 1:
            return translations[0]
        return min(translations, key=lambda text: self.fault(sentence, text))

    def fault(self, sentence: str, translation: str) -> int:
        """0 if the check finds nothing. Lost or made-up text counts double."""
        found = findings(sentence, translation, self._languages)
        return sum(2 if finding.kind in _GRAVE else 1 for finding in found)

    def _checked(self, sentence: str, hypothesis: Hypothesis) -> _Candidate:
        text = with_numbers_carried(sentence, hypothesis.text, self._languages)
        return _Candidate(replace(hypothesis, text=text), self.fault(sentence, text))

    def _search(self, sentences: Iterable[str], memory: Memory | None = None) -> Options:
        found = self._searcher.search(sentences, self._beam_size, memory)
        return {sentence: [h for h in options if h.text] for sentence, options in found.items()}

    def _reworded(self, sentences: list[str]) -> Options:
        wordings = {sentence: rewordings(sentence, self._languages[0]) for sentence in sentences}
        found = self._search(each.source for own in wordings.values() for each in own)
        return {
            sentence: [
                replace(hypothesis, text=text)
                for wording in own
                for hypothesis in found[wording.source]
                if (text := wording.undo(hypothesis.text))
            ]
            for sentence, own in wordings.items()
        }

    def _by_clauses(self, sentences: list[str], most: int) -> Options:
        cut = {s: parts for s in sentences if len(parts := clauses(s, most)) > 1}
        found = self._search(clause for parts in cut.values() for clause in parts)
        return {
            sentence: joined(
                [self._best_of(part, found[part], n == 0) for n, part in enumerate(parts)], 1
            )
            for sentence, parts in cut.items()
        }

    def _best_of(self, clause: str, options: list[Hypothesis], is_first: bool) -> list[Hypothesis]:
        """With the clause's own punctuation, as a model makes a sentence of whatever it reads."""
        best = min(options or [certain(clause)], key=lambda each: self.fault(clause, each.text))
        text = best.text
        if clause[-1] not in ".!?。":
            text = text.rstrip(".") or text
            if clause[-1] in ",;:" and text[-1].isalnum():
                text += clause[-1]
        if not is_first and clause[0].islower() and text[1:2].islower():
            text = text[0].lower() + text[1:]
        return [replace(best, text=text)]


def joined(parts: Sequence[Sequence[Hypothesis]], n: int) -> list[Hypothesis]:
    """The `n` best ways to put sentences or clauses in a row."""
    spaced = [[replace(h, text=h.text + gap_after(h.text)) for h in own] for own in parts[:-1]]
    return best_joinings([*spaced, *parts[-1:]], n)
