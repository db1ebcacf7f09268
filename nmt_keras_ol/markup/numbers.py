"""Numbers and codes, and how the same number is written in two languages."""

import functools
import re
from typing import NamedTuple

from babel import localedata
from babel.dates import get_month_names
from unicode_rbnf import FormatPurpose, RbnfEngine

from nmt_keras_ol.markup.marks import blanked
from nmt_keras_ol.text.languages import language_code

NUMBER = re.compile(
    r"[1-9]\d{0,2}([ \u00a0\u202f])\d{3}(?:\1\d{3})*(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*"
)
# B12, E-104, 3FA9, PAPER_JAM. A number with a unit, such as 20mg, is none.
CODE = re.compile(
    r"(?<![A-Za-z\d_])(?:(?:[A-Z]+(?:-[A-Z]+)*-\d[A-Z\d]*|[A-Za-z\d]*?[A-Za-z]\d[A-Za-z\d]*)"
    r"(?:-[A-Z\d]+)*|[A-Z][A-Z\d]*(?:_[A-Z\d]+)+)(?![A-Za-z\d_])"
)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(\D)\d{3}(?:\1\d{3})*(?!\d)")
_LARGEST_SPELT = 1000
_WITHOUT_SPACES = ("ja", "ko", "th", "zh")  # Between a number and what it counts
# Words for a number that the rules of CLDR do not give.
_OTHER_WORDS = {"en": {"1": ["once", "single"], "2": ["twice", "both", "double"], "12": ["dozen"]}}


class Figure(NamedTuple):
    """A number or a code, where it stands."""

    start: int
    end: int
    text: str


def find(pattern: re.Pattern[str], text: str) -> list[Figure]:
    """Each `NUMBER` or `CODE` outside the marks."""
    return [Figure(*match.span(), match[0]) for match in pattern.finditer(blanked(text))]


def value(figure: str) -> str:
    """The same for 8000, 8,000 and 8 000, and for 0.5 and 0,5. A code's value is itself."""
    if thousands := _THOUSANDS.match(figure):
        figure = thousands[0].replace(thousands[1], "") + figure[thousands.end() :]
    return figure.replace(",", ".")


def written_like(number: str, source_example: str, target_example: str) -> str:
    """`number` as a translator would write it who turned the one example into the other."""
    theirs, ours = _separators(source_example), _separators(target_example)
    if theirs == ours or not NUMBER.fullmatch(number):
        return number
    if re.split(r"\D", source_example) == re.split(r"\D", target_example):
        swaps = dict(zip(theirs, ours, strict=True))
        if set(_separators(number)) <= set(swaps):
            return number.translate(str.maketrans(swaps))
    elif (whole := value(number)).isdecimal() and whole[0] != "0":
        thousands = _THOUSANDS.match(target_example)
        return re.sub(r"(?<=\d)(?=(?:\d{3})+$)", thousands[1] if thousands else "", whole)
    return number


def find_spelt(number: str, text: str, language: str) -> list[Figure]:
    """Where the text has this value in words, such as `deux`, `deuxième` or `février` for 2."""
    pattern = _spellings(number, language_code(language))
    return find(pattern, text) if pattern else []


def _separators(number: str) -> list[str]:
    return re.findall(r"\D", number)


@functools.lru_cache(maxsize=4096)
def _spellings(number: str, language: str) -> re.Pattern[str] | None:
    if not (re.fullmatch(r"0|[1-9][0-9]{0,3}", number) and int(number) <= _LARGEST_SPELT):
        return None
    if not (engine := _engine(language)):
        return None
    words = set(_OTHER_WORDS.get(language, {}).get(number, []))
    for purpose in (FormatPurpose.CARDINAL, FormatPurpose.ORDINAL):
        try:
            words.update(engine.format_number(int(number), purpose).text_by_ruleset.values())
        except Exception:  # Its errors have no common class. Some languages lack such rules.
            continue
    options = [re.escape(word).replace(r"\-", "[- ]") for word in sorted(words, key=len)[::-1]]
    if 1 <= int(number) <= 12 and localedata.exists(language):
        # In its own case, so that "may" is no month.
        options.append(f"(?-i:{re.escape(get_month_names(locale=language)[int(number)])})")
    before, after = ("", "") if language in _WITHOUT_SPACES else (r"(?<![\w-])", r"(?!\w)")
    return re.compile(f"{before}(?:{'|'.join(options)}){after}", re.I) if options else None


@functools.cache
def _engine(language: str) -> RbnfEngine | None:
    is_known = language in RbnfEngine.get_supported_languages()
    return RbnfEngine.for_language(language) if is_known else None
