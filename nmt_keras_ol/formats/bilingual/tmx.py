"""TMX, the format of translation memories."""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import BinaryIO, NamedTuple
from xml.sax.saxutils import quoteattr

from lxml import etree

from nmt_keras_ol import __version__
from nmt_keras_ol.formats.bilingual import safe_xml, tmx_inline
from nmt_keras_ol.formats.bilingual.base import (
    TOOL_NAME,
    Document,
    Entry,
    Filling,
    Languages,
    Pair,
    State,
)
from nmt_keras_ol.formats.bilingual.safe_xml import XML_LANG, Element
from nmt_keras_ol.formats.bilingual.xml_editor import XmlEditor
from nmt_keras_ol.text.languages import is_of_another_region, language_tag, suiting
from nmt_keras_ol.text.spacing import spaced_like

_MACHINE = "MT!"  # The author that Trados and others give to a machine's translation


class _Unit(NamedTuple):
    """The variants of a `tu` in our two languages. Either may be `None`."""

    source: Element
    target: Element
    target_code: str

    @classmethod
    def of(cls, unit: Element, languages: Languages) -> "_Unit":
        codes = {v: v.get(XML_LANG) or v.get("lang") or "" for v in unit.iterchildren("{*}tuv")}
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
        return pair if all(map(tmx_inline.has_text, pair)) else None

    def pair(self) -> Pair:
        return tmx_inline.pair_texts(_segment(self.source), _segment(self.target))

    def entry(self) -> Entry:
        source, target = tmx_inline.source_text(_segment(self.source)), self.pair()[1]
        if not tmx_inline.has_text(target):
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
        variants = map(_variant, languages, tmx_inline.exported_markup(pair))
        lines += [f"    {start}", *(f"      {variant}" for variant in variants), "    </tu>"]
    return "\n".join([*lines, "  </body>", "</tmx>", ""]).encode()


class TmxDocument(Document):
    takes_drafts = False  # Most tools take all that a memory holds for a person's work.

    def __init__(self, content: bytes, name: str, languages: Languages) -> None:
        self._content, self._name, self._language = content, name, languages[1]
        self._tree = safe_xml.parse(content, name, "tmx")
        units = (_Unit.of(element, languages) for element in self._tree.iter("{*}tu"))
        self._units = [unit for unit in units if tmx_inline.has_text(unit.entry().source)]
        self.entries = [unit.entry() for unit in self._units]

    def pairs(self) -> Iterator[Pair]:
        return (pair for _, pair in _dated_pairs(self._units, self._language))

    def _written(self, changes: Mapping[int, Filling]) -> bytes:
        editor = XmlEditor(self._content, self._name, self._tree)
        for number, filling in changes.items():
            unit = self._units[number]
            source, target = _segment(unit.source), _segment(unit.target)
            text = spaced_like(self.entries[number].source, filling.text)
            markup = tmx_inline.segment_markup(editor, text, source, target)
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
