"""TMX's inline codes as tags in a text, and back again.

A code whose content is a tag or a placeholder, such as <b> or %s, is that content. Any other, such
as RTF's or an empty one, is a short tag: <ph x="1"/>, or <bpt i="1"/> and <ept i="1"/>.
"""

import itertools
import re
from collections import Counter
from collections.abc import Hashable, Iterator
from typing import NamedTuple
from xml.sax.saxutils import escape

from nmt_keras_ol.formats.bilingual.base import Pair
from nmt_keras_ol.formats.bilingual.inline_codes import Waiting, cut_at
from nmt_keras_ol.formats.bilingual.safe_xml import Element, local_name, writable
from nmt_keras_ol.formats.bilingual.xml_editor import XmlEditor
from nmt_keras_ol.markup.marks import is_mark

_TAG = re.compile(r"<(?P<closes>/)?(?P<name>[A-Za-z][\w:.-]*+)(?P<rest>[^<>]*+)>")
_SHORT_TAG = re.compile(r'<(?:(?P<pair>bpt|ept) i|ph x)="(?P<number>\d+)"/>')
_LONE_TAGS = ("br", "hr")


class _Code(NamedTuple):
    text: str
    element: Element
    is_opaque: bool  # Its text is a short tag, not its content.


def source_text(source: Element) -> str:
    return "".join(part if isinstance(part, str) else part.text for part in _parts(source))


def pair_texts(source: Element, target: Element) -> Pair:
    """The target's opaque codes are named as in the source. Formatting of one side is dropped."""
    source_parts, target_parts = _parts(source), _parts(target)
    names = _twins(source_parts, target_parts)
    # An empty code stands for something, such as a name, that the sentence would lack.
    kept = [part for part in _opaque(source_parts) if not part.element.text]
    names |= {code.element: code.text for code in kept}
    return _text(source_parts, names), _text(target_parts, names)


def has_text(segment_text: str) -> bool:
    """Whether it has more than opaque codes."""
    return bool(_SHORT_TAG.sub("", segment_text).strip())


def segment_markup(editor: XmlEditor, text: str, source: Element, target: Element) -> str:
    """`text` as XML, with the codes of `source`, and any others of the old `target`, once each."""
    codes = [part for part in _parts(source) if isinstance(part, _Code)]
    known = {code.text for code in codes}
    old = (part for part in _parts(target) if isinstance(part, _Code) and not part.is_opaque)
    codes += [code for code in old if code.text not in known]
    waiting = Waiting(codes, lambda code: [code.text])
    return "".join(
        editor.markup(code.element) if (code := waiting.take(piece)) else editor.escaped(piece)
        for piece in cut_at(text, [code.text for code in codes])
    )


def exported_markup(pair: Pair) -> Pair:
    """The two texts as XML. Their tags become codes, which `x` matches across the languages."""
    taken = {match["number"] for text in pair for match in _SHORT_TAG.finditer(text)}
    free = (number for number in map(str, itertools.count(1)) if number not in taken)
    numbers: dict[tuple[str, int], str] = {}
    source, target = (_exported(writable(text), numbers, free) for text in pair)
    return source, target


def _parts(segment: Element) -> list[str | _Code]:
    pieces = [] if segment is None else list(_pieces(segment))
    elements = [piece for piece in pieces if not isinstance(piece, str)]
    if not elements:
        return pieces
    # Half a pair would be a tag that nothing closes, so its two ends are shown the same way.
    opaque_pairs = {e.get("i") for e in elements if _is_paired(e) and not _is_mark(e)}
    taken = {element.get(key) for element in elements for key in "ix"}
    free = (number for number in map(str, itertools.count(1)) if number not in taken)
    pair_numbers: dict[str | None, str] = {}
    parts: list[str | _Code] = []
    for piece in pieces:
        if isinstance(piece, str):
            parts.append(piece)
        elif _is_paired(piece) and (i := piece.get("i")) in opaque_pairs:
            if i not in pair_numbers:
                pair_numbers[i] = i if i and i.isdecimal() else next(free)
            parts.append(_Code(f'<{local_name(piece)} i="{pair_numbers[i]}"/>', piece, True))
        elif _is_mark(piece):
            parts.append(_Code(piece.text, piece, False))
        else:
            number = piece.get("x") if piece.get("x", "").isdecimal() else next(free)
            parts.append(_Code(f'<ph x="{number}"/>', piece, True))
    return parts


