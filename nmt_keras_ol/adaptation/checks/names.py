"""Whether a translation has its source's names."""

import functools
import unicodedata

import regex
from rapidfuzz import fuzz, process

from nmt_keras_ol.adaptation.checks.finding import Finding
from nmt_keras_ol.adaptation.checks.passage import Passage
from nmt_keras_ol.adaptation.checks.vocabulary import KNOWN, lemma
from nmt_keras_ol.markup.numbers import locale_of

_CAPITALISED = regex.compile(r"(?<![\w'’])\p{Lu}\p{Ll}{2,}+(?![\w])")
# LibreOffice, iPhone, PAPER_JAM, report.txt
_IDENTIFIER = regex.compile(
    r"(?<![\w.])(?:\p{L}?\p{Ll}++(?:\p{Lu}++\p{Ll}*+)++|\p{Lu}[\p{Lu}\d]*+(?:_[\p{Lu}\d]++)++)(?!\w)"
)
_TITLE = regex.compile(r"\b(?:Mrs?|Ms|Miss|Dr|Prof|Mme|Mlle|Herrn?|Frau|Monsieur|Madame)\.? $")
_ALIKE = 70  # Of 100, as London and Londres are not quite


def name_findings(source: Passage, target: Passage) -> list[Finding]:
    if not {source.language, target.language} <= set(KNOWN):
        return []
    text = _folded(target.text)
    lost = [name for name in _IDENTIFIER.findall(source.text) if _folded(name) not in text]
    keys = None
    for found in _CAPITALISED.finditer(source.text):
        word = found[0]
        if _folded(word) in text:
            continue
        before = source.text[max(0, found.start() - 12) : found.start()]
        if _TITLE.search(before) or (before[-2:-1].isalpha() and _is_a_name(word, source.language)):
            keys = keys or [_folded(key)[:6] for key in target.keys]
            if not process.extractOne(
                _folded(word)[:6], keys, scorer=fuzz.ratio, score_cutoff=_ALIKE
            ):
                lost.append(word)
    return [Finding("name", f"Missing name: {', '.join(dict.fromkeys(lost))}")] if lost else []


def _is_a_name(word: str, language: str) -> bool:
    if language == "de":  # Every noun has a capital.
        return False
    form = lemma(word, language)
    return (form is None or form == word) and word not in _translated_names(language)


@functools.cache
def _translated_names(language: str) -> frozenset[str]:
    """Countries, languages, days and months, which each language has its own word for."""
    locale = locale_of(language)
    assert locale
    tables = [locale.territories, locale.languages, locale.scripts]
    tables += [locale.days["format"]["wide"], locale.months["format"]["wide"]]
    return frozenset(word for table in tables for name in table.values() for word in name.split())


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKD", text.lower()).encode("ascii", "ignore").decode()
