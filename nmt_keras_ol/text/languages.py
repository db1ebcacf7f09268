"""Language codes as people write them, and the script that each language is written in."""

import functools
import re
from collections.abc import Iterable

import regex
from langcodes import Language, LanguageTagError, tag_distance

Languages = tuple[str, str]  # Of the source, and of the target

# Gettext's modifiers, and the names that Windows once gave to the two Chinese scripts.
_SCRIPT_NAMES = {"latin": "latn", "cyrillic": "cyrl", "chs": "hans", "cht": "hant"}
_ANOTHER_NAME = 1  # The distance of `no` from `nb`. That of two languages is at least 4.
EAST_ASIAN_LETTER = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
_RIGHT_TO_LEFT = {"arab", "aran", "hebr", "syrc", "thaa", "nkoo", "adlm", "rohg"}
_EAST_ASIAN = {"hans", "hant", "hani", "jpan", "kore", "hang"}
_SHAPED = {"deva", "beng", "guru", "gujr", "orya", "taml", "telu", "knda", "mlym", "sinh"}
_SHAPED |= {"thai", "laoo", "khmr", "mymr", "tibt"}


def language_code(language: str) -> str:
    """`fr` for `fr`, `FR-ca` and `fr_FR`. Unlike `base_language`, it keeps `sr@latin` whole."""
    return language_tag(language).partition("-")[0].strip().lower()


def language_tag(language: str) -> str:
    """As XML writes it: `fr-FR` for `fr_FR`."""
    return language.replace("_", "-")


def base_language(language: str) -> str:
    """Without its region, script or charset: `sr` for `sr@latin` and `sr_RS.UTF-8`."""
    return _subtags(language)[0]


def base_languages(languages: Languages) -> Languages:
    return base_language(languages[0]), base_language(languages[1])


@functools.lru_cache(maxsize=4096)
def same_language(a: str, b: str) -> bool:
    """Regions may differ, but scripts may not: `fr-CA` is `fre_FR`, and `zh-TW` is not `zh-CN`.

    A bare code, such as `sr` or `zh`, stands for every script.
    """
    bases = base_language(a), base_language(b)
    if bases[0] != bases[1] and not (
        all(_parsed(base).language for base in bases)
        and tag_distance(_parsed(bases[0]), _parsed(bases[1])) <= _ANOTHER_NAME
    ):
        return False
    is_bare = len(_subtags(a)) == 1 or len(_subtags(b)) == 1
    return is_bare or likely_script(a) == likely_script(b)


@functools.lru_cache(maxsize=256)
def distance(code: str, wanted: str) -> int:
    """How far one form of a language is from another. Only the very same code is at 0."""
    if _subtags(code) == _subtags(wanted):
        return 0
    return 1 + tag_distance(_parsed(wanted), _parsed(code))


def is_of_another_region(code: str, wanted: str) -> bool:
    """So is `pt-BR` for `pt_PT`. A code with no region is of all."""
    regions = _parsed(code).territory, _parsed(wanted).territory
    return all(regions) and regions[0] != regions[1]


def suiting(codes: Iterable[str], wanted: str) -> list[str]:
    """Those of a file's codes that are read for `wanted`, the nearest first.

    Another region stands in only if the file has nothing else in the language.
    """
    alike = [code for code in dict.fromkeys(codes) if same_language(code, wanted)]
    own = [code for code in alike if not is_of_another_region(code, wanted)]
    has_the_region = any(_parsed(code).territory for code in own)
    return sorted(own if has_the_region else alike, key=lambda code: distance(code, wanted))


@functools.lru_cache(maxsize=256)
def likely_script(language: str) -> str:
    """The one that the code names, or else the usual one in its region: `hant` for `zh-TW`."""
    parsed = _parsed(language)
    is_known = parsed.language and Language.make(parsed.language).is_valid()
    return ((parsed.maximize() if is_known else parsed).script or "").lower()


@functools.lru_cache(maxsize=1024)
def _parsed(language: str) -> Language:
    """Its subtags may come in any order, as in `sr_RS@latin`. What is no code has no language."""
    base, *rest = (_SCRIPT_NAMES.get(subtag, subtag) for subtag in _subtags(language))
    scripts = [each for each in rest if re.fullmatch("(?!euro)[a-z]{4}", each)]
    regions = [each for each in rest if re.fullmatch("[a-z]{2}|[0-9]{3}", each)]
    try:
        return Language.get("-".join([base, *scripts[:1], *regions[:1]]))
    except LanguageTagError:
        return Language.make()


@functools.lru_cache(maxsize=1024)
def _subtags(language: str) -> tuple[str, ...]:
    without_charset_or_private_use = re.sub(r"\.[^@]*|[-_]x[-_].*", "", language.strip().lower())
    return tuple(re.split("[-_@]", without_charset_or_private_use))


def is_right_to_left(language: str) -> bool:
    return likely_script(language) in _RIGHT_TO_LEFT


def is_east_asian(language: str) -> bool:
    return likely_script(language) in _EAST_ASIAN


def is_complex(language: str) -> bool:
    """Office's word for a script whose letters change their shape or their order."""
    return likely_script(language) in _RIGHT_TO_LEFT | _SHAPED
