"""Whether a translation has the glossary's terms. Learned terms are habits, and are not checked."""

from nmt_keras_ol.adaptation.checks.finding import Finding
from nmt_keras_ol.adaptation.terms.finder import TermFinder


def term_findings(source: str, target: str, glossary: TermFinder) -> list[Finding]:
    terms = dict.fromkeys(each.term for each in glossary.occurrences(source)) if glossary else {}
    return [
        Finding("term", f"The glossary has “{term.target}” for “{term.source}”")
        for term in terms
        if not term.is_in(target, glossary.languages[1])
    ]
