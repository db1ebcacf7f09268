"""Whether a translation has its source's numbers, by their values, and no others."""

import functools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from babel.dates import get_month_names
from text_to_num import find_numbers

from nmt_keras_ol.adaptation.checks.finding import Finding
from nmt_keras_ol.adaptation.checks.passage import Passage
from nmt_keras_ol.markup import numbers
from nmt_keras_ol.markup.numbers import Figure, Languages

_READ_IN_WORDS = ("da", "de", "en", "es", "fr", "it", "nl", "pt")  # By text2num
# Words that a translator may turn into a figure: half an hour is 30 minutes.
_AMOUNTS = {
    "en": r"half|halv|quarter|dozen|fortnight|decade|centur|noon|midday|midnight|daily|weekly|annual"
    r"|couple|pair|double|triple|an? (?:hour|day|week|month|year)|[a-z]+ties\b|clock",
    "fr": r"demi|moitié|quart|tiers|[a-z]+aine|décennie|siècle|midi|minuit|quotidien|semestre"
    r"|trimestre|paire|double|triple|une? (?:heure|jour|semaine|mois|an)",
    "de": r"\w*(?:halb|hälfte|viertel|drittel|dutzend|jahrzehnt|jahrhundert|mittag|mitternacht|paar"
    r"|täglich|doppel|quartal|beide|ziger)|eine[mnr]? (?:stunde|tag|woche|monat|jahr)",
}
_AMOUNT = {language: re.compile(rf"\b(?:{words})", re.I) for language, words in _AMOUNTS.items()}
_ONE = re.compile(r"\b(?:an?|each|every|per|chaque|seule?|jede\w?|pro)\b", re.I)
_LARGEST_IN_PROSE = 12  # Up to here a number hides in words such as "triple" and "bilingual".
_TOKEN = re.compile(r"[^\W\d]+(?:-[^\W\d]+)*|\S")
_CLOCK = re.compile(r"(?<![\d.,:])(\d\d?)(?:[:.](\d\d))?(?::\d\d)?\s?([ap])\.?\s?m\b", re.I)
_FULL_HOUR = re.compile(r"\d\s?[:h]\s?$")
_SMALL_DIGITS = re.compile("[⁰¹²³⁴-⁹]+|[₀-₉]+|[¼-¾⅓-⅞]")
_LETTER = re.compile(r"[A-Za-z][-^]?$")
_ROMAN = re.compile(r"\b(X{0,3})(IX|IV|V?I{0,3})(?<=[XVI])(?:e|er|ème|ᵉ)?\b")
_ROMAN_UNITS = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"]

Value = Decimal | str  # What has no value, such as version 4.4.1, stands for itself.


class _Number(NamedTuple):
    text: str
    values: frozenset[Value]  # Any of them will do.
    parts: tuple[Decimal, ...] = ()  # It may be several numbers, as a date is.
    is_negative: bool = False
    is_optional: bool = False  # The other text need not have it.
    is_in_a_word: bool = False  # As in CO2, which may stand for "carbon dioxide"
    is_spelt: bool = False
    scaled: Decimal | None = None  # With the "million" after it


class _Token(NamedTuple):
    """A word, as text2num takes it."""

    word: str

    def text(self) -> str:
        return self.word

    def nt_separated(self, previous: "_Token") -> bool:
        return False

    def not_a_number_part(self) -> bool:
        return self.word in ("o", "O")  # It would be a zero.


def number_findings(source: Passage, target: Passage, languages: Languages) -> list[Finding]:
    """`languages` have their regions, since Swiss German writes a number in its own way."""
    ours, theirs = _numbers(source.text, languages[0]), _numbers(target.text, languages[1])
    if not (ours or theirs):
        return []
    missing, added = _unpaired(ours, theirs, target), _unpaired(theirs, ours, source)
    # A number that is gone while another has come is a changed one. Alone, it may have a reason.
    if not (missing and added):
        missing = [n for n in _absent(missing, theirs) if _must_be_kept(n, target)]
        added = [n for n in _absent(added, ours) if not n.is_in_a_word and _must_be_kept(n, source)]
    messages = []
    for number in [number for number in added if any(number.text == m.text for m in missing)]:
        messages.append(f"{number.text} has another value in the translation’s language")
        missing, added = ([n for n in side if n.text != number.text] for side in (missing, added))
    faults = {
        "Missing number": missing,
        "Number not in the source": added,
        "Missing minus sign": _only_negative(ours, theirs, target),
        "Minus sign not in the source": _only_negative(theirs, ours, source),
    }
    for fault, found in faults.items():
        if found:
            messages.append(f"{fault}: {', '.join(dict.fromkeys(each.text for each in found))}")
    return [Finding("number", message) for message in dict.fromkeys(messages)]


