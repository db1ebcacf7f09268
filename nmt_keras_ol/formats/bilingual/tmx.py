"""TMX, the format of translation memories.

An inline code whose content is a tag or a placeholder, such as <b> or %s, is read as that content.
Any other, such as RTF's or an empty one, is a short tag: <ph x="1"/>, or <bpt i="1"/> and
<ept i="1"/>.
"""

import functools
import itertools
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import BinaryIO, NamedTuple
from xml.sax.saxutils import quoteattr

from lxml import etree

from nmt_keras_ol import __version__
from nmt_keras_ol.formats.bilingual import safe_xml
from nmt_keras_ol.formats.bilingual.base import (
    TOOL_NAME,
    Document,
    Entry,
    Filling,
    Pair,
    State,
    TagCheck,
)
from nmt_keras_ol.formats.bilingual.inline_codes import UnusedCodes, cut_at, misfit_of_codes
from nmt_keras_ol.formats.bilingual.safe_xml import (
    XML_LANG,
    Element,
    escaped,
    language_of,
    local_name,
    writable,
)
from nmt_keras_ol.formats.bilingual.xml_editor import XmlEditor
from nmt_keras_ol.markup.marks import is_mark, unused_numbers
from nmt_keras_ol.text.languages import Languages, is_of_another_region, language_tag, suiting
from nmt_keras_ol.text.spacing import spaced_like

_MACHINE = "MT!"  # The author that Trados and others give to a machine's translation
_TAG = re.compile(r"<(?P<closes>/)?(?P<name>[A-Za-z][\w:.-]*+)(?P<rest>[^<>]*+)>")
_SHORT_TAG = re.compile(r'<(?:(?P<pair>bpt|ept) i|ph x)="(?P<number>\d+)"/>')
_LONE_TAGS = ("br", "hr")


class _Unit(NamedTuple):
    """The variants of a `tu` in our two languages. Either may be `None`."""

    source: Element
    target: Element
    target_code: str

    @classmethod
    def of(cls, unit: Element, languages: Languages) -> "_Unit":
        codes = {v: language_of(v) for v in unit.iterchildren("{*}tuv")}
        chosen = []
        for wanted in languages:
            nearest = next(iter(suiting(codes.values(), wanted)), None)
            chosen.append(next((each for each, code in codes.items() if code == nearest), None))
            codes.pop(chosen[-1], None)
        return cls(chosen[0], chosen[1], nearest or "")

    @property
    def authored(self) -> list[Element]:
        """The elements that may name the translation's author, the nearest first."""
        unit = None if self.source is None else self.source.getparent()
        return [element for element in (self.target, unit) if element is not None]

    @property
    def is_a_machines(self) -> bool:
        authors = (each.get(key) for key in ("changeid", "creationid") for each in self.authored)
        return next(filter(None, authors), None) == _MACHINE

    @property
    def date(self) -> str:
        """When the translation last changed, as digits. The variant knows better than its unit."""
        for element in self.authored:
            if date := element.get("changedate") or element.get("creationdate"):
                return re.sub(r"\D", "", date)[:14]
        return ""

    def confirmed_pair(self) -> Pair | None:
        if self.is_a_machines:
            return None
        pair = self.pair()
        return pair if all(map(_has_text, pair)) else None

    def pair(self) -> Pair:
        return _pair_texts(_segment(self.source), _segment(self.target))

    def entry(self) -> Entry:
        source, target = _source_text(_segment(self.source)), self.pair()[1]
        if not _has_text(target):
            return Entry(source)
        return Entry(source, target, State.DRAFT if self.is_a_machines else State.CONFIRMED)


def dated_tmx_pairs(file: BinaryIO, name: str, languages: Languages) -> Iterator[tuple[str, Pair]]:
    """Those of `TmxDocument`, without holding a large memory whole."""
    units = (_Unit.of(each, languages) for each in safe_xml.stream(file, name, "tmx", "tu"))
    return _dated_pairs(units, languages[1])


def tmx_file(pairs: Iterable[Pair], languages: Languages, dates: Iterable[str] = ()) -> bytes:
    """`dates` are the pairs' own, in UTC and ISO 8601. One that is not known is empty."""
    header = {
        "creationtool": TOOL_NAME,
        "creationtoolversion": __version__,
        "segtype": "sentence",
        "o-tmf": TOOL_NAME,
        "adminlang": "en",
        "srclang": language_tag(languages[0]),
        "datatype": "plaintext",
    }
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<tmx version="1.4">',
        f"  {etree.tostring(etree.Element('header', header), encoding='unicode')}",
        "  <body>",
    ]
    for pair, date in itertools.zip_longest(pairs, dates):
        start = f'<tu creationdate="{re.sub("[-:]", "", date)}">' if date else "<tu>"
        variants = map(_variant, languages, _exported_markup(pair))
        lines += [f"    {start}", *(f"      {variant}" for variant in variants), "    </tu>"]
    return "\n".join([*lines, "  </body>", "</tmx>", ""]).encode()


