"""TMX, the format of translation memories."""

import io
from collections.abc import Iterable, Iterator, Mapping
from typing import BinaryIO

from lxml import etree

from nmt_keras_ol import __version__
from nmt_keras_ol.text.formats import safe_xml
from nmt_keras_ol.text.formats.base import Entry, Filling, Languages, Pair
from nmt_keras_ol.text.formats.safe_xml import XML_LANG, Element, local_name
from nmt_keras_ol.text.languages import language_code, language_tag
from nmt_keras_ol.text.markup import is_mark


def tmx_pairs(file: BinaryIO, name: str, languages: Languages) -> Iterator[Pair]:
    for unit in safe_xml.stream(file, name, "tmx", "tu"):
        source, target = _variants(unit, languages)
        yield _text(source), _text(target)


def tmx_file(pairs: Iterable[Pair], languages: Languages) -> bytes:
    header = {
        "creationtool": "nmt-keras-ol",
        "creationtoolversion": __version__,
        "segtype": "sentence",
        "o-tmf": "nmt-keras-ol",
        "adminlang": "en",
        "srclang": language_tag(languages[0]),
        "datatype": "plaintext",
    }
    root = etree.Element("tmx", version="1.4")
    etree.SubElement(root, "header", header)
    body = etree.SubElement(root, "body")
    for pair in pairs:
        unit = etree.SubElement(body, "tu")
        for language, text in zip(languages, pair, strict=True):
            _set_text(_add_variant(unit, language), text)
    return bytes(etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True))


class TmxDocument:
    """TMX has no mark for a target that needs review, so only reviewed ones are written."""

    def __init__(self, content: bytes, name: str, languages: Languages) -> None:
        self._tree = safe_xml.parse(content, name, "tmx")
        self._language = languages[1]
        found = (_variants(unit, languages) for unit in self._tree.iter("{*}tu"))
        self._variants = [(source, target) for source, target in found if _text(source).strip()]
        self.entries = [Entry(_text(source), _text(target)) for source, target in self._variants]

    def filled(self, fillings: Mapping[int, Filling]) -> bytes:
        for number, (text, reviewed) in fillings.items():
            source, target = self._variants[number]
            if reviewed and text != self.entries[number].target:
                unit = source.getparent()
                _set_text(_add_variant(unit, self._language) if target is None else target, text)
        buffer = io.BytesIO()
        self._tree.write(buffer, encoding=self._tree.docinfo.encoding, xml_declaration=True)
        return buffer.getvalue()


def _variants(unit: Element, languages: Languages) -> tuple[Element, Element]:
    """Either may be `None`. The very language asked for goes before another region's."""
    left = {v: v.get(XML_LANG) or v.get("lang") or "" for v in unit.iterchildren("{*}tuv")}
    chosen = []
    for wanted in languages:
        near = [v for v, code in left.items() if language_code(code) == language_code(wanted)]
        same = [v for v in near if language_tag(left[v]).lower() == language_tag(wanted).lower()]
        chosen.append((same or near or [None])[0])
        left.pop(chosen[-1], None)
    return chosen[0], chosen[1]


def _text(variant: Element) -> str:
    segment = None if variant is None else variant.find("{*}seg")
    return "" if segment is None else _inline_text(segment)


def _inline_text(element: Element) -> str:
    """A code stays if it is a tag or a placeholder. Other formatting, such as RTF's, is dropped."""
    text = element.text or ""
    for child in element:
        if local_name(child) == "hi":
            text += _inline_text(child)
        elif local_name(child) and is_mark(child.text or ""):
            text += child.text
        text += child.tail or ""
    return str(text)


def _add_variant(unit: Element, language: str) -> Element:
    return etree.SubElement(unit, f"{unit.tag}v", {XML_LANG: language_tag(language)})


def _set_text(variant: Element, text: str) -> None:
    for old in variant.findall("{*}seg"):
        variant.remove(old)
    etree.SubElement(variant, variant.tag.removesuffix("tuv") + "seg").text = safe_xml.writable(
        text
    )
