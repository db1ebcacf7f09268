"""An XLIFF file: its segments, and writing their targets and our notes."""

import itertools
from collections.abc import Iterator, Mapping

from nmt_keras_ol.formats.bilingual import safe_xml
from nmt_keras_ol.formats.bilingual.base import TOOL_NAME, Document, Filling, Pair, State, TagCheck
from nmt_keras_ol.formats.bilingual.notes import Notes
from nmt_keras_ol.formats.bilingual.safe_xml import XML_SPACE, Element, local_name
from nmt_keras_ol.formats.bilingual.xliff import states
from nmt_keras_ol.formats.bilingual.xliff.inline import (
    Locks,
    LockWriter,
    equivalents,
    has_words,
    holds_locked_text,
    inline_markup,
    tag_check,
)
from nmt_keras_ol.formats.bilingual.xliff.units import Unit, UnitSegment, is_ours, notes_of
from nmt_keras_ol.formats.bilingual.xml_editor import XmlEditor, with_attribute
from nmt_keras_ol.text.languages import Languages, language_tag, same_language, suiting
from nmt_keras_ol.text.spacing import spaced_like


class XliffDocument(Document):
    """An XLIFF 1.2 or 2 file, with an entry for each segment in the model's languages."""

    def __init__(self, content: bytes, name: str, languages: Languages) -> None:
        self._content, self._name, self._languages = content, name, languages
        self._root = safe_xml.parse(content, name, "xliff")
        self._locks = Locks(self._root)
        self._units = [
            Unit(each, self._locks)
            for each in self._root.iter("{*}trans-unit", "{*}segment")
            if each.find("{*}source") is not None and not holds_locked_text(each)
        ]
        ours = [unit for unit in self._units if _suits(unit.languages, languages)]
        ours = _of_the_region(ours, 1, languages[1])
        if self._units and not ours:
            theirs = " to ".join(code or "?" for code in self._units[0].languages)
            model = " to ".join(languages)
            self.language_mismatch = f"{name} is {theirs}, but the model is {model}"
        self._unmarked_copy = _state_of_unmarked_copies(self._units)
        self._numbers: dict[Unit, list[int]] = {}
        self._wholes: list[Element] = []  # Of each entry
        self._segments: list[UnitSegment] = []  # Likewise
        self._names: dict[Element, dict[int, str]] = {}  # Of the entries in each whole unit
        self.entries = []
        for unit in filter(_is_listed, ours):
            first = len(self.entries)
            for segment in unit.segments:
                comments = *equivalents(segment.source), *unit.comments
                self.entries.append(segment.entry(self._unmarked_copy)._replace(comments=comments))
                self._segments.append(segment)
            self._numbers[unit] = list(range(first, len(self.entries)))
            names = self._names.setdefault(unit.whole, {})
            for number, segment in enumerate(unit.segments, first):
                names[number] = f"Segment {segment.source.get('mid') or len(names) + 1}"
                self._wholes.append(unit.whole)
        if count := sum(has_words(sub) for unit in ours for sub in unit.source.iter("{*}sub")):
            self.notices = [f"Not translated: {count} text{'s' * (count > 1)} inside a tag"]

    def pairs(self) -> Iterator[Pair]:
        sides: dict[Unit, int] = {}  # That of the model's target language
        for side, languages in ((0, self._languages[::-1]), (1, self._languages)):
            units = [unit for unit in self._units if _suits(unit.languages, languages)]
            sides |= dict.fromkeys(_of_the_region(units, side, self._languages[1]), side)
        for unit in filter(sides.__contains__, self._units):
            for entry in (segment.entry(self._unmarked_copy) for segment in unit.segments):
                if entry.state is State.CONFIRMED:
                    pair = entry.source, entry.target
                    yield pair if sides[unit] else pair[::-1]

    def place(self, number: int) -> str:
        unit_id = self._wholes[number].get("id")
        return super().place(number) + (f", unit {unit_id}" if unit_id else "")

    def tag_check(self, number: int) -> TagCheck | None:
        return tag_check([self._segments[number].source, self._segments[number].target])

    def first_numbering(self) -> list[list[int]]:
        """It left out excluded units, and did not cut a unit whose target lacked a segment."""
        numbering = []
        for unit, numbers in self._numbers.items():
            if not unit.is_excluded:
                numbering += [[number] for number in numbers] if unit.is_cut_alike else [numbers]
        return numbering

    def _written(self, changes: Mapping[int, Filling]) -> bytes:
        editor = XmlEditor(self._content, self._name, self._root)
        locks = LockWriter(self._locks, editor)
        for unit, numbers in self._numbers.items():
            if own := {place: changes[n] for place, n in enumerate(numbers) if n in changes}:
                others = {self.entries[n].state for n in numbers if n not in changes}
                marks = _mark(editor, unit, own, others <= {State.CONFIRMED, State.LOCKED})
                _write_targets(editor, locks, unit, own, marks)
                holder, attribute = unit.language_holder
                if holder is not None and not holder.get(attribute):
                    editor.set_attributes(holder, {attribute: language_tag(self._languages[1])})
        for whole, names in self._names.items():
            _write_notes(editor, whole, Notes(names, self.entries, changes))
        return editor.written()


