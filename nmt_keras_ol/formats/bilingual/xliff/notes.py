"""Writing our notes in an XLIFF unit. The tools' dialects get those of XLIFF 1.2."""

from nmt_keras_ol.formats.bilingual.base import TOOL_NAME
from nmt_keras_ol.formats.bilingual.notes import Notes
from nmt_keras_ol.formats.bilingual.safe_xml import Element, local_name
from nmt_keras_ol.formats.bilingual.xml_editor import XmlEditor


def notes_of(unit: Element) -> list[Element]:
    return [*unit.iterfind("{*}note"), *unit.iterfind("{*}notes/{*}note")]


def is_ours(note: Element) -> bool:
    return TOOL_NAME in (note.get("from"), note.get("category"))


def write_notes(editor: XmlEditor, unit: Element, notes: Notes) -> None:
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
