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
from nmt_keras_ol.adaptation.checks.vocabulary import are_known
from nmt_keras_ol.markup import numbers
from nmt_keras_ol.markup.numbers import Figure
from nmt_keras_ol.text.languages import Languages, base_language

_READ_IN_WORDS = ("da", "de", "en", "es", "fr", "it", "nl", "pt")  # By text2num
# Words of the known languages, and the figures that a translator may turn them into.
_AMOUNTS = {
    r"an?|each|every|per|chaque|seule?|jede\w?|pro": "1",
    r"half|halves|demie?|moitié|\w*halb\w*|hälfte": "0.5 1.5 2.5 2 6 12 18 30 50 90 500",
    r"quarter\w*|quarts?|trimestre\w*|\w*viertel\w*|quartal\w*": "0.25 0.75 3 4 15 25 45 75",
    r"couple|pair|paire|paar|double\w*|doppel\w*|beide\w?": "2",
    r"triple\w*|tiers|drittel": "3",
    r"semestre\w*": "6",
    r"dozens?|douzaines?|dutzend\w*": "6 12 24",
    r"fortnight\w*|quinzaine|weeks|wochen": "14 15",
    r"decades?|décennies?|dizaines?|jahrzehnt\w*": "10",
    r"century|siècle|centaines?|jahrhundert": "100",
    r"(?:twen|thir|for|fif|six|seven|eigh|nine)ties|\w+(?:gt|[ae]nt)aine|\w+ziger": (
        "20 30 40 50 60 70 80 90"
    ),
    r"noon|midday|midnight|midi|minuit|mittag\w*|mitternacht": "0 12 24",
    r"(?:an?|one|une?|eine\w?) (?:minute|hour|heure|stunde)": "60",
    r"(?:a|one|une?|eine\w?) (?:day|jour|journée|tag)|daily|quotidien\w*|täglich\w*": "24",
    r"(?:a|one|une|eine\w?) (?:week|semaine|woche)": "7",
    r"(?:a|one|un|eine?\w?) (?:year|an|jahr)": "12 365",
}
_AMOUNT_WORDS = [
    (re.compile(rf"\b(?:{words})\b", re.IGNORECASE), set(map(Decimal, values.split())))
    for words, values in _AMOUNTS.items()
]
_MOST_IN_WORDS = 40  # Values that are looked for, so that a long text takes no quadratic time
_LARGEST_IN_PROSE = 12  # Up to here a number hides in words such as "triple" and "bilingual".
_TOKEN = re.compile(r"[^\W\d]+(?:-[^\W\d]+)*|\S")
_CLOCK = re.compile(r"(?<![\d.,:])(\d\d?)(?:[:.](\d\d))?(?::\d\d)?\s?([ap])\.?\s?m\b", re.I)
_FULL_HOUR = re.compile(r"\d\s?[:h]\s?$")
_SMALL_DIGITS = re.compile("[⁰¹²³⁴-⁹]+|[₀-₉]+|[¼-¾⅓-⅞]")
_LETTER = re.compile(r"[A-Za-z][-^]?$")
_ROMAN = re.compile(r"\b(X{0,3})(IX|IV|V?I{0,3})(?<=[XVI])(?:e|er|ème|ᵉ)?\b")
_ROMAN_UNITS = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"]

Value = Decimal | str  # A label, such as the 4.4.1 of a version, stands for itself.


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
    missing, added = _unpaired(ours, theirs, target), _unpaired(theirs, ours, source)
    # A number that is gone while another has come is a changed one. Alone, it may have a reason.
    if not (missing and added):
        missing = [n for n in _absent(missing, theirs) if _must_be_kept(n, target)]
        added = [n for n in _absent(added, ours) if _needs_a_source(n, source, target)]
    misread = {number.text for number in missing} & {number.text for number in added}
    messages = [
        f"{text} has another value in the translation’s language" for text in sorted(misread)
    ]
    missing, added = ([n for n in side if n.text not in misread] for side in (missing, added))
    faults = {
        "Missing number": missing,
        "Number not in the source": added,
        "Missing minus sign": _only_negative(ours, theirs, target),
        "Minus sign not in the source": _only_negative(theirs, ours, source),
    }
    for fault, found in faults.items():
        if found:
            messages.append(f"{fault}: {', '.join(dict.fromkeys(each.text for each in found))}")
    return [Finding("number", message) for message in messages]


