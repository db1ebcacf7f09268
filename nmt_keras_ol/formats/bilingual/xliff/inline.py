"""XLIFF's inline elements as short tags in a text, such as <g id="1">, and back again."""

import functools
import itertools
import re
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from nmt_keras_ol.formats.bilingual.base import Comment, TagCheck
from nmt_keras_ol.formats.bilingual.inline_codes import UnusedCodes, cut_at, misfit_of_codes
from nmt_keras_ol.formats.bilingual.safe_xml import Element, local_name
from nmt_keras_ol.formats.bilingual.xml_editor import XmlEditor, with_attribute

_HOLD_TEXT = ("g", "pc", "mrk")  # The content of any other is code.
_ITS_TRANSLATE = "{http://www.w3.org/2005/11/its}translate"
# Trados's comments, bookmarks and tracked insertions are no part of the sentence.
_UNSHOWN = ("x-sdl-added", "x-sdl-comment", "x-sdl-location", "x-sdl-feedback-added")
_DELETED = ("x-sdl-deleted", "x-sdl-feedback-deleted")
_PREFIX = "lockTU_"
_REFERENCE = re.compile(rf"""<(?:\w+:)?x\s(?:[^<>]*\s)?xid\s*=\s*["']({_PREFIX}[^"']*)[^<>]*>""")


class _Tag(NamedTuple):
    text: str
    short_text: str  # With no attribute but the id, as stored post-edits may have it
    role: Literal["start", "end", "code"]
    element: Element


def inline_text(element: Element) -> str:
    if element is None:
        return ""
    return "".join(part if isinstance(part, str) else part.text for part in _parts(element))


def code_text(code: Element) -> str:
    return f"<{_label(code)}/>"


def has_words(element: Element) -> bool:
    """Whether it has more than tags and spaces."""
    parts = () if element is None else _parts(element)
    return any(isinstance(part, str) and part.strip() for part in parts)


def inline_markup(editor: XmlEditor, text: str, holders: Sequence[Element]) -> str:
    """`text` as XML. A tag is an element of the first of `holders` that has it, and is used once.

    Anything else that looks like a tag is text.
    """
    markup, unclosed = [], []
    for part in _with_starts_before_ends(_with_tags(text, _tags_of(holders))):
        if isinstance(part, str):
            markup.append(editor.escaped(part))
        elif part.role == "code":
            markup.append(editor.markup(part.element))
        elif part.role == "start":
            markup.append(editor.start_tag(part.element))
            unclosed.append(part.element)
        elif unclosed:  # The translator may have closed it before it was opened.
            markup.append(editor.end_tag(unclosed.pop()))
    return "".join([*markup, *map(editor.end_tag, reversed(unclosed))])


def tag_check(holders: Sequence[Element]) -> TagCheck | None:
    tags = [tag for tag in _tags_of(holders) if tag.text]
    starts = {tag.element: tag.text for tag in tags if tag.role == "start"}
    ends = {starts[tag.element]: tag.text for tag in tags if tag.role == "end"}
    by_id = {tag.element.get("id"): tag.text for tag in tags if tag.element.get("id")}
    spans = {tag.text: by_id[ref] for tag in tags if (ref := tag.element.get("startRef")) in by_id}
    codes = [tag.text for tag in tags]
    return functools.partial(misfit_of_codes, codes, ends, spans) if tags else None


def equivalents(source: Element) -> Iterator[Comment]:
    """Each tag that the file explains, with the text that it stands for."""
    for code in source.iterdescendants("{*}*"):
        said = (code.get(name, "").strip() for name in ("equiv-text", "disp", "equiv"))
        if local_name(code) not in _HOLD_TEXT and (text := next(filter(None, said), "")):
            yield code_text(code), text


def _parts(element: Element) -> Iterator[str | _Tag]:
    yield element.text or ""
    for child in element:
        name = local_name(child)
        kind = child.get("mtype") if name == "mrk" else None
        if kind == "seg":
            yield from _parts(child)
        elif name in _HOLD_TEXT and kind not in _DELETED:
            short = f'<{name} id="{_plain(child.get("id", ""))}">'
            start, end = ("", "") if kind in _UNSHOWN else (f"<{_label(child)}>", f"</{name}>")
            yield _Tag(start, short, "start", child)
            yield from _parts(child)
            yield _Tag(end, f"</{name}>", "end", child)
        elif name and name not in _HOLD_TEXT:
            own_id = _plain(child.get("id", ""))
            short = f'<{name} id="{own_id}"/>' if own_id else f"<{name}/>"
            yield _Tag(code_text(child), short, "code", child)
        yield child.tail or ""


def _label(element: Element) -> str:
    """The name, what tells the element from its like, and whether its text must be copied."""
    name = local_name(element)
    key = next((key for key in ("id", "startRef", "mid", "hex") if element.get(key)), None)
    attributes = {key: _plain(element.get(key))} if key else {}
    if element.get("mtype") == "protected":
        attributes["mtype"] = "protected"
    elif "no" in (element.get("translate"), element.get(_ITS_TRANSLATE)):
        attributes["translate"] = "no"
    if name in _HOLD_TEXT and not attributes:
        attributes["id"] = ""
    return " ".join([name, *(f'{key}="{value}"' for key, value in attributes.items())])


