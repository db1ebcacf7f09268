"""Numbers and codes, and how each language reads and writes a number."""

import functools
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from babel import Locale, UnknownLocaleError
from babel.dates import get_month_names
from babel.numbers import (
    NumberFormatError,
    format_decimal,
    get_decimal_symbol,
    get_group_symbol,
    parse_decimal,
)
from unicode_rbnf import FormatPurpose, RbnfEngine

from nmt_keras_ol.markup.marks import blanked
from nmt_keras_ol.text.languages import Languages, base_language, language_tag
from nmt_keras_ol.text.spans import spliced

_GAP = "[ \u00a0\u2009\u202f'’٬]"  # These part thousands in any language that has them.
NUMBER = re.compile(
    rf"(?!0)\d{{1,3}}({_GAP})\d{{3}}(?:\1\d{{3}})*(?!\d)(?:[.,٫]\d+)?|\d+(?:[.,٫]\d+)*"
)
# B12, E-104, 3FA9, PAPER_JAM. A number with a unit, such as 20mg, is none.
CODE = re.compile(
    r"(?<![A-Za-z\d_])(?:(?:[A-Z]+(?:-[A-Z]+)*-\d[A-Z\d]*|[A-Za-z\d]*?[A-Za-z]\d[A-Za-z\d]*)"
    r"(?:-[A-Z\d]+)*|[A-Z][A-Z\d]*(?:_[A-Z\d]+)+)(?![A-Za-z\d_])"
)
WITHOUT_SPACES = ("ja", "ko", "th", "zh")  # Between a number and what it counts
_LONGEST = 24  # Characters. A longer figure is an identifier.
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(\D)\d{3}(?:\1\d{3})*(?!\d)")
_UNIT = re.compile(
    r"\s?(?:[%‰°$€£¥]|(?:[kcmµμn]?[glLm]|[kKMGT]?(?:Wh?|Hz|Pa|[BVJ])|mm?ol|m?s|min|IU)(?![\w'’]))"
)
_CURRENCY = re.compile(r"[$€£¥]\s?$")
_BEFORE_CODE = re.compile(r"(?:[#\[_a-z]|\w\([\d, ]*)$")
_BEFORE_A_LABEL = re.compile(
    r"(?:§|\b(?:version|release|build|section|chapter|clause|article|paragraph|rule|figure|table"
    r"|cfr|iso|iec|ieee|din"
    r"|rubrique|chapitre|abschnitt|kapitel|no\.|nr\.|n°)s?)\s?$",
    re.IGNORECASE,
)
_MINUS = re.compile(r"(?:^|(?<![\d%°])\s|[(\[=:<>~≈«“„\"])([-−–][$€£¥]?)$")
_NEAR = 24  # Characters
_LARGEST_SPELT = 1000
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


def bare(figure: str) -> str:
    """A key that is the same for 8,000 and 8 000, and for 0.5 and 0,5. It is not the value."""
    if thousands := _THOUSANDS.match(figure):
        figure = thousands[0].replace(thousands[1], "") + figure[thousands.end() :]
    return figure.replace(",", ".")


@functools.lru_cache(maxsize=4096)
def read(figure: str, language: str) -> Decimal | None:
    """Its value, if it is well formed: `1,500` is 1500 in English, and 1.5 in French."""
    if not (locale := locale_of(language)) or len(figure) > _LONGEST:
        return None
    in_ascii = "".join(str(unicodedata.digit(c, c)) for c in figure)
    plain = in_ascii.replace("٫", get_decimal_symbol(locale))
    whole, *fraction = re.sub(_GAP, "", plain).split(get_decimal_symbol(locale))
    digits = whole.replace(get_group_symbol(locale), "")
    if len(fraction) > 1 or not all(map(str.isdecimal, [digits, *fraction])):
        return None
    try:
        # Babel says whether the groups are right. It would refuse a fraction such as 0.50.
        parse_decimal(whole, locale, strict=digits != whole)
    except NumberFormatError:
        return None
    return Decimal(".".join([digits, *fraction]))


