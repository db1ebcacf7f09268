"""What a profile's memory has for a source: close matches, and the origin of a suggestion."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from nmt_keras_ol.adaptation.memory.post_edits import Memory, source_key
from nmt_keras_ol.markup.marks import blanked
from nmt_keras_ol.markup.markup import Markup
from nmt_keras_ol.markup.substitution import with_straight_quotes
from nmt_keras_ol.server.engine.engine import Engine
from nmt_keras_ol.text.languages import Languages
from nmt_keras_ol.text.spacing import folded

_MATCHES, _LEAST_SCORE = 5, 60
_BASE = "memory"  # The origin of what every profile starts with
_OF_OTHERS = ("import", _BASE)


def close_matches(engine: Engine, profile: str, source: str) -> list[dict[str, Any]]:
    if not (source := source_key(source)):
        return []
    base = (post_edit.source for post_edit in engine.base_memory)
    closest = process.extract(
        source,
        list(dict.fromkeys([*engine.journal.sources(profile), *base])),
        scorer=Levenshtein.normalized_similarity,
        processor=str.casefold,
        score_cutoff=_LEAST_SCORE / 100,
        limit=10 * _MATCHES,  # Of equals, one's own work is yet to be put first.
    )
    found = [_match(engine, profile, source, known) for known, _, _ in closest]
    found.sort(key=lambda match: (-match["score"], match["origin"] in _OF_OTHERS))
    return found[:_MATCHES]


def provenances(
    engine: Engine, profile: str, sources: Sequence[str], texts: Sequence[str]
) -> list[dict[str, Any]]:
    """For each suggestion its `kind`: own, memory or network.

    `match` is the pair that it was taken from or, for the network, a close one that it was shown.
    """

    def look(memory: Memory) -> list[tuple[str | None, bool]]:
        pairs = zip(sources, texts, strict=True)
        return [drawn_on(memory, source, text, engine.languages) for source, text in pairs]

    found: list[dict[str, Any]] = []
    drawn = engine.with_memory(profile, look) if sources else []
    for source, (known, is_taken) in zip(sources, drawn, strict=True):
        match = _match(engine, profile, source_key(source), known) if known else None
        if match and is_taken:
            kind = "memory" if match["origin"] in _OF_OTHERS else "own"
            found.append({"kind": kind, "match": match})
        else:
            is_close = match and match["score"] >= _LEAST_SCORE
            found.append({"kind": "network", "match": match if is_close else None})
    return found


def concordance(engine: Engine, profile: str, text: str, count: int) -> list[dict[str, Any]]:
    """One's own work, then imports, then the base memory; in each, the newest first."""

    def containing(wanted: str) -> Iterator[dict[str, Any]]:
        for record in engine.journal.in_force_containing(profile, text, count):
            yield {"source": record.source, "target": record.target, "origin": record.origin}
        for source, target, *_ in reversed(list(engine.base_memory)):
            has_text = wanted in folded(source) or wanted in folded(target)
            if has_text and not engine.journal.in_force(profile, source):
                yield {"source": source, "target": target, "origin": _BASE}

    return list(itertools.islice(containing(folded(text)), count)) if folded(text) else []


def drawn_on(
    memory: Memory, source: str, text: str, languages: Languages
) -> tuple[str | None, bool]:
    """A source in the memory, and whether the suggestion has the very words of its translation."""
    for asked in (source, Markup.of(source).plain):
        if (match := memory.match(asked, languages)) and _letters(match[1]) == _letters(text):
            return match[0].source, True
    return next((each.post_edit.source for each in memory.similar(source, 1)), None), False


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, folded(blanked(text))))


def _match(engine: Engine, profile: str, source: str, known: str) -> dict[str, Any]:
    ours, theirs = with_straight_quotes(source), with_straight_quotes(known)
    similarity = Levenshtein.normalized_similarity(ours, theirs, processor=str.casefold)
    score = {"score": 100 if ours == theirs else min(int(100 * similarity), 99)}
    if not (record := engine.journal.in_force(profile, known)):
        target = engine.base_memory.exact(known) or ""
        return {"source": known, "target": target, "origin": _BASE} | score
    match = {"source": record.source, "target": record.target, "origin": record.origin} | score
    return match | {"file": name} if (name := engine.journal.imports.name_of(record)) else match