def _plain(identifier: str) -> str:
    return re.sub(r"[^\w.-]", "", identifier)


def _tags_of(holders: Sequence[Element]) -> list[_Tag]:
    tags: list[_Tag] = []
    known: set[str] = set()
    for holder in holders:
        own = [] if holder is None else [part for part in _parts(holder) if isinstance(part, _Tag)]
        new = {tag.element for tag in own if tag.role != "end" and tag.text not in known}
        tags += [tag for tag in own if tag.element in new]
        known.update(tag.text for tag in own)
    return tags


def _with_tags(text: str, tags: Sequence[_Tag]) -> list[str | _Tag]:
    waiting = UnusedCodes(tags, lambda tag: [tag.text, ("short", tag.short_text), tag])
    ends = {tag.element.get("startRef"): tag for tag in tags if tag.element.get("startRef")}
    # An end that does not name its start belongs to the last start that is open.
    awaited: dict[str, list[_Tag]] = defaultdict(list)
    parts: list[str | _Tag] = []
    for piece in filter(None, cut_at(text, [each for tag in tags for each in tag[:2]])):
        tag = waiting.take(piece)
        while not tag and awaited[piece]:
            tag = waiting.take(awaited[piece].pop())
        tag = tag or waiting.take(("short", piece))
        if tag and (end := ends.get(tag.element.get("id"))):
            awaited[end.short_text].append(end)
        parts.append(tag or piece)
    return parts


def _with_starts_before_ends(parts: Sequence[str | _Tag]) -> list[str | _Tag]:
    """XLIFF 2 forbids an `ec` before its `sc`, and an `em` before its `sm`."""
    ordered = list(parts)
    ends: dict[str, int] = {}
    for place, part in enumerate(parts):
        if isinstance(part, str):
            continue
        if start := part.element.get("startRef"):
            ends[start] = place
        elif (end := ends.pop(part.element.get("id"), None)) is not None:
            ordered[end], ordered[place] = part, parts[end]
    return ordered


def holds_locked_text(unit: Element) -> bool:
    return bool(unit.get("id", "").startswith(_PREFIX))


class Locks:
    """Trados's locked text in a file. It lies in units of its own, which just one `x` may name."""

    def __init__(self, root: Element) -> None:
        self.root = root
        units = filter(holds_locked_text, root.iter("{*}trans-unit"))
        self.units = {unit.get("id"): unit for unit in units}

    def codes_in(self, element: Element) -> list[Element]:
        codes = element.iter("{*}x") if self.units and element is not None else ()
        return [code for code in codes if code.get("xid") in self.units]

    def target_text(self, source: Element, target: Element) -> str:
        """With the source's tag for the same locked text, which has another id in the file."""
        twins, names = UnusedCodes(self.codes_in(source), lambda code: [self._text(code)]), {}
        for code in self.codes_in(target):
            if (twin := twins.take(self._text(code))) is not None:
                names[code_text(code)] = code_text(twin)
        return "".join(names.get(piece, piece) for piece in cut_at(inline_text(target), names))

    def _text(self, code: Element) -> str:
        return inline_text(self.units[code.get("xid")].find("{*}source"))


class LockWriter:
    """Gives the locked text in each new target its own unit, before the unit of that target."""

    def __init__(self, locks: Locks, editor: XmlEditor) -> None:
        self._locks, self._editor = locks, editor
        codes = locks.codes_in(locks.root)
        self._uses = Counter(code.get("xid") for code in codes)
        taken = {code.get("id") for code in codes}
        self._free = (name for n in itertools.count() if (name := f"locked{n}") not in taken)

    def with_own_units(self, markup: str, unit: Element, within: tuple[str, ...] = ()) -> str:
        """Locked text may hold more of it. `within` names the units round `markup`."""

        def cloned(code: re.Match[str]) -> str:
            if (original := self._locks.units.get(code[1])) is None or code[1] in within:
                return code[0]
            name = next(self._free)
            # Made from the names, so that the same file is always written the same way.
            xid = _PREFIX + str(uuid.uuid5(uuid.NAMESPACE_OID, code[1] + name))
            editor = self._editor
            content = self.with_own_units(editor.content(original), unit, (*within, code[1]))
            start = with_attribute(editor.start_tag(original), "id", xid)
            clone = start + content + editor.end_tag(original)
            editor.insert_before(unit, clone + editor.indentation(unit))
            return with_attribute(with_attribute(code[0], "id", name), "xid", xid)

        return _REFERENCE.sub(cloned, markup) if self._locks.units else markup

    def drop_units_of(self, replaced: Element) -> None:
        for xid in (code.get("xid") for code in self._locks.codes_in(replaced)):
            self._uses[xid] -= 1
            if self._uses[xid] == 0:
                self._editor.remove(self._locks.units[xid])
                self.drop_units_of(self._locks.units[xid])