def readings(figure: str, language: str) -> set[Decimal]:
    """What a reader may take it for. What is not well formed may follow another convention."""
    if (number := read(figure, language)) is not None:
        return {number}
    return {n for other in ("en", "de", "en-IN") if (n := read(figure, other)) is not None}


def written(number: Decimal, language: str, grouped: bool) -> str | None:
    """With as many decimals as it has. None for a language that Babel lacks."""
    if not (locale := locale_of(language)):
        return None
    whole, _, fraction = f"{number:f}".partition(".")
    text = format_decimal(Decimal(whole), locale=locale, group_separator=grouped)
    return text + get_decimal_symbol(locale) + fraction if fraction else text


def carried(figure: Figure, source: str, languages: Languages) -> str:
    """The source's figure as a translation must have it. A version or section number is copied."""
    number = read(figure.text, languages[0])
    if number is None or number == read(figure.text, languages[1]) or is_a_label(figure, source):
        return figure.text
    # 4.4 may be a section, but 4.4 mg and 4,400 are amounts.
    is_grouped = _is_grouped(figure.text, number)
    is_misread = read(figure.text, languages[1]) is not None
    if is_grouped or is_misread or _is_an_amount(figure, source):
        return written(number, languages[1], is_grouped) or figure.text
    return figure.text


def written_like(
    figure: Figure, source: str, example: tuple[str, str], languages: Languages
) -> str:
    """The source's figure, by a translator who wrote the first of `example` as the second."""
    theirs, ours = example
    number, locale = read(figure.text, languages[0]), locale_of(languages[1])
    if number is None or theirs == ours or not NUMBER.fullmatch(ours):
        return carried(figure, source, languages)
    old = read(theirs, languages[0])
    is_example_grouped = old is not None and _is_grouped(ours, old)
    is_grouped = is_example_grouped or _is_grouped(figure.text, number)
    if not (locale and (text := written(number, languages[1], is_grouped))):
        return figure.text
    if is_example_grouped and (gap := re.search(_GAP, ours)):
        return text.replace(get_group_symbol(locale), gap[0])
    return text


def with_numbers_carried(source: str, translation: str, languages: Languages) -> str:
    """The translation with each copied or garbled figure in its own language's conventions.

    >>> with_numbers_carried("It is $1,250.50.", "Es sind $1,250,50.", ("en", "de"))
    'Es sind $1.250,50.'

    No number, sign or word is added or deleted.
    """
    by_digits: dict[str, list[Figure]] = {}
    for figure in find(NUMBER, source):
        by_digits.setdefault(_digits(figure.text), []).append(figure)
    if not (by_digits and all(map(locale_of, languages))):
        return translation
    places: dict[str, list[Figure]] = {}
    for place in find(NUMBER, translation):
        places.setdefault(_digits(place.text), []).append(place)
    edits = []
    for digits in by_digits.keys() & places.keys():
        figures = by_digits[digits]
        # With both 1.5 and 15 on either side, nothing tells which one a figure stands for.
        if len({figure.text for figure in figures}) == 1 and len(places[digits]) <= len(figures):
            edits += [
                (place, _mended(figures[0], source, place, translation, languages))
                for place in places[digits]
            ]
    return rewritten(translation, edits)


def rewritten(text: str, edits: Iterable[tuple[Figure, str]]) -> str:
    return spliced(text, ((figure.start, figure.end, new) for figure, new in edits))


def is_a_label(figure: Figure, text: str) -> bool:
    """Whether it names something, as in `section 1.125`, and so has no value to convert."""
    if _UNIT.match(text, figure.end):
        return False
    start = before(figure, text)
    is_named = "," not in figure.text and _BEFORE_A_LABEL.search(start)
    return bool(is_named or _BEFORE_CODE.search(start))


def minus_before(figure: Figure, text: str) -> str:
    """Its minus sign, if it has one. The dash of `10-20` or `A-4` is none."""
    found = _MINUS.search(text, max(0, figure.start - 3), figure.start)
    return found[1] if found else ""


def says_minus(text: str, language: str) -> bool:
    """Whether it has the language's word for minus, or for the zero of "below zero"."""
    words = [spelt.split()[0] for spelt in spellings(-1, base_language(language))]
    return any(word in text.lower() for word in words) or bool(find_spelt("0", text, language))