def _unpaired(ours: list[_Number], theirs: list[_Number], other: Passage) -> list[_Number]:
    """Those left when each has taken one of `theirs`, or been found in the other's words."""
    free = Counter(value for number in theirs for value in [*number.values, *number.parts])
    known = set(free)
    scales = {value: number.scaled for number in theirs for value in number.values}
    in_words = functools.cache(lambda value: _has_in_words(other, value))
    left = []
    for number in ours:
        if number.is_optional:
            continue
        values = number.values
        if number.scaled:  # 3 billion is not the French 3 billions.
            values = frozenset(v for v in values if scales.get(v) in (None, number.scaled))
        if shared := [value for value in values if free[value] > 0]:
            free.subtract(() if number.is_spelt else shared)
        elif not (
            (not number.is_in_a_word and any(map(in_words, values)))
            or (number.parts and all(part in known or in_words(part) for part in number.parts))
        ):
            left.append(number)
    return left


def _absent(ours: list[_Number], theirs: list[_Number]) -> list[_Number]:
    """Without those that the other text only has fewer times."""
    known = {value for number in theirs for value in [*number.values, *number.parts]}
    return [number for number in ours if known.isdisjoint(number.values)]


def _must_be_kept(number: _Number, target: Passage) -> bool:
    """Whether it is missed even though no other number has taken its place."""
    value = min((value for value in number.values if isinstance(value, Decimal)), default=None)
    is_small = value is not None and value <= _LARGEST_IN_PROSE
    if number.is_spelt:
        return target.language in _AMOUNT and not (is_small or _has_an_amount(target))
    if target.language not in _AMOUNT:
        return value is None or (value > 100 and value % 100 != 0)
    return not (_has_an_amount(target) and _may_be_an_amount(number))


def _has_an_amount(passage: Passage) -> bool:
    return bool(_AMOUNT[passage.language].search(passage.text))


def _may_be_an_amount(number: _Number) -> bool:
    return any(
        isinstance(value, Decimal) and (value % 5 == 0 or value * 4 % 1 == 0 and value <= 24)
        for value in number.values
    )


def _only_negative(ours: list[_Number], theirs: list[_Number], other: Passage) -> list[_Number]:
    if not (negative := [number for number in ours if number.is_negative]):
        return []
    signed = {value for number in theirs if number.is_negative for value in number.values}
    unsigned = {value for number in theirs for value in number.values} - signed
    dashed = set(re.findall(r"[-−–‑]\s?(\d+)", other.text))
    lost = [n for n in negative if n.values & unsigned and re.split(r"\D", n.text)[1] not in dashed]
    return [] if not lost or numbers.says_minus(other.text, other.language) else lost


def _numbers(text: str, language: str) -> list[_Number]:
    hours = (
        {clock.start(): clock for clock in _CLOCK.finditer(text)}
        if ":" in text or "m" in text.lower()
        else {}
    )
    found = [
        _in_digits(Figure(*match.span(), match[0]), text, language, hours.get(match.start()))
        for match in numbers.NUMBER.finditer(text)
    ]
    for match in _SMALL_DIGITS.finditer(text):
        parts = [Decimal(part) for part in unicodedata.normalize("NFKC", match[0]).split("⁄")]
        values = frozenset([*parts, parts[0] / parts[-1]] if len(parts) > 1 else parts)
        found.append(_Number(match[0], values, is_optional=True))
    return [*found, *_in_words(text, numbers.language_code(language))]


