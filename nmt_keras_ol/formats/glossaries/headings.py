"""What the heading of a glossary's column says: "en-US", "French (Canada)", "Target term"."""

import functools
import re
from typing import NamedTuple

from babel import localedata
from babel.core import Locale

from nmt_keras_ol.formats.bilingual.base import Languages
from nmt_keras_ol.text.languages import base_language

_CODE = re.compile(r"[a-z]{2,3}(?:[-_@](?:[a-z]{2}|\d{3}|[a-z]{4}|latin|cyrillic)){0,2}")
_WORD = re.compile(r"[^\W_]+")
_TERM = {"term", "terms", "terme", "termes", "word", "words", "text", "language", "langue"}
_SOURCE = {"source", "src", "original"}
_TARGET = {"target", "trg", "tgt", "translation", "translated", "cible", "traduction"}
_STATUS = {"status", "state", "statut", "forbidden", "deprecated", "info"}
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


def _language(text: str, languages: Languages) -> str:
    if _CODE.fullmatch(text) and localedata.exists(base_language(text)):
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