def before(figure: Figure, text: str) -> str:
    return text[max(0, figure.start - _NEAR) : figure.start]


def find_spelt(number: str, text: str, language: str) -> list[Figure]:
    """Where the text has this value in words, such as `deux`, `deuxième` or `février` for 2."""
    pattern = _spelling_pattern(number, base_language(language))
    return find(pattern, text) if pattern else []


@functools.lru_cache(maxsize=4096)
def spellings(number: int, language: str) -> tuple[str, ...]:
    """As a cardinal and an ordinal, in each gender and case that CLDR has."""
    if not (engine := _engine(language)):
        return ()
    words = set(_OTHER_WORDS.get(language, {}).get(str(number), []))
    for purpose in (FormatPurpose.CARDINAL, FormatPurpose.ORDINAL):
        try:
            words.update(engine.format_number(number, purpose).text_by_ruleset.values())
        except Exception:  # Its errors have no common class. Some languages lack such rules.
            continue
    return tuple(sorted(filter(str.strip, words), key=lambda word: (-len(word), word)))


@functools.lru_cache(maxsize=256)
def locale_of(language: str) -> Locale | None:
    """With its region's conventions, where Babel has them: `de-CH` differs from `de`."""
    for name in (language_tag(language), base_language(language)):
        try:
            return Locale.parse(name, sep="-")
        except (UnknownLocaleError, ValueError):
            continue
    return None


def _mended(
    figure: Figure, source: str, place: Figure, translation: str, languages: Languages
) -> str:
    """`place` has the figure's digits, and may have other separators."""
    text, theirs = place.text, read(place.text, languages[1])
    units = _UNIT.match(source, figure.end), _UNIT.match(translation, place.end)
    if len({unit[0].strip().lower() for unit in units if unit}) > 1:
        return text  # 1,500 g may rightly have become 1,500 kg.
    if text == figure.text:
        return carried(figure, source, languages)
    number = read(figure.text, languages[0])
    if number is None or number == theirs or is_a_label(figure, source):
        return text
    if theirs is not None and _next_letters(figure, source) != _next_letters(place, translation):
        return text  # 1.5 cm may rightly have become 15 mm.
    if theirs is None and not (_is_grouped(figure.text, number) or _is_an_amount(figure, source)):
        return text
    return written(number, languages[1], _is_grouped(figure.text, number)) or text


def _next_letters(figure: Figure, text: str) -> str:
    return re.split(r"[^\w%°]", text[figure.end : figure.end + _NEAR].lstrip())[0]


def _is_an_amount(figure: Figure, text: str) -> bool:
    if re.match(r"\d{3}\.\d+[a-z]\b", text[figure.start : figure.end + 2]):  # 802.11g
        return False
    return bool(_UNIT.match(text, figure.end) or _CURRENCY.search(before(figure, text)))


def _is_grouped(figure: str, number: Decimal) -> bool:
    return len(re.findall(r"\D", figure)) > f"{number:f}".count(".")


def _digits(figure: str) -> str:
    return re.sub(r"\D", "", figure)


@functools.lru_cache(maxsize=4096)
def _spelling_pattern(number: str, language: str) -> re.Pattern[str] | None:
    if not (re.fullmatch(r"0|[1-9][0-9]{0,3}", number) and int(number) <= _LARGEST_SPELT):
        return None
    options = [re.escape(word).replace(r"\-", "[- ]") for word in spellings(int(number), language)]
    if 1 <= int(number) <= 12 and (locale := locale_of(language)):
        # In its own case, so that "may" is no month.
        options.append(f"(?-i:{re.escape(get_month_names(locale=locale)[int(number)])})")
    left, right = ("", "") if language in WITHOUT_SPACES else (r"(?<![\w-])", r"(?!\w)")
    return re.compile(f"{left}(?:{'|'.join(options)}){right}", re.I) if options else None


@functools.cache
def _engine(language: str) -> RbnfEngine | None:
    is_known = language in RbnfEngine.get_supported_languages()
    return RbnfEngine.for_language(language) if is_known else None
