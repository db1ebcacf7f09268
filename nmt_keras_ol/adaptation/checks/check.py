"""The check, which the search, the page and the warnings of routes and files all use."""

from nmt_keras_ol.adaptation.checks.finding import Finding
from nmt_keras_ol.adaptation.checks.marks import mark_findings
from nmt_keras_ol.adaptation.checks.numbers import number_findings
from nmt_keras_ol.adaptation.checks.terms import term_findings
from nmt_keras_ol.adaptation.terms.finder import TermFinder
from nmt_keras_ol.formats.bilingual.base import Languages


def findings(
    source: str, translation: str, languages: Languages, glossary: TermFinder | None = None
) -> list[Finding]:
    """It reads only the two texts, so any thread may call it."""
    return [
        *mark_findings(source, translation),
        *number_findings(source, translation, languages),
        *(term_findings(source, translation, glossary) if glossary else ()),
    ]
