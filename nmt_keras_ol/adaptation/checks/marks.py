"""Whether a translation has its source's tags and placeholders, in an order that works."""

import re
from collections import Counter

from nmt_keras_ol.adaptation.checks.finding import Finding
from nmt_keras_ol.markup.marks import Found, find_marks, is_positional

_CODES = ("tag", "kept", "placeholder", "weblate")
_COPIED = ("address", "emoji", "syntax")  # A translation may add these, but should lose none.
# Empty elements that start and end a span, in XLIFF and TMX
_SPAN_STARTS = {"ec": "sc", "em": "sm", "ex": "bx", "ept": "bpt"}


def codes_of(source: str) -> list[str]:
    """Its tags and placeholders, in order. The page shows them as chips."""
    return [mark.text for mark in find_marks(source) if mark.kind in _CODES]


def mark_findings(source: str, target: str) -> list[Finding]:
    marks = find_marks(source)
    codes = [mark for mark in marks if mark.kind in _CODES]
    written = _occurrences(codes, target)
    wanted, found = Counter(m.text for m in codes), Counter(m.text for m in written)
    lost = [m.text for m in marks if m.kind in _COPIED and m.text.strip() not in target]
    faults = {
        "Missing": [*(wanted - found).elements(), *lost],
        "Repeated": list(found - wanted),
        "Not in the source": [code for code in codes_of(target) if code not in source],
    }
    messages = [f"{fault}: {' '.join(texts)}" for fault, texts in faults.items() if texts]
    if wanted == found:
        if _positional(codes) != _positional(written):
            messages.append(f"The program fills these in order: {' '.join(_positional(codes))}")
        if _are_well_ordered(codes) and not _are_well_ordered(written):
            messages.append("A tag ends before it starts, or two pairs of tags cross")
    return [Finding("mark", message) for message in messages]


def _occurrences(codes: list[Found], target: str) -> list[Found]:
    by_text = {code.text: code for code in codes}
    pattern = "|".join(map(re.escape, sorted(by_text, key=len, reverse=True)))
    return [by_text[text] for text in re.findall(pattern, target)] if codes else []


def _positional(codes: list[Found]) -> list[str]:
    return [code.text for code in codes if is_positional(code.text)]


def _are_well_ordered(codes: list[Found]) -> bool:
    """Pairs must nest. Spans may overlap, so each need only start before it ends."""
    paired = {code.name for code in codes if code.closes}
    spans = {(code.name, _first_value(code)) for code in codes if code.alone}
    unclosed: list[str] = []
    started = set()
    for code in codes:
        if code.alone:
            started.add((code.name, _first_value(code)))
            if (_SPAN_STARTS.get(code.name), _first_value(code)) in spans - started:
                return False
        elif code.closes:
            if not unclosed or unclosed.pop() != code.name:
                return False
        elif code.name in paired:
            unclosed.append(code.name)
    return True


def _first_value(tag: Found) -> str:
    return tag.text.partition('"')[2].partition('"')[0]
