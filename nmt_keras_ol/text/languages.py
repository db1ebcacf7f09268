"""Language codes as people write them."""

import functools
import re

from babel.core import get_global

# Gettext's modifiers, and the names that Windows once gave to the two Chinese scripts.
_SCRIPT_NAMES = {"latin": "latn", "cyrillic": "cyrl", "chs": "hans", "cht": "hant"}


def language_code(language: str) -> str:
    """`fr` for `fr`, `FR-ca` and `fr_FR`."""
    return language_tag(language).partition("-")[0].strip().lower()


def language_tag(language: str) -> str:
    """As XML writes it: `fr-FR` for `fr_FR`."""
    return language.replace("_", "-")


def same_language(a: str, b: str) -> bool:
    """Regions may differ, but scripts may not: `fr-CA` is `fr_FR`, and `zh-TW` is not `zh-CN`.

    A bare code, such as `sr` or `zh`, stands for every script.
    """
    if base_language(a) != base_language(b):
        return False
    is_bare = len(_subtags(a)) == 1 or len(_subtags(b)) == 1
    return is_bare or likely_script(a) == likely_script(b)


def base_language(language: str) -> str:
    """Without its region, script or charset: `sr` for `sr@latin` and `sr_RS.UTF-8`."""
    return _subtags(language)[0]


@functools.lru_cache(maxsize=256)
def likely_script(language: str) -> str:
    """The one that the code names, or else the usual one in its region: `hant` for `zh-TW`."""
    base, *rest = _subtags(language)
    for subtag in rest:
        script = _SCRIPT_NAMES.get(subtag, subtag)
        if len(script) == 4 and script.isalpha() and script != "euro":
            return script
    likely = get_global("likely_subtags")
    for key in [*(f"{base}_{region.upper()}" for region in rest), base]:
        if key in likely:
            return str(likely[key]).split("_")[1].lower()
    return ""


@functools.lru_cache(maxsize=256)
def _subtags(language: str) -> tuple[str, ...]:
    without_charset_or_private_use = re.sub(r"\.[^@]*|[-_]x[-_].*", "", language.strip().lower())
    return tuple(re.split("[-_@]", without_charset_or_private_use))
