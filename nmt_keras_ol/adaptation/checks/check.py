"""The check: what is probably wrong with a translation. Search, page and warnings all use it."""

from collections.abc import Iterator

from nmt_keras_ol.adaptation.checks.coverage import invention_findings, omission_findings, paired
from nmt_keras_ol.adaptation.checks.finding import Finding
from nmt_keras_ol.adaptation.checks.marks import (
    accelerator_findings,
    argument_findings,
    mark_findings,
    with_the_count_as_one,
    wordings,
)
from nmt_keras_ol.adaptation.checks.names import name_findings
from nmt_keras_ol.adaptation.checks.numbers import number_findings
from nmt_keras_ol.adaptation.checks.passage import Passage
from nmt_keras_ol.adaptation.checks.repetitions import repetition_findings
from nmt_keras_ol.adaptation.checks.untranslated import untranslated_findings
from nmt_keras_ol.adaptation.terms.finder import TermFinder
from nmt_keras_ol.markup.accelerators import find_accelerator
from nmt_keras_ol.text.languages import Languages
from nmt_keras_ol.text.spacing import visible


def findings(
    source: str,
    translation: str,
    languages: Languages,
    glossary: TermFinder | None = None,
    plural: str = "",
) -> list[Finding]:
    """What is probably wrong with a translation. It reads only text, so any thread may call it.

    A form of a PO message may translate the source's `plural` instead, as it may serve 0 or 21.

    >>> findings("Wait 20 minutes.", "Attendez 30 minutes.", ("en", "fr"))[0]
    Finding(kind='number', message='Missing number: 20')
    """
    if not translation.strip():
        return [Finding("omitted", "The translation is empty")] if visible(source).strip() else []
    found = argument_findings(source, translation) or [
        finding for pair in wordings(source, translation) for finding in _findings(*pair, languages)
    ]
    if glossary:
        found += _term_findings(source, translation, glossary)
    if found and plural and not findings(plural, translation, languages, glossary):
        return []
    return list(dict.fromkeys(found))


def _findings(source: str, translation: str, languages: Languages) -> Iterator[Finding]:
    translation = with_the_count_as_one(source, translation, languages[0])
    yield from mark_findings(source, translation)
    if accelerator := find_accelerator(source, languages[0]):
        yield from accelerator_findings(accelerator.sign, source, translation)
        source, translation = map(accelerator.removed_from, (source, translation))
    ours, theirs = Passage.of(source, languages[0]), Passage.of(translation, languages[1])
    yield from number_findings(ours, theirs, languages)
    yield from untranslated_findings(ours, theirs)
    yield from repetition_findings(ours, theirs)
    yield from name_findings(ours, theirs)
    for pair in paired(ours, theirs):
        yield from omission_findings(*pair)
        yield from invention_findings(*pair)


def _term_findings(source: str, target: str, glossary: TermFinder) -> list[Finding]:
    terms = dict.fromkeys(each.term for each in glossary.occurrences(source)) if glossary else {}
    return [
        Finding("term", f"The glossary has “{term.target}” for “{term.source}”")
        for term in terms
        if not term.is_in(target, glossary.languages[1])
    ]