class TmxDocument(Document):
    """A translation memory, with an entry for each unit that has the source language."""

    takes_drafts = False  # Most tools take all that a memory holds for a person's work.

    def __init__(self, content: bytes, name: str, languages: Languages) -> None:
        self._content, self._name, self._language = content, name, languages[1]
        self._root = safe_xml.parse(content, name, "tmx")
        units = (_Unit.of(element, languages) for element in self._root.iter("{*}tu"))
        self._units = [unit for unit in units if _has_text(unit.entry().source)]
        self.entries = [unit.entry() for unit in self._units]

    def pairs(self) -> Iterator[Pair]:
        return (pair for _, pair in _dated_pairs(self._units, self._language))

    def tag_check(self, number: int) -> TagCheck | None:
        parts = _parts(_segment(self._units[number].source))
        codes = [part.text for part in parts if isinstance(part, _Code)]
        return functools.partial(misfit_of_codes, codes, {}, {}) if codes else None

    def _written(self, changes: Mapping[int, Filling]) -> bytes:
        editor = XmlEditor(self._content, self._name, self._root)
        for number, filling in changes.items():
            unit = self._units[number]
            source, target = _segment(unit.source), _segment(unit.target)
            text = spaced_like(self.entries[number].source, filling.text)
            markup = _segment_markup(editor, text, source, target)
            if unit.target is None:
                last = unit.source.getparent().findall("{*}tuv")[-1]
                key = "xml:lang" if unit.source.get(XML_LANG) else "lang"  # TMX 1.1 has the latter.
                editor.insert_after(last, _variant(self._language, markup, key))
            elif target is None:
                notes = editor.content(unit.target)
                editor.set_content(unit.target, f"{notes}<seg>{markup}</seg>")
            else:
                editor.set_content(target, markup)
            if unit.is_a_machines:
                editor.set_attributes(unit.authored[0], {"changeid": TOOL_NAME})
        return editor.written()


def _dated_pairs(units: Iterable[_Unit], language: str) -> Iterator[tuple[str, Pair]]:
    """Those of another region come last, since only the whole file tells if they are needed."""
    codes, of_other_regions = set(), []
    for unit in units:
        if pair := unit.confirmed_pair():
            codes.add(unit.target_code)
            if is_of_another_region(unit.target_code, language):
                of_other_regions.append((unit.target_code, unit.date, pair))
            else:
                yield unit.date, pair
    read = suiting(codes, language)
    yield from ((date, pair) for code, date, pair in of_other_regions if code in read)


def _segment(variant: Element) -> Element:
    return None if variant is None else variant.find("{*}seg")


def _variant(language: str, markup: str, key: str = "xml:lang") -> str:
    return f"<tuv {key}={quoteattr(language_tag(language))}><seg>{markup}</seg></tuv>"


class _Code(NamedTuple):
    text: str
    element: Element
    is_opaque: bool  # Its text is a short tag, not its content.


def _source_text(source: Element) -> str:
    return "".join(part if isinstance(part, str) else part.text for part in _parts(source))


def _pair_texts(source: Element, target: Element) -> Pair:
    """The target's opaque codes are named as in the source. Formatting of one side is dropped."""
    source_parts, target_parts = _parts(source), _parts(target)
    names = _twins(source_parts, target_parts)
    # An empty code stands for something, such as a name, that the sentence would lack.
    kept = [part for part in _opaque(source_parts) if not part.element.text]
    names |= {code.element: code.text for code in kept}
    return _text(source_parts, names), _text(target_parts, names)


def _has_text(segment_text: str) -> bool:
    """Whether it has more than opaque codes."""
    return bool(_SHORT_TAG.sub("", segment_text).strip())


def _segment_markup(editor: XmlEditor, text: str, source: Element, target: Element) -> str:
    """`text` as XML, with the codes of `source`, and any others of the old `target`, once each."""
    codes = [part for part in _parts(source) if isinstance(part, _Code)]
    known = {code.text for code in codes}
    old = (part for part in _parts(target) if isinstance(part, _Code) and not part.is_opaque)
    codes += [code for code in old if code.text not in known]
    waiting = UnusedCodes(codes, lambda code: [code.text])
    return "".join(
        editor.markup(code.element) if (code := waiting.take(piece)) else editor.escaped(piece)
        for piece in cut_at(text, [code.text for code in codes])
    )


def _exported_markup(pair: Pair) -> Pair:
    """The two texts as XML. Their tags become codes, which `x` matches across the languages."""
    free = unused_numbers({match["number"] for text in pair for match in _SHORT_TAG.finditer(text)})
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
    free = unused_numbers({element.get(key) for element in elements for key in "ix"})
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
    waiting, names = UnusedCodes(_opaque(source), _keys), {}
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
        content = "" if is_empty else escaped(tag[0])
        if tag in start_of:
            code = f'<ept i="{number_of[start_of[tag]]}">{content}</ept>'
        else:
            seen[tag[0]] += 1
            if (key := (tag[0], seen[tag[0]])) not in numbers:
                numbers[key] = short["number"] if short and is_empty else next(free)
            x = number_of[tag] = numbers[key]
            name, i = ("bpt", f' i="{x}"') if is_paired else ("ph", "")
            code = f'<{name}{i} x="{x}">{content}</{name}>'
        markup += [escaped(text[position : tag.start()]), code]
        position = tag.end()
    return "".join(markup) + escaped(text[position:])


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