def _suits(stated: Languages, wanted: Languages) -> bool:
    both = zip(stated, wanted, strict=True)
    return all(not theirs or same_language(theirs, ours) for theirs, ours in both)


def _of_the_region(units: list[Unit], side: int, language: str) -> list[Unit]:
    codes = {"", *suiting((unit.languages[side] for unit in units), language)}
    return [unit for unit in units if unit.languages[side] in codes]


def _is_listed(unit: Unit) -> bool:
    """Tools keep a document's structure in excluded units that hold nothing but codes."""
    if unit.is_excluded:
        return bool(unit.segments and has_words(unit.source))
    return bool(unit.segments)


def _state_of_unmarked_copies(units: list[Unit]) -> State:
    """A person may mean "Paris" for "Paris". Where all are copies, a tool has made them."""
    segments = itertools.chain.from_iterable(unit.segments for unit in units)
    copies = [s.is_a_copy for s in segments if s.stated is None and s.target_text.strip()]
    return State.UNTRANSLATED if len(copies) > 1 and all(copies) else State.DRAFT


def _mark(
    editor: XmlEditor, unit: Unit, changes: Mapping[int, Filling], others_are_done: bool
) -> states.Attributes:
    """Sets the marks on elements that exist, and returns those that the target must get."""
    element, has_definitions = unit.element, True
    for place, filling in changes.items():
        if (definition := unit.segments[place].definition) is None:
            has_definitions = False
        else:
            editor.set_attributes(definition, states.trados_marks(filling))
    # The other marks are the whole unit's, which is no further than its least advanced segment.
    reviewed = all(filling.reviewed for filling in changes.values())
    typed = all(filling.reviewed or filling.typed for filling in changes.values())
    if reviewed and not others_are_done:
        return {}
    if element.get("approved") == "yes":  # The approval was of other text.
        editor.set_attributes(element, {"approved": "no"})
    tool_marks = states.tool_marks(element, reviewed, typed)
    editor.set_attributes(element, tool_marks)
    bearer = states.state_bearer(element)
    if (has_definitions or tool_marks) and (bearer is None or not bearer.get("state")):
        return {}
    marks = states.standard_marks(element, reviewed, typed)
    if bearer is None:
        return marks
    editor.set_attributes(bearer, marks)
    return {}


def _write_targets(
    editor: XmlEditor,
    locks: LockWriter,
    unit: Unit,
    changes: Mapping[int, Filling],
    marks: states.Attributes,
) -> None:
    def own(markup: str) -> str:
        return locks.with_own_units(markup, unit.element)

    def replace(target: Element, markup: str) -> None:
        editor.set_content(target, own(markup))
        locks.drop_units_of(target)

    lacking = {}
    for place, filling in changes.items():
        markup = _markup(editor, unit, segment := unit.segments[place], filling)
        if segment.target is None:
            lacking[segment.source] = markup
        else:
            replace(segment.target, markup)
    if not lacking:
        return
    if unit.has_translation:
        _add_segments(editor, unit, {mark: own(markup) for mark, markup in lacking.items()})
        return
    if unit.source in lacking:
        content = lacking[unit.source]
    else:  # The segments and what lies between them, with no text but ours.
        segments = dict.fromkeys((segment.source for segment in unit.segments), "") | lacking
        content = editor.content_with(unit.segmented_source, segments)
    if unit.target is None:
        _add_target(editor, unit, own(content), marks)
    else:
        replace(unit.target, content)


