"""What is wrong with a document's segments, and what a review should look at besides."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence

from nmt_keras_ol.adaptation.memory.post_edits import Memory
from nmt_keras_ol.adaptation.terms.finder import TermFinder
from nmt_keras_ol.adaptation.terms.term import Term
from nmt_keras_ol.formats.bilingual.base import Misfit
from nmt_keras_ol.server.editor.documents import StoredDocument
from nmt_keras_ol.server.editor.segments import Problem, Segment, SegmentState, joined_texts
from nmt_keras_ol.server.editor.stored_file import tidied
from nmt_keras_ol.server.engine.profile_check import ProfileCheck

BARRING = ("empty", "misfit")  # The file would not have what the page shows, so none is accepted.
_CONSISTENCY = "consistency"
_GUESSES = {"untranslated", "omitted", "invented", "name"}  # From length or spelling
_Translations = dict[tuple[str, str], dict[str, list[int]]]  # Source and sense, text, segments


def problems_of(document: StoredDocument, segments: Sequence[Segment]) -> dict[int, list[Problem]]:
    """By segment, the problems that the page shows. Each stops Enter, until it is accepted."""
    checked = [segment for segment in segments if _is_checked(segment)]
    if not checked:
        return {}
    translations, check = _confirmed_translations(document, checked), document.check()
    found = {}
    for segment in checked:
        problems = _problems(segment, translations, check)
        if misfit := segment.text.strip() and _misfit(document, segment):
            barring = Problem("misfit", f"The file cannot hold this. {misfit.reason}")
            problems = [barring, *(problem for problem in problems if problem.kind != "mark")]
        if problems := [problem for problem in problems if not _is_accepted(problem, segment)]:
            found[segment.number] = problems
    return found


def doubts_of(document: StoredDocument, segments: Sequence[Segment]) -> dict[int, list[Problem]]:
    """By confirmed segment, how other work contradicts it. Only a review shows these.

    They stop no first confirmation, since that is how a translator changes their mind.
    """
    confirmed = [segment for segment in segments if segment.state is SegmentState.CONFIRMED]
    if not confirmed:
        return {}
    translations = _confirmed_translations(document, confirmed, with_accepted=True)
    terms, found = _LearnedTerms(document), {}
    for segment in confirmed:
        doubts = [*_other_ways(segment, translations), *terms.against(segment)]
        if doubts := [doubt for doubt in doubts if doubt not in segment.accepted]:
            found[segment.number] = doubts
    return found


def misfit_of(segment: Segment, text: str) -> Misfit | None:
    """For a segment that is a whole entry of its file."""
    check = segment.in_file.tag_check
    return check(text) if check and segment.source.startswith(segment.whole_source) else None


def _misfit(document: StoredDocument, segment: Segment) -> Misfit | None:
    """The parts of a split segment may trade tags. One is at fault only if their whole is."""
    if "\n" in tidied(segment.text) and not document.outline.takes_line_breaks:
        return Misfit("A line cannot be broken here")
    if segment.uncut_source is None:  # The file's own translation is never written again.
        return None if segment.text == segment.given else misfit_of(segment, segment.text)
    parts = [each for each in document.run_of(segment) if not each.is_joined]
    if not (check := parts[0].in_file.tag_check):
        return None

    def misfit_with(others: Sequence[str]) -> Misfit | None:
        both = zip(parts, others, strict=True)
        texts = [segment.text if part.number == segment.number else text for part, text in both]
        return check(joined_texts(parts, texts))

    alone = misfit_with([part.source for part in parts])
    return alone and misfit_with([part.text.strip() or part.source for part in parts])


def _is_checked(segment: Segment) -> bool:
    has_text = bool(segment.text) or segment.typed is not None
    return has_text and not (segment.is_locked or segment.is_joined)


def _is_accepted(problem: Problem, segment: Segment) -> bool:
    """Only a term or another segment can bring the same text a new problem.

    For the other kinds the message does not count, as a later release may word it otherwise.
    """
    if problem.kind in BARRING:
        return False
    if problem.kind in ("term", _CONSISTENCY):
        return problem in segment.accepted
    return any(problem.kind == accepted.kind for accepted in segment.accepted)


def _problems(segment: Segment, translations: _Translations, check: ProfileCheck) -> list[Problem]:
    source, target, plural = segment.source, tidied(segment.text), segment.in_file.plural
    if not target:
        return [Problem("empty", "The translation is empty, so the file stays untranslated here")]
    found, offered = check.findings(source, target, plural), tidied(segment.offered_text)
    # A person may shorten or keep words on purpose. A guess stands only if it was left unmended.
    if target != offered and any(each.kind in _GUESSES for each in found):
        inherited = {each.kind for each in check.findings(source, offered, plural) if offered}
        found = [each for each in found if each.kind not in _GUESSES - inherited]
    return [*(Problem(*each) for each in found), *_consistency_problems(segment, translations)]


def _consistency_problems(segment: Segment, translations: _Translations) -> list[Problem]:
    for text, places in translations.get((segment.source, segment.in_file.sense), {}).items():
        if text != tidied(segment.text) and places != [segment.number]:
            return [Problem(_CONSISTENCY, f"The same source is confirmed elsewhere as “{text}”")]
    return []


def _other_ways(segment: Segment, translations: _Translations) -> Iterator[Problem]:
    for text in translations.get((segment.source, segment.in_file.sense), {}):
        if text != tidied(segment.text):
            yield Problem("variant", f"The same source is also translated as “{text}”")


class _LearnedTerms:
    """A copy of a profile's learned terms, with the wordings that were corrected to each.

    So the model's thread is free while a long document is searched.
    """

    def __init__(self, document: StoredDocument) -> None:
        engine, memory = document.engine, Memory()
        for term in engine.with_terms(document.profile, TermFinder.judged):
            if term.origin == "learned":
                memory.glossary.add(term.source, term.target)
        self._finder = memory.finder(engine.languages)
        self._rejected: dict[Term, set[str]] = defaultdict(set)
        for record in engine.journal.to_train(document.profile) if self._finder else ():
            for source, rejected, chosen in record.post_edit.corrections:
                for each in self._finder.occurrences(source):
                    if rejected and self._has(chosen, each.term):
                        self._rejected[each.term].add(rejected)

    def against(self, segment: Segment) -> Iterator[Problem]:
        """A learned term is a guess. It contradicts only a wording that it has replaced."""
        found = self._finder.occurrences(segment.source) if self._rejected else []
        for term in dict.fromkeys(each.term for each in found):
            olds = (term._replace(target=old) for old in sorted(self._rejected.get(term, ())))
            old = next((old.target for old in olds if self._has(segment.text, old)), None)
            if old and not self._has(segment.text, term):
                yield Problem("learned", f"Elsewhere you corrected “{old}” to “{term.target}”")

    def _has(self, text: str, term: Term) -> bool:
        return term.is_in(text, self._finder.languages[1])


def _confirmed_translations(
    document: StoredDocument, segments: Sequence[Segment], with_accepted: bool = False
) -> _Translations:
    """One that is meant to differ has been accepted, and the others need not follow it."""
    which = "NOT is_joined AND segments.source IN (SELECT value FROM json_each(?))"
    sources = json.dumps([segment.source for segment in segments], ensure_ascii=False)
    found: _Translations = defaultdict(lambda: defaultdict(list))
    for other in document.segments(which, sources):
        is_meant = any(problem.kind == _CONSISTENCY for problem in other.accepted)
        if other.state is SegmentState.CONFIRMED and (with_accepted or not is_meant):
            found[other.source, other.in_file.sense][tidied(other.text)].append(other.number)
    return found
