"""Reading XML that a stranger wrote: no entity is resolved, and nothing is fetched."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, TypeAlias
from xml.sax.saxutils import escape

from lxml import etree

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual.base import cut_off

Element: TypeAlias = Any
XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_SAFE: dict[str, Any] = {"resolve_entities": False, "no_network": True, "load_dtd": False}
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_END_BYTES = 4096


def parse(content: bytes, name: str, root_name: str = "") -> Element:
    """The root element, which must have that name if one is given."""
    with _explained(file := io.BytesIO(content), name):
        tree = etree.parse(file, etree.XMLParser(strip_cdata=False, **_SAFE))
    _check(tree, name, root_name or local_name(tree.getroot()))
    return tree.getroot()


def stream(file: BinaryIO, name: str, root_name: str, tag: str) -> Iterator[Element]:
    """Each element of that name. It is dropped after use, so memory stays flat."""
    with _explained(file, name):
        elements = etree.iterparse(file, tag=f"{{*}}{tag}", **_SAFE)
        for _, element in elements:
            _check(element.getroottree(), name, root_name, element)
            yield element
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]
    _check(elements.root.getroottree(), name, root_name)


def local_name(node: Element) -> str:
    """Empty for a comment or a processing instruction."""
    return node.tag.rpartition("}")[2] if isinstance(node.tag, str) else ""


def writable(text: str) -> str:
    """XML cannot hold control characters in any form."""
    return _FORBIDDEN.sub(" ", text)


def escaped(text: str) -> str:
    return escape(writable(text), {"\r": "&#13;"})


def language_of(element: Element) -> str:
    """TMX 1.1 and old termbases have `lang` for `xml:lang`."""
    return element.get(XML_LANG) or element.get("lang") or ""


def ancestor(element: Element, *names: str) -> Element:
    """The nearest that has one of these local names, or None."""
    return next(element.iterancestors(*(f"{{*}}{name}" for name in names)), None)


def inherited(element: Element, attribute: str) -> str | None:
    """The nearest element that has the attribute decides."""
    values = (each.get(attribute) for each in (element, *element.iterancestors()))
    return next(filter(None, values), None)


def _check(tree: Element, name: str, root_name: str, part: Element = None) -> None:
    if (found := local_name(tree.getroot())) != root_name:
        raise InputError(f"{name} is not {root_name.upper()}: its root element is <{found}>")
    if (dtd := tree.docinfo.internalDTD) is not None and dtd.entities():
        raise InputError(f"{name} declares XML entities, which are never resolved: remove them")
    for entity in (tree if part is None else part).iter(etree.Entity):
        line = entity.getparent().sourceline
        raise InputError(f"{name}, line {line}: {entity.text} is not resolved: write the character")


@contextmanager
def _explained(file: BinaryIO, name: str) -> Iterator[None]:
    try:
        yield
    except etree.XMLSyntaxError as error:
        line = max(error.lineno or 1, 1)
        if file.seekable():
            _check_is_whole(file, name, line)
            file.seek(0)
            is_misnamed = re.match(rb"(?i)<\?xml[^>]*utf-16", file.read(_END_BYTES))
            if is_misnamed or error.code == etree.ErrorTypes.ERR_INVALID_ENCODING:
                raise InputError(
                    f"{name} is not in the encoding that its first line names (line {line}): save "
                    'it as UTF-8, with encoding="UTF-8" there'
                ) from None
        reason = re.sub(r",? line \d+, column \d+.*", "", str(error.msg), flags=re.DOTALL)
        raise InputError(
            f"{name}, line {line}: bad XML ({' '.join(reason.split())}). Mend that line, or export "
            "the file again"
        ) from None


def _check_is_whole(file: BinaryIO, name: str, line: int) -> None:
    """Without its NULs, the markup of UTF-16 is ASCII too."""
    file.seek(max(file.seek(0, io.SEEK_END) - _END_BYTES, 0))
    tail = file.read().replace(b"\0", b"")
    file.seek(0)
    head = file.read(_END_BYTES).replace(b"\0", b"")
    if not re.match(rb"\W*<", head):
        what = "not XML, whatever its name says" if head.strip() else "empty"
        raise InputError(f"{name} is {what}: export it again") from None
    root = re.search(rb"<([\w:.-]+)", re.sub(rb"(?s)<!--.*?(?:-->|\Z)", b"", head))
    if not root or b"</" + root[1] + b">" not in re.sub(rb"\s", b"", tail):
        raise cut_off(name, line) from None
