"""A glossary file's entries, and the rule that leaves each term one translation."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from nmt_keras_ol.formats.bilingual.base import Pair
from nmt_keras_ol.text.languages import distance
from nmt_keras_ol.text.spacing import folded

TERM_CHARACTERS = 200
_EXAMPLES = 3
_REJECTED = re.compile(
    r"deprecat|supersed|obsolet|forbid|reject|non.?term|not.?recommended|do not use|d[ée]conseill"
)
_PREFERRED = re.compile(r"(?<!not )(?<!non-)preferred")


class Translation(NamedTuple):
    text: str
    language: str  # As the file names it. Empty if it does not.
    status: str = ""  # In lower case
    is_a_machines: bool = False


class Concept(NamedTuple):
    """A row of a table, or an entry of a termbase."""

    place: str
    sources: list[str]
    translations: list[Translation]


class GlossaryFile(NamedTuple):
    terms: list[Pair]
    warnings: list[str]  # A line for each kind of thing that was left out


class _Choice(NamedTuple):
    rank: tuple[int, bool]  # The lowest wins.
    source: str
    target: str


def chosen_terms(concepts: Iterable[Concept], name: str, target_language: str) -> GlossaryFile:
    """Of several translations: the one in the nearest language, a preferred one, the first."""
    chosen: dict[str, _Choice] = {}
    untranslated, drafts, too_long = [], [], []
    ambiguous: dict[str, str] = {}
    for place, sources, translations in concepts:
        sources = list(filter(None, map(tidied, sources)))
        options = _options(translations, target_language)
        if not sources:
            continue
        if any(len(text) > TERM_CHARACTERS for text in (*sources, *(t for _, t in options))):
            too_long.append(place)
            continue
        if not any(translation.text.strip() for translation in translations):
            untranslated.append(f"{sources[0]} ({place})")
        if any(translation.is_a_machines for translation in translations):
            drafts.append(f"{sources[0]} ({place})")
        for source in sources:
            key = source if source.isupper() else folded(source)  # "IT" is not "it".
            for rank, target in options:
                if key not in chosen or rank < chosen[key].rank:
                    chosen[key] = _Choice(rank, source, target)
                    ambiguous.pop(key, None)
                elif rank == chosen[key].rank and folded(target) != folded(chosen[key].target):
                    ambiguous.setdefault(
                        key, f"{source} is {chosen[key].target}, not {target} ({place})"
                    )
    remarks = {
        "with several translations, of which the first is used": list(ambiguous.values()),
        "left out, with no translation": untranslated,
        "left out, as a machine draft": drafts,
        f"left out, with over {TERM_CHARACTERS} characters": too_long,
    }
    warnings = [warning_about(name, what, cases) for what, cases in remarks.items() if cases]
    return GlossaryFile([(each.source, each.target) for each in chosen.values()], warnings)


def tidied(term: str) -> str:
    """A no-break space inside it is kept, as it is a part of the spelling."""
    return re.sub(r"[ \t\r\n]+", " ", unicodedata.normalize("NFC", term)).strip()


def _options(
    translations: Sequence[Translation], wanted: str
) -> list[tuple[tuple[int, bool], str]]:
    options = []
    for text, language, status, is_a_machines in translations:
        if (text := tidied(text)) and not (is_a_machines or (status and _REJECTED.search(status))):
            is_preferred = bool(status and _PREFERRED.search(status))
            options.append(((distance(language or wanted, wanted), not is_preferred), text))
    return options


def warning_about(name: str, what: str, cases: Sequence[str]) -> str:
    count = "1 term" if len(cases) == 1 else f"{len(cases):,} terms"
    more = "; …" if len(cases) > _EXAMPLES else ""
    return f"{name}: {count} {what}: {'; '.join(cases[:_EXAMPLES])}{more}"
