"""Changing XML in its own text. Serialising the tree would respell what was never touched."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from xml.parsers import expat
from xml.sax.saxutils import quoteattr

import webencodings
from lxml import etree

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual import safe_xml
from nmt_keras_ol.formats.bilingual.base import line_ending
from nmt_keras_ol.formats.bilingual.safe_xml import Element
from nmt_keras_ol.text.encoding import decode, exactly
from nmt_keras_ol.text.spans import Splice, spliced

_TAG = re.compile(r"""<(?:[^>"']+|"[^"]*"|'[^']*')*+>""")
_NAME = re.compile(r"<([^\s/>]+)")
_ATTRIBUTE = re.compile(r"""(?P<name>\s+[^\s=]+)(?P<equals>\s*=\s*)(?:"[^"]*"|'[^']*')""")


class _Span(NamedTuple):
    start: int
    content_start: int
    content_end: int
    end: int


class XmlEditor:
    """Collects changes to the elements under `root`, which was parsed from `content`."""

    def __init__(self, content: bytes, name: str, root: Element) -> None:
        try:
            declared = exactly(root.getroottree().docinfo.encoding or "utf-8")
            self._text, self._encoding = decode(content, name, declared, "Save it as UTF-8")
            spans = _spans(self._text)
        except (LookupError, expat.ExpatError):
            raise InputError(f"{name} cannot be written back as it is: save it as UTF-8") from None
        self._spans = dict(zip(root.iter(etree.Element), spans, strict=True))
        self._ending = line_ending(self._text)
        self._start_tags: dict[Element, str] = {}
        self._contents: dict[Element, str] = {}
        self._splices: list[Splice] = []

    def markup(self, element: Element) -> str:
        return self._text[self._spans[element].start : self._spans[element].end]

    def start_tag(self, element: Element) -> str:
        """As one that an end tag will follow."""
        return self._own_start_tag(element).removesuffix(">").removesuffix("/") + ">"

    def end_tag(self, element: Element) -> str:
        return f"</{_NAME.findall(self._own_start_tag(element))[0]}>"

    def escaped(self, text: str) -> str:
        return safe_xml.escaped(text).replace("\n", self._ending)

    def content(self, element: Element) -> str:
        return self._text[self._spans[element].content_start : self._spans[element].content_end]

    def content_with(self, element: Element, inner: Mapping[Element, str]) -> str:
        """Its content as the file has it, with other content in the descendants named."""
        span = self._spans[element]
        splices = [(0, span.content_start, ""), (span.content_end, len(self._text), "")]
        splices += [self._with_content(each, content) for each, content in inner.items()]
        return spliced(self._text, splices)

    def set_content(self, element: Element, markup: str) -> None:
        self._contents[element] = markup

    def set_attributes(self, element: Element, values: Mapping[str, str | None]) -> None:
        """`None` removes one. A name in a namespace is written `{uri}name`."""
        prefixes = {uri: prefix for prefix, uri in element.nsmap.items() if prefix}
        tag = self._own_start_tag(element)
        for key, value in values.items():
            name = etree.QName(key)
            prefix = f"{prefixes[name.namespace]}:" if name.namespace else ""
            tag = with_attribute(tag, prefix + name.localname, value)
        self._start_tags[element] = tag

    def indentation(self, element: Element) -> str:
        """The line break and the spaces before it, if it starts a line."""
        start = self._spans[element].start
        before = self._text[self._text.rfind(">", 0, start) + 1 : start]
        found = re.search(r"\r?\n[ \t]*\Z", before)
        return found[0] if found else ""

    def insert_after(self, element: Element, markup: str) -> None:
        """On a line of its own, with the same indentation, if `element` starts a line."""
        end = self._spans[element].end
        self._splices.append((end, end, self.indentation(element) + markup))

    def insert_before(self, element: Element, markup: str) -> None:
        start = self._spans[element].start
        self._splices.append((start, start, markup))

    def append(self, element: Element, markup: str) -> None:
        """To an element that has content."""
        end = self._spans[element].content_end
        self._splices.append((end, end, markup))

    def remove(self, element: Element) -> None:
        span = self._spans[element]
        self._splices.append((span.start - len(self.indentation(element)), span.end, ""))

    def written(self) -> bytes:
        splices = [self._with_content(*change) for change in self._contents.items()]
        splices += [
            (self._spans[element].start, self._spans[element].content_start, tag)
            for element, tag in self._start_tags.items()
            if element not in self._contents
        ]
        text = spliced(self._text, splices + self._splices)
        return webencodings.encode(text, self._encoding, "xmlcharrefreplace")

    def _own_start_tag(self, element: Element) -> str:
        span = self._spans[element]
        return self._start_tags.get(element) or self._text[span.start : span.content_start]

    def _with_content(self, element: Element, content: str) -> Splice:
        span = self._spans[element]
        markup = self.start_tag(element) + content + self.end_tag(element)
        return (span.start, span.end, markup)


def with_attribute(tag: str, name: str, value: str | None) -> str:
    """A start tag with that attribute set or, for `None`, removed."""
    for match in _ATTRIBUTE.finditer(tag):
        if match["name"].strip() == name:
            new = "" if value is None else match["name"] + match["equals"] + quoteattr(value)
            return tag[: match.start()] + new + tag[match.end() :]
    if value is None:
        return tag
    end = len(tag.removesuffix(">").removesuffix("/").rstrip())
    return f"{tag[:end]} {name}={quoteattr(value)}{tag[end:]}"


def _spans(text: str) -> list[_Span]:
    """Where each element lies, in document order. lxml knows only the line, and expat the byte."""
    parser, encoded = expat.ParserCreate("utf-8"), text.encode()
    spans: list[_Span] = []
    unclosed: list[int] = []
    last_byte = last_character = 0

    def tag_here() -> tuple[int, int]:
        nonlocal last_byte, last_character
        last_character += len(encoded[last_byte : parser.CurrentByteIndex].decode())
        last_byte = parser.CurrentByteIndex
        tag = _TAG.match(text, last_character)
        assert tag
        return tag.span()

    def opened(*_: object) -> None:
        start, end = tag_here()
        unclosed.append(len(spans))
        spans.append(_Span(start, end, end, end))

    def closed(_: str) -> None:
        span = spans[number := unclosed.pop()]
        if not text.endswith("/>", span.start, span.end):
            spans[number] = _Span(span.start, span.content_start, *tag_here())

    parser.StartElementHandler, parser.EndElementHandler = opened, closed
    parser.Parse(encoded, True)
    return spans
