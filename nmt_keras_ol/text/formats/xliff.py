"""XLIFF 1.2 and 2.0."""

import copy
import io
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from lxml import etree

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.text.formats import safe_xml
from nmt_keras_ol.text.formats.base import Entry, Filling, Languages, Pair, spaced_like
from nmt_keras_ol.text.formats.safe_xml import XML_LANG, Element, local_name
from nmt_keras_ol.text.formats.xliff_inline import inline_text, set_inline_text
from nmt_keras_ol.text.languages import language_code, language_tag

_WRAP = re.compile(r"(?<=\S) *\n\s*(?=\S)")
# The attributes that say how far a translation is: on the target in 1.2, on the segment in 2.0.
_UNREVIEWED = {
    "trans-unit": {"state": "needs-review-translation", "state-qualifier": "mt-suggestion"},
    "segment": {"state": "initial", "subState": "mt:needs-review"},
}


class _Slot(NamedTuple):
    unit: Element  # A trans-unit of 1.2, or a segment of 2.0.
    source: Element  # Its source, or one segment's mrk in its seg-source.

    @property
    def target(self) -> Element:
        target = self.unit.find("{*}target")
        if target is None or local_name(self.source) != "mrk":
            return target
        return next((m for m in _segments(target) if m.get("mid") == self.source.get("mid")), None)


def xliff_pairs(content: bytes, name: str, languages: Languages) -> Iterator[Pair]:
    """One for each unit, however it is segmented. A machine's unreviewed target is none."""
    for unit in _units(safe_xml.parse(content, name, "xliff")):
        source, target = unit.find("{*}source"), unit.find("{*}target")
        if target is None or _UNREVIEWED[local_name(unit)].items() <= set(_bearer(unit).items()):
            continue
        pair = inline_text(source), inline_text(target)
        if _suits(_languages_of(unit), languages):
            yield pair
        elif _suits(_languages_of(unit), languages[::-1]):
            yield pair[::-1]


class XliffDocument:
    def __init__(self, content: bytes, name: str, languages: Languages) -> None:
        self._tree = safe_xml.parse(content, name, "xliff")
        self._language = languages[1]
        units = list(_units(self._tree))
        ours = [unit for unit in units if _suits(_languages_of(unit), languages)]
        if units and not ours:
            theirs = " to ".join(code or "?" for code in _languages_of(units[0]))
            raise InputError(f"{name} is {theirs}, but the model is {' to '.join(languages)}")
        self._slots = [slot for unit in ours if _is_to_translate(unit) for slot in _slots(unit)]
        self.entries = [
            Entry(_WRAP.sub(" ", inline_text(slot.source)), _text(slot.target))
            for slot in self._slots
        ]

    def filled(self, fillings: Mapping[int, Filling]) -> bytes:
        # A unit needs review if any of its segments does, so those are marked last.
        for number, filling in sorted(fillings.items(), key=lambda item: not item[1].reviewed):
            slot = self._slots[number]
            self._make_target(slot)
            text = spaced_like(self.entries[number].source, filling.text)
            set_inline_text(slot.target, text, slot.source)
            _mark(slot.unit, filling.reviewed)
        buffer = io.BytesIO()
        self._tree.write(buffer, encoding=self._tree.docinfo.encoding, xml_declaration=True)
        return buffer.getvalue() + b"\n" * buffer.getvalue().startswith(b"<?xml")

    def _make_target(self, slot: _Slot) -> None:
        unit, segmented = slot.unit, slot.unit.find("{*}seg-source")
        if (target := unit.find("{*}target")) is None:
            before = unit.find("{*}source") if segmented is None else segmented
            target = etree.Element(slot.source.tag.removesuffix(local_name(slot.source)) + "target")
            before.addnext(target)
            target.tail, before.tail = before.tail, unit.text
        if slot.target is None:  # The segments and what lies between them, as yet without text.
            frame = copy.deepcopy(segmented)
            for mark in _segments(frame):
                mark.text, mark[:] = None, []
            target.text, target[:] = frame.text, list(frame)
        holder, attribute = _language_holder(unit)
        if holder is not None and not holder.get(attribute):
            holder.set(attribute, language_tag(self._language))


def _units(tree: Element) -> Iterator[Element]:
    return (u for u in tree.iter("{*}trans-unit", "{*}segment") if u.find("{*}source") is not None)


def _segments(element: Element) -> list[Element]:
    marks = () if element is None else element.iter("{*}mrk")
    return [mark for mark in marks if mark.get("mtype") == "seg"]


def _slots(unit: Element) -> list[_Slot]:
    """Segment by segment, unless the target has text that is not cut like the source."""
    marks, target = _segments(unit.find("{*}seg-source")), unit.find("{*}target")
    if _text(target) and [m.get("mid") for m in marks] != [m.get("mid") for m in _segments(target)]:
        marks = []
    slots = (_Slot(unit, source) for source in marks or [unit.find("{*}source")])
    return [slot for slot in slots if inline_text(slot.source).strip()]


def _text(target: Element) -> str:
    text = "" if target is None else inline_text(target)
    return text if text.strip() else ""


def _is_to_translate(unit: Element) -> bool:
    """The nearest element that says so decides."""
    answers = (each.get("translate") for each in (unit, *unit.iterancestors()))
    return next(filter(None, answers), "yes") != "no"


def _language_holder(unit: Element) -> tuple[Element, str]:
    if local_name(unit) == "segment":
        return unit.getroottree().getroot(), "trgLang"
    return next(unit.iterancestors("{*}file"), None), "target-language"


def _languages_of(unit: Element) -> Languages:
    """Empty where the file does not say."""
    holder, attribute = _language_holder(unit)
    stated, target = {} if holder is None else holder.attrib, unit.find("{*}target")
    own = "" if target is None else target.get(XML_LANG, "")
    return stated.get("srcLang") or stated.get("source-language", ""), stated.get(attribute) or own


def _suits(stated: Languages, wanted: Languages) -> bool:
    both = zip(stated, wanted, strict=True)
    return all(not theirs or language_code(theirs) == language_code(ours) for theirs, ours in both)


def _bearer(unit: Element) -> Element:
    return unit if local_name(unit) == "segment" else unit.find("{*}target")


def _mark(unit: Element, reviewed: bool) -> None:
    attributes, unreviewed = _bearer(unit).attrib, _UNREVIEWED[local_name(unit)]
    for name in unreviewed:
        attributes.pop(name, None)
    attributes.update({"state": "translated"} if reviewed else unreviewed)