def _markup(editor: XmlEditor, unit: Unit, segment: UnitSegment, filling: Filling) -> str:
    text = spaced_like(segment.source_text, filling.text)
    holders = [segment.source, segment.target, *unit.source_marks]
    return inline_markup(editor, text, holders)


def _add_target(editor: XmlEditor, unit: Unit, content: str, marks: states.Attributes) -> None:
    name = f"{unit.element.prefix}:target" if unit.element.prefix else "target"
    declared = unit.source.nsmap.items() - unit.element.nsmap.items()
    attributes = {f"xmlns:{prefix}": uri for prefix, uri in declared if prefix}
    tag = f"<{name}>"
    for key, value in {**attributes, "xml:space": unit.source.get(XML_SPACE), **marks}.items():
        tag = with_attribute(tag, key, value)
    before = unit.source if unit.segmented_source is None else unit.segmented_source
    editor.insert_after(before, f"{tag}{content}</{name}>")


def _add_segments(editor: XmlEditor, unit: Unit, markups: Mapping[object, str]) -> None:
    """Into a target that has only some of the source's, each before the next one that it has."""
    present = {mark.get("mid"): mark for mark in unit.target_marks}
    for place, mark in enumerate(unit.source_marks):
        if mark not in markups:
            continue
        markup = editor.start_tag(mark) + markups[mark] + editor.end_tag(mark)
        later = (present.get(each.get("mid")) for each in unit.source_marks[place + 1 :])
        if (following := next((each for each in later if each is not None), None)) is not None:
            editor.insert_before(following, markup + _spaces(mark.tail))
        elif unit.target[-1].tail or place == 0:
            editor.append(unit.target, markup + _spaces(mark.tail))
        else:
            editor.append(unit.target, _spaces(unit.source_marks[place - 1].tail) + markup)


def _spaces(between: str | None) -> str:
    return " " if between and between.isspace() else ""


def _write_notes(editor: XmlEditor, unit: Element, notes: Notes) -> None:
    """`unit` is a `trans-unit`, whose target has been written by now, or XLIFF 2's `unit`."""
    stale = [each for each in notes_of(unit) if is_ours(each) and notes.is_stale(each.text or "")]
    if not (stale or notes.new):
        return
    prefix, is_version_2 = f"{unit.prefix}:" if unit.prefix else "", local_name(unit) == "unit"
    author, side = ("category", "appliesTo") if is_version_2 else ("from", "annotates")
    start = f'<{prefix}note {author}="{TOOL_NAME}" {side}="target">'
    markups = [f"{start}{editor.escaped(text)}</{prefix}note>" for text in notes.new]
    if not is_version_2:
        *_, last = unit.iterchildren("{*}source", "{*}seg-source", "{*}target")
    elif len(stale) < len(notes_of(unit)):
        last = notes_of(unit)[-1]
    else:
        _replace_list(editor, unit, prefix, markups)
        return
    for markup in markups:
        editor.insert_after(last, markup)
    for note in stale:
        editor.remove(note)


def _replace_list(editor: XmlEditor, unit: Element, prefix: str, markups: list[str]) -> None:
    """XLIFF 2's `notes` comes before the unit's text, and may not be empty."""
    for old in unit.iterfind("{*}notes"):
        editor.remove(old)
    if markups:
        first = next(unit.iterchildren("{*}originalData", "{*}segment", "{*}ignorable"))
        markup = f"<{prefix}notes>{''.join(markups)}</{prefix}notes>"
        editor.insert_before(first, markup + editor.indentation(first))