def _in_digits(figure: Figure, text: str, language: str, clock: re.Match[str] | None) -> _Number:
    before, after = numbers.before(figure, text), text[figure.end : figure.end + 24]
    amounts = numbers.readings(figure.text, language)
    is_well_formed = numbers.read(figure.text, language) is not None
    values: set[Value] = set(amounts)
    if not is_well_formed or numbers.is_a_label(figure, text):
        values.add(figure.text)
    runs = [Decimal(run) for run in re.findall(r"\d+", figure.text)]
    is_one_number = is_well_formed and not re.search(r"\s", figure.text) and not clock
    is_a_list = numbers.is_a_label(figure, text) and "," in figure.text
    parts = [] if len(runs) == 1 or (is_one_number and not is_a_list) else runs
    if clock:
        hour = runs[0] % 12 + (12 if clock[3] in "pP" else 0)
        values |= {hour, hour or Decimal(24)} if len(runs) == 1 or not runs[1] else set()
        parts = [hour, *runs[1:]] if parts else []
    if re.fullmatch(r"(?:19|20)\d\d", figure.text) and re.match(r"'?s\b|er", after):
        values.add(runs[0] % 100)  # The 1960s are "les années 60".
    if year := re.search(r"\b(19|20)\d\d[-–/]$", before):
        values.add(Decimal(year[1] + figure.text) if figure.text.isdecimal() else figure.text)
    scale, is_a_word = _scale(after, language)
    values |= {amount * scale for amount in amounts}
    sign = numbers.minus_before(figure, text)
    return _Number(
        sign[:1] + figure.text,
        frozenset(values),
        tuple(parts),
        is_negative=bool(sign),
        is_optional=figure.text == "00" and bool(_FULL_HOUR.search(before)),
        is_in_a_word=bool(_LETTER.search(before)),
        scaled=min(amounts) * scale if amounts and is_a_word else None,
    )


def _in_words(text: str, language: str) -> Iterator[_Number]:
    if language not in _READ_IN_WORDS:
        return
    words = _TOKEN.findall(text)
    for found in find_numbers(list(map(_Token, words)), language, 0):
        value = Decimal(f"{found.value:f}").normalize()
        # "Un" is an article, "second" a unit, and the "million" of "3 million" no number.
        follows_a_figure = found.start > 0 and words[found.start - 1].isdecimal()
        is_optional = value.as_tuple().digits in ((0,), (1,)) and value != 10
        is_in_part = not {"half", "demi", "demie"}.isdisjoint(words[found.end : found.end + 3])
        is_optional = is_optional or found.is_ordinal or follows_a_figure or is_in_part
        spelt = " ".join(words[found.start : found.end])
        yield _Number(spelt, frozenset([value]), is_optional=is_optional, is_spelt=True)


def _has_in_words(passage: Passage, value: Value) -> bool:
    """As a month, in Roman numerals, or in a word that text2num does not read: `zweistellig`."""
    if isinstance(value, str) or value > 1000 or value % 1:
        return False
    number = int(value)
    if number == 1 and _ONE.search(passage.text):
        return True
    if any(10 * len(t) + _ROMAN_UNITS.index(u) == number for t, u in _ROMAN.findall(passage.text)):
        return True
    if 1 <= number <= 12 and _month(number, passage.language).search(passage.text):
        return True
    if passage.language == "de" and number <= _LARGEST_IN_PROSE:
        words = numbers.spellings(number, "de")
        return any(key.startswith(words) for key in passage.keys)
    return bool(numbers.find_spelt(str(number), passage.text, passage.language))


@functools.lru_cache(maxsize=256)
def _month(number: int, language: str) -> re.Pattern[str]:
    if not (locale := numbers.locale_of(language)):
        return re.compile("(?!)")
    names = (get_month_names(width, locale=locale)[number] for width in ("wide", "abbreviated"))
    forms = (form for name in names for form in (name.rstrip("."), name.capitalize()))
    return re.compile(rf"\b(?:{'|'.join(map(re.escape, forms))})(?!\w)")


def _scale(after: str, language: str) -> tuple[Decimal, bool]:
    """What the "million" or "k" at its start multiplies by, and whether that is a whole word."""
    after = after.lstrip()
    for word, scale, is_a_word in _scales(language):
        rest = after[len(word) :][:1]
        if after.startswith(word) and not (word.isascii() and rest.isalpha()):
            return scale, is_a_word
    return Decimal(1), False


@functools.lru_cache(maxsize=64)
def _scales(language: str) -> list[tuple[str, Decimal, bool]]:
    """From CLDR's compact formats, such as "00 million" for 10,000,000."""
    locale, found = numbers.locale_of(language), set()
    for length, by_count in (locale.compact_decimal_formats if locale else {}).items():
        for magnitude, pattern in (each for one in by_count.values() for each in one.items()):
            zeros = pattern.pattern.count("0")
            if zeros and (word := re.sub(r"[0\s'.]", "", pattern.pattern)):
                is_a_word = length == "long" and word.isascii()
                found.add((word, Decimal(magnitude) / 10 ** (zeros - 1), is_a_word))
    return sorted(found, key=lambda each: (-len(each[0]), each))
