"""Whether a translation has its source's names.

An English dictionary tells a name from a common word, in any of the known languages.
"""

import functools
from collections.abc import Iterator

import regex
from rapidfuzz import fuzz, process

from nmt_keras_ol.adaptation.checks.finding import Finding
from nmt_keras_ol.adaptation.checks.passage import Passage, unaccented
from nmt_keras_ol.adaptation.checks.vocabulary import are_known, is_only_a_name
from nmt_keras_ol.markup.numbers import locale_of
from nmt_keras_ol.text.dictionary import lemma, stop_words

_CAPITALISED = regex.compile(r"(?<![\w'’+])\p{Lu}\p{Ll}{2,}+(?![\w+])")  # Maj+Entrée has none.
_IDENTIFIER = regex.compile(  # LibreOffice, iPhone, PAPER_JAM
    r"(?<!\w)(?:\p{L}\p{Ll}*+(?<=\p{Ll})(?:\p{Lu}++\p{Ll}*+)++|\p{Lu}++(?:_[\p{Lu}\d]++)++)(?!\w)"
)
_PART = regex.compile(r"\p{L}\p{Ll}{2,}")
_TITLE = regex.compile(r"\b(?:Mrs?|Ms|Dr|Prof|Mme|Mlle|Herrn?|Frau|Monsieur|Madame)\.? $")
_IN_PROSE = regex.compile(r"(?<!\b(?:the|an?|click|choose|select|press|to))(?<=\b\p{Ll}+,?) $")
_AFTER_A_WORD = regex.compile(r"[\p{L},] $")
# These have a capital, and each language has its own word for them.
_TRANSLATED = (
    "Earth Sun Moon Mars God Christmas Easter North South East West Northern Southern Eastern"
    " Western Internet Web Ctrl Shift Return Alt Esc Del Mrs Miss Sir Herr Herrn Frau Mme Madame"
    " Monsieur"
)
_START = 6  # The letters that are compared, since a name may take an ending
_ALIKE = 66  # Of 100: London and Londres, but not Maria and Martin
_MOST = 20  # Names that are looked for, so that a long text takes no quadratic time


def name_findings(source: Passage, target: Passage) -> list[Finding]:
    if not are_known(source.language, target.language):
        return []
    lost = list(_lost_identifiers(source, target))
    if absent := _absent(source, target):
        is_replaced = functools.cache(lambda: _has_a_new_name(source, target))
        for word, before in absent.items():
            may_be_one = _AFTER_A_WORD.search(before) and source.language != "de"
            if _is_a_name(word, before, source.language) or (
                (may_be_one or lemma(word, "en") == word) and is_replaced()
            ):
                lost.append(word)
    return [Finding("name", f"Missing name: {', '.join(lost)}")] if lost else []


def _lost_identifiers(source: Passage, target: Passage) -> Iterator[str]:
    """One made of common words, such as AutoFill, may be translated but not misspelt."""
    names = dict.fromkeys(_IDENTIFIER.findall(source.text))
    for name in [name for name in names if name.lower() not in target.key_set][:_MOST]:
        if name.lower() in target.text.lower():
            continue
        others = [other for other in _IDENTIFIER.findall(target.text) if other not in names]
        if (
            "_" in name
            or not all(lemma(part.lower(), source.language) for part in _PART.findall(name))
            or process.extractOne(name, others, scorer=fuzz.ratio, score_cutoff=80)
        ):
            yield name


def _absent(ours: Passage, theirs: Passage) -> dict[str, str]:
    """The capitalised words that have nothing like them in `theirs`, with the text before each."""
    found = {
        word[0]: ours.text[max(0, word.start() - 16) : word.start()]
        for word in _CAPITALISED.finditer(ours.text)
        if word[0].lower() not in theirs.key_set
        and word[0] not in _translated(ours.language)
        and word[0].lower() not in stop_words(ours.language)
    }
    if not found:
        return {}
    text = unaccented(theirs.text)
    starts = {
        unaccented(word)[:_START] for word in theirs.words if word[0].isupper() or len(word) > 5
    }
    return {
        word: before
        for word, before in list(found.items())[:_MOST]
        if unaccented(word) not in text
        and not process.extractOne(
            unaccented(word)[:_START], starts, scorer=fuzz.ratio, score_cutoff=_ALIKE
        )
    }


def _is_a_name(word: str, before: str, language: str) -> bool:
    """Whether it surely is one."""
    if _TITLE.search(before):
        return True
    if is_only_a_name(word):  # In German, it could also be a noun.
        return language == "en" or (language == "fr" and lemma(word, "fr") in (None, word))
    is_name_like = language == "en" and lemma(word, "en") in (word, None) and len(word) < 10
    return is_name_like and bool(_IN_PROSE.search(before))


def _has_a_new_name(source: Passage, target: Passage) -> bool:
    for word, before in _absent(target, source).items():
        form = lemma(word, "en")
        if _TITLE.search(before) or is_only_a_name(word):
            return True
        if form in (word, None) and len(word) < 8 and not lemma(word, target.language):
            return True
    return False


@functools.cache
def _translated(language: str) -> frozenset[str]:
    """With CLDR's countries, languages, days and months."""
    locale = locale_of(language)
    assert locale
    tables = [locale.territories, locale.languages, locale.scripts]
    tables += [locale.days["format"]["wide"], locale.months["format"]["wide"]]
    names = " ".join(name for table in tables for name in table.values())
    return frozenset(_CAPITALISED.findall(f"{names} {_TRANSLATED}"))
