"""An XLIFF unit, and the segments that it is cut into."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from nmt_keras_ol.formats.bilingual.base import TOOL_NAME, Comment, Entry, State
from nmt_keras_ol.formats.bilingual.safe_xml import (
    XML_LANG,
    XML_SPACE,
    Element,
    ancestor,
    inherited,
    local_name,
)
from nmt_keras_ol.formats.bilingual.xliff import states
from nmt_keras_ol.formats.bilingual.xliff.inline import Locks, has_words, inline_text
from nmt_keras_ol.text.languages import Languages

_WRAP = re.compile(r"(?<=\S)[ \t]*\n\s*(?=\S)")


class UnitSegment(NamedTuple):
    source: Element  # The unit's source, or one mrk of its seg-source
    target: Element  # Likewise, or None
    definition: Element  # Trados's sdl:seg, or None
    source_text: str
    target_text: str
    stated: State | None

    @property
    def is_a_copy(self) -> bool:
        return self.source_text.split() == self.target_text.split()

    def entry(self, unmarked_copy: State) -> Entry:
        """`unmarked_copy` is the state of a target that has no mark and repeats its source."""
        state = self.stated
        if state is None:
            state = unmarked_copy if self.is_a_copy else State.CONFIRMED
        elif state is State.UNTRANSLATED and not self.is_a_copy:
            state = State.DRAFT  # Someone wrote this, though the mark asks for a translation.
        return Entry.of(self.source_text, self.target_text, state)


@dataclass(eq=False)
class Unit:
    """A trans-unit of XLIFF 1.2, or a segment of XLIFF 2."""

    element: Element
    locks: Locks

    def __post_init__(self) -> None:
        self.source = self.element.find("{*}source")
        self.segmented_source = self.element.find("{*}seg-source")
        self.target = self.element.find("{*}target")
        self.is_excluded = inherited(self.element, "translate") == "no"
        self.source_marks = _segment_marks(self.segmented_source)
        self.target_marks = _segment_marks(self.target)
        self.has_translation = bool(inline_text(self.target).strip())
        self.segments = [
            self._segment(source, target)
            for source, target in self._paired()
            if inline_text(source).strip() or source.find("*") is not None
        ]

    @property
    def is_cut_alike(self) -> bool:
        """Whether the target, if it has text, has the very segments of the source."""
        return not self.has_translation or _mids(self.source_marks) == _mids(self.target_marks)

    @property
    def whole(self) -> Element:
        """The element that has the id and the notes: in XLIFF 2, the unit round the segment."""
        return self.element.getparent() if local_name(self.element) == "segment" else self.element

    @property
    def comments(self) -> tuple[Comment, ...]:
        """Without our own notes: the page checks the text as it now stands."""
        unit = self.whole
        holders = {
            "Context": unit.iterfind("{*}context-group/{*}context"),
            "Note": [note for note in notes_of(unit) if not is_ours(note)],
        }
        found = [("Name", unit.get("resname") or unit.get("name") or "")]
        for heading, elements in holders.items():
            found += [(heading, " ".join("".join(each.itertext()).split())) for each in elements]
        return tuple((heading, text) for heading, text in found if text)

    @property
    def language_holder(self) -> tuple[Element, str]:
        """The element and the attribute that name the target language."""
        if local_name(self.element) == "segment":
            return self.element.getroottree().getroot(), "trgLang"
        return ancestor(self.element, "file"), "target-language"

    @property
    def languages(self) -> Languages:
        """Empty where the file does not say."""
        holder, attribute = self.language_holder
        stated = {} if holder is None else holder.attrib
        own = "" if self.target is None else self.target.get(XML_LANG, "")
        source = stated.get("srcLang") or stated.get("source-language", "")
        return source, stated.get(attribute) or own

    def _paired(self) -> list[tuple[Element, Element]]:
        """By `mid`, unless the target has text that is not cut like the source."""
        mids, target_mids = _mids(self.source_marks), _mids(self.target_marks)
        if mids and mids == target_mids:
            return list(zip(self.source_marks, self.target_marks, strict=True))
        targets = dict(zip(target_mids, self.target_marks, strict=True))
        if mids and not self.has_translation:
            return [(mark, None) for mark in self.source_marks]
        if targets and len(targets) == len(target_mids) and targets.keys() <= set(mids):
            return [(mark, targets.get(mark.get("mid"))) for mark in self.source_marks]
        return [(self.source, self.target)]

    def _segment(self, source: Element, target: Element) -> UnitSegment:
        # One translation for the whole of a unit of one segment is still that segment's.
        mark = self.source_marks[0] if len(self.source_marks) == 1 else source
        definition = states.trados_definition(self.element, mark.get("mid"))
        stated = states.stated_state(self.element, definition)
        stated = State.LOCKED if self.is_excluded else stated
        source_text, target_text = inline_text(source), self.locks.target_text(source, target)
        if has_words(source) and not has_words(target):  # Tools put the tags there in advance.
            target_text = ""
        # Trados never wraps lines, and so never says that they must be preserved.
        if definition is None and inherited(source, XML_SPACE) != "preserve":
            source_text = _WRAP.sub(" ", source_text)
            if target_text and inherited(target, XML_SPACE) != "preserve":
                target_text = _WRAP.sub(" ", target_text)
        return UnitSegment(source, target, definition, source_text, target_text, stated)


def _segment_marks(element: Element) -> list[Element]:
    marks = () if element is None else element.iter("{*}mrk")
    return [mark for mark in marks if mark.get("mtype") == "seg"]


def _mids(marks: list[Element]) -> list[str | None]:
    return [mark.get("mid") for mark in marks]


def notes_of(unit: Element) -> list[Element]:
    return [*unit.iterfind("{*}note"), *unit.iterfind("{*}notes/{*}note")]


def is_ours(note: Element) -> bool:
    return TOOL_NAME in (note.get("from"), note.get("category"))
