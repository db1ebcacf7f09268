"""What the heading of a table's column says: "en-US", "French (Canada)", "Target term"."""

import functools
import re
from collections.abc import Sequence
from typing import NamedTuple

from babel import localedata
from babel.core import Locale

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.text.detection import is_plainly_in
from nmt_keras_ol.text.languages import Languages, base_language, distance, same_language, suiting

HEADER_ROWS = 10  # A title, a date and the like may stand above it.
_HEADING_CHARACTERS = 100
_SAMPLE_CHARACTERS = 5000
_CODE = re.compile(r"[a-z]{2,3}(?:[-_@](?:[a-z]{2}|\d{3}|[a-z]{4}|latin|cyrillic)){0,2}")
_WORD = re.compile(r"[^\W_]+")
_TERM = {"term", "terms", "terme", "termes", "word", "words", "text", "language", "langue"}
_SOURCE = {"source", "src", "original"}
_TARGET = {"target", "trg", "tgt", "translation", "translated", "cible", "traduction"}
_STATUS = {"status", "state", "statut", "forbidden", "deprecated", "info"}
_KEYS = {"key", "id", "no", "identifier", "name", "code", "string id"}
_TEXTS = {"text", "string", "value", "message", "label", "content", "source"}
_ASIDE = re.compile(r"[(\[](.*?)[)\]]")


class Heading(NamedTuple):
    language: str = ""
    role: str = ""  # "source", "target", "term" or "status". Empty for a comment and the like.

    @property
    def holds_terms(self) -> bool:
        return self.role in ("source", "target", "term")


def read_heading(text: str, languages: Languages) -> Heading:
    """A word that is not known makes it a comment, as in "Definition (French)" or "fr_note"."""
    text = text.strip().lower()
    if len(text) > _HEADING_CHARACTERS:
        return Heading()
    if language := _language(text, languages):
        return Heading(language, "term")
    title, asides = _ASIDE.sub(" ", text).strip(), _ASIDE.findall(text)
    words = _WORD.findall(title)
    others = [word for word in words if word not in _TERM | _SOURCE | _TARGET | _STATUS]
    named = [_language("-".join(others), languages), _language(" ".join(others), languages)]
    if _STATUS.intersection(words):
        role = "status"
    elif not words or (others and not any(named)):
        return Heading()
    elif _SOURCE.intersection(words):
        role = "source"
    else:
        role = "target" if _TARGET.intersection(words) else "term"
    named += [_language(aside.strip(), languages) for aside in asides]
    return Heading(next(filter(None, named), ""), role)


def columns_of(
    cells: Sequence[str], headings: Sequence[Heading], side: int, languages: Languages
) -> list[int]:
    """Those of one side, the nearest first: by language, else such as "Source", else "Term"."""
    terms = {column: heading for column, heading in enumerate(headings) if heading.holds_terms}
    codes = codes_on_side([heading.language for heading in terms.values()], side, languages)
    named = [n for code in codes for n, heading in terms.items() if heading.language == code]
    # "ID" and "No" are more often above row numbers than above Indonesian and Norwegian.
    if sure := [column for column in named if cells[column].strip().lower() not in _KEYS]:
        return sure
    for role in (("source", "term"), ("target",))[side]:
        if unnamed := [n for n, each in terms.items() if each == Heading("", role)]:
            return unnamed[:1]
    return named[-1:]


def codes_on_side(codes: Sequence[str], side: int, languages: Languages) -> list[str]:
    """A model between two regions of one language takes only their very codes."""
    found = suiting(codes, languages[side])
    if same_language(*languages):
        return [code for code in found if not distance(code, languages[side])]
    return found


def refuse_other_headings(
    cells: Sequence[str], place: str, languages: Languages, is_first: bool = True
) -> None:
    """For a row of a table in which no header names our two languages.

    A pair such as "English" with its translation names one language twice, and is no header.
    """
    texts = [cell.strip() for cell in cells if cell.strip()]
    headings = (read_heading(text, languages) for text in texts)
    named = [each.language for each in headings if each.holds_terms and each.language]
    has_ours = any(base_language(each) in map(base_language, languages) for each in named)
    if any(not same_language(named[0], each) for each in named):
        is_a_header = has_ours or is_first
    else:
        has_keys = texts[0].lower() in _KEYS and texts[1].lower() in _TEXTS
        is_a_header = is_first and (has_keys or (has_ours and len(named) == 1))
    if is_a_header:
        raise InputError(
            f"{place} names the columns {', '.join(texts)[:200]}, but the model is "
            f"{' to '.join(languages)}: write {languages[0]} above the text, and {languages[1]} "
            "above a column for its translation"
        )


def refuse_reversed(pairs: Sequence[Sequence[str]], name: str, languages: Languages) -> None:
    """For two columns that have no headings."""
    first, second = (" ".join(pair[side] for pair in pairs)[:_SAMPLE_CHARACTERS] for side in (0, 1))
    if is_plainly_in(first, *languages[::-1]) and is_plainly_in(second, *languages):
        raise InputError(
            f"{name} seems to have {languages[1]} before {languages[0]}: write each one's code "
            "above its column"
        )


def _language(text: str, languages: Languages) -> str:
    is_ours = any(same_language(text, language) for language in languages)
    if _CODE.fullmatch(text) and (is_ours or localedata.exists(base_language(text))):
        return text
    names, regions = _names(languages)
    words = _WORD.findall(text)
    for count in range(len(words), 0, -1):  # memoQ writes English_United_States.
        name, region = " ".join(words[:count]), " ".join(words[count:])
        if name in names and not region:
            return names[name]
        if name in names and region in regions:
            return f"{names[name]}-{regions[region]}"
    return ""


@functools.cache
def _names(languages: Languages) -> tuple[dict[str, str], dict[str, str]]:
    """The codes of languages, and of regions, by their names in English and in `languages`."""
    names, regions = {}, {"uk": "gb", "simplified": "hans", "traditional": "hant"}
    for reader in filter(localedata.exists, (*map(base_language, languages), "en")):
        locale = Locale(reader)
        for code, name in locale.languages.items():
            if localedata.exists(base_language(code)):
                names[" ".join(_WORD.findall(name.lower()))] = code
        for code, name in locale.territories.items():
            regions[code.lower()] = regions[" ".join(_WORD.findall(name.lower()))] = code.lower()
    return names, regions