def _unpaired(ours: list[_Number], theirs: list[_Number], other: Passage) -> list[_Number]:
    """Those left when each has taken one of `theirs`, or been found in the other's words."""
    free = Counter(value for number in theirs for value in [*number.values, *number.parts])
    known = set(free)
    in_digits = {value for number in theirs if not number.is_spelt for value in number.values}
    scales = {value: number.scaled for number in theirs for value in number.values}
    texts = {number.text for number in theirs}
    sought: dict[Value, bool] = {}

    def in_words(value: Value) -> bool:
        may_be_spelt = isinstance(value, Decimal) and value <= 1000
        if may_be_spelt and value not in sought and len(sought) < _MOST_IN_WORDS:
            sought[value] = _has_in_words(other, Decimal(value))
        return sought.get(value, False)

    left = []
    for number in ours:
        is_copied = number.text in texts and (number.text in number.values or number.text in known)
        if number.is_optional or is_copied:
            continue
        values = number.values & in_digits if number.is_in_a_word else number.values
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
    if not are_known(target.language):  # It may be in a word that nothing here reads.
        return not number.is_spelt and (value is None or (value > 100 and value % 100 != 0))
    return not (number.is_spelt and value is not None and value <= _LARGEST_IN_PROSE)


def _needs_a_source(number: _Number, source: Passage, target: Passage) -> bool:
    """Japanese has a figure in "not 1" for "none", and "2nd" for "secondary"."""
    is_idiom = not are_known(target.language) and len(number.text) == 1
    return not (number.is_in_a_word or is_idiom) and _must_be_kept(number, source)


def _only_negative(ours: list[_Number], theirs: list[_Number], other: Passage) -> list[_Number]:
    if not (negative := [number for number in ours if number.is_negative]):
        return []
    signed = {value for number in theirs if number.is_negative for value in number.values}
    unsigned = {value for number in theirs for value in number.values} - signed
    dashed = set(re.findall(r"[-−–‑]\s?(\d+)", other.text))
    lost = [n for n in negative if n.values & unsigned and re.split(r"\D", n.text)[1] not in dashed]
    return [] if not lost or numbers.says_minus(other.text, other.language) else lost


def _numbers(text: str, language: str) -> list[_Number]:
    hours = {clock.start(): clock for clock in _CLOCK.finditer(text)}
    found = [
        _in_digits(Figure(*match.span(), match[0]), text, language, hours.get(match.start()))
        for match in numbers.NUMBER.finditer(text)
    ]
    for match in _SMALL_DIGITS.finditer(text):
        parts = [Decimal(part) for part in unicodedata.normalize("NFKC", match[0]).split("⁄")]
        values = frozenset([*parts, parts[0] / parts[-1]] if len(parts) > 1 else parts)
        found.append(_Number(match[0], values, is_optional=True))
    return [*found, *_in_words(text, base_language(language))]


def _in_digits(figure: Figure, text: str, language: str, clock: re.Match[str] | None) -> _Number:
    before, after = numbers.before(figure, text), text[figure.end : figure.end + 24]
    amounts = numbers.readings(figure.text, language)
    is_well_formed = numbers.read(figure.text, language) is not None
    is_a_label = not figure.text.isdecimal() and numbers.is_a_label(figure, text)
    values: set[Value] = set(amounts)
    if is_a_label or not (is_well_formed or (amounts and figure.text.isdecimal())):
        values.add(figure.text)
    runs = [Decimal(run) for run in re.findall(r"\d+", figure.text)]
    is_one_number = is_well_formed and not re.search(r"\s", figure.text) and not clock
    is_a_list = is_a_label and "," in figure.text
    parts = [] if len(runs) == 1 or (is_one_number and not is_a_list) else runs
    if clock:
        hour = runs[0] % 12 + (12 if clock[3] in "pP" else 0)
        values |= {hour, hour or Decimal(24)} if len(runs) == 1 or not runs[1] else set()
        parts = [hour, *runs[1:]] if parts else []
    if re.fullmatch(r"(?:19|20)\d\d", figure.text) and re.match(r"'?s\b|er", after):
        values.add(runs[0] % 100)  # The 1960s are "les années 60".
    if year := re.search(r"\b(19|20)\d\d[-–](\d\d)$", before + figure.text):
        values.add(Decimal(year[1] + year[2]))  # 2010-11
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


def _has_in_words(passage: Passage, value: Decimal) -> bool:
    """As a month, in Roman numerals, or in a word that text2num does not read: `zweistellig`."""
    if are_known(passage.language) and any(
        value in values and words.search(passage.text) for words, values in _AMOUNT_WORDS
    ):
        return True
    if value % 1:
        return False
    number = int(value)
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