def _pieces(element: Element) -> Iterator[str | Element]:
    yield element.text or ""
    for child in element:
        if local_name(child) == "hi":
            yield from _pieces(child)
        elif local_name(child):
            yield child
        yield child.tail or ""


def _is_paired(code: Element) -> bool:
    return local_name(code) in ("bpt", "ept")


def _is_mark(code: Element) -> bool:
    return code.find("*") is None and is_mark(code.text or "")


def _opaque(parts: list[str | _Code]) -> list[_Code]:
    return [part for part in parts if isinstance(part, _Code) and part.is_opaque]


def _text(parts: list[str | _Code], names: dict[Element, str]) -> str:
    """An opaque code with no name is dropped, and leaves a space if it stood between two words."""
    texts, is_parted = [""], False
    for part in parts:
        if isinstance(part, _Code) and part.is_opaque and part.element not in names:
            is_parted = is_parted or not _is_paired(part.element)
        elif piece := part if isinstance(part, str) else names.get(part.element, part.text):
            joins_words = is_parted and texts[-1][-1:].isalnum() and piece[0].isalnum()
            texts.append(f" {piece}" if joins_words else piece)
            is_parted = False
    return "".join(texts)


def _twins(source: list[str | _Code], target: list[str | _Code]) -> dict[Element, str]:
    """The opaque codes that both sides have, each with the source's short tag."""
    waiting, names = Waiting(_opaque(source), _keys), {}
    ends: dict[str | None, str] = {}
    for code in _opaque(target):
        _, has_an_x, x, *others = _keys(code)
        if local_name(code.element) == "ept":
            twin = waiting.take(ends.get(code.element.get("i")))
        elif code.element.get("x") and waiting.first(has_an_x):
            twin = waiting.take(x)
        else:
            twin = waiting.take(*others)
        if twin:
            names[code.element] = names[twin.element] = twin.text
            if local_name(code.element) == "bpt":
                ends[code.element.get("i")] = twin.text.replace("bpt", "ept")
    return names


def _keys(code: _Code) -> list[Hashable]:
    """A twin is found by `x`, which is made for it. Without one, by content and then by order."""
    name, x, content = code.element.tag, code.element.get("x"), code.element.text
    by_likeness = [(name, content, code.text), (name, content, ""), (name, code.text), (name,)]
    return [code.text, ("has an x", name, bool(x)), ("x", name, x), *by_likeness]


def _exported(text: str, numbers: dict[tuple[str, int], str], free: Iterator[str]) -> str:
    tags = [match for match in _TAG.finditer(text) if is_mark(match[0])]
    start_of = _starts_of_ends(tags)
    paired = {*start_of, *start_of.values()}
    seen: Counter[str] = Counter()
    number_of: dict[re.Match[str], str] = {}
    markup, position = [], 0
    for tag in tags:
        short = _SHORT_TAG.fullmatch(tag[0])
        is_paired = tag in paired
        if not (is_paired or tag["closes"] or tag["rest"] or tag["name"].lower() in _LONE_TAGS):
            continue  # A bare <word> that nothing closes is text.
        # Half of a pair of short tags can be kept only as the content of a placeholder.
        is_empty = bool(short and (is_paired or not short["pair"]))
        content = "" if is_empty else _escaped(tag[0])
        if tag in start_of:
            code = f'<ept i="{number_of[start_of[tag]]}">{content}</ept>'
        else:
            seen[tag[0]] += 1
            if (key := (tag[0], seen[tag[0]])) not in numbers:
                numbers[key] = short["number"] if short and is_empty else next(free)
            x = number_of[tag] = numbers[key]
            name, i = ("bpt", f' i="{x}"') if is_paired else ("ph", "")
            code = f'<{name}{i} x="{x}">{content}</{name}>'
        markup += [_escaped(text[position : tag.start()]), code]
        position = tag.end()
    return "".join(markup) + _escaped(text[position:])


def _starts_of_ends(tags: list[re.Match[str]]) -> dict[re.Match[str], re.Match[str]]:
    unclosed: dict[str, list[re.Match[str]]] = {}
    starts = {}
    for tag in tags:
        short = _SHORT_TAG.fullmatch(tag[0])
        if short and short["pair"]:
            key, is_end = short["number"], short["pair"] == "ept"
        elif not tag["rest"].endswith("/"):
            key, is_end = tag["name"], bool(tag["closes"])
        else:
            continue
        if not is_end:
            unclosed.setdefault(key, []).append(tag)
        elif unclosed.get(key):
            starts[tag] = unclosed[key].pop()
    return starts


def _escaped(text: str) -> str:
    return escape(text, {"\r": "&#13;"})
