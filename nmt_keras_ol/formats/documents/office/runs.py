"""What the runs of text in Word, PowerPoint and Excel have in common."""

import copy
import functools
from collections.abc import Callable, Collection, Hashable, Iterator

from lxml import etree

from nmt_keras_ol.formats.bilingual.safe_xml import XML_SPACE, Element, local_name
from nmt_keras_ol.formats.documents.pieces import Paragraph, Piece, Style, laid_out, text_of

_OFF = ("0", "false", "off", "none")


def look_of(properties: Element, ignored: Collection[str]) -> Hashable:
    """Equal for properties that differ only in the elements and attributes named `ignored`."""
    if properties is None:
        return (), ()
    attributes = (item for item in properties.items() if item[0].rpartition("}")[2] not in ignored)
    children = (
        (child.tag, look_of(child, ignored))
        for child in properties
        if local_name(child) not in ("", *ignored)
    )
    # A font element that holds only a hint says nothing.
    said = (each for each in children if each[1] != ((), ()) or not each[0].endswith("}rFonts"))
    return tuple(sorted(attributes)), tuple(said)


def emphasis(is_on: Callable[[str], bool]) -> str:
    """The letter for a style's tag."""
    return next(filter(is_on, "biu"), "g")


def style_of(properties: Element, ignored: Collection[str] = ()) -> Style:
    """That of a run in Word or Excel."""
    letter = emphasis(functools.partial(has_switch, properties))
    return Style(look_of(properties, ignored), letter, properties)


def has_switch(properties: Element, name: str) -> bool:
    """Word and Excel write `<b/>` for bold, and `<b val="0"/>` for not bold."""
    switch = None if properties is None else properties.find(f"{{*}}{name}")
    return switch is not None and is_on(attribute(switch, "val") or "1")


def is_on(value: str) -> bool:
    return value not in _OFF


def attribute(element: Element, name: str) -> str:
    """In whichever namespace: Strict Open XML has other ones."""
    values = (value for key, value in element.items() if key.rpartition("}")[2] == name)
    return next(values, "")


def value_of(properties: Element, name: str, key: str = "val") -> str:
    found = None if properties is None else properties.find(f"{{*}}{name}")
    return "" if found is None else attribute(found, key)


def added(parent: Element, name: str, like: Element = None) -> Element:
    """A new last child, in the namespace of `like` or else of the parent."""
    namespace = etree.QName(parent if like is None else like).namespace
    return etree.SubElement(parent, etree.QName(namespace, name))


def new_run(parent: Element, style: Style | None, like: Element = None) -> Element:
    run = added(parent, "r", like)
    if style and style.content is not None:
        run.append(copy.deepcopy(style.content))
    return run


def add_text(run: Element, text: str) -> None:
    element = added(run, "t")
    element.text = text
    element.set(XML_SPACE, "preserve")


def text_in(element: Element) -> str:
    return "".join(text.text or "" for text in element.iter("{*}t"))


def emptied(element: Element, kept: Collection[str]) -> Element:
    """The element, with all its children removed but those of these names."""
    for child in list(element):
        if local_name(child) not in kept:
            element.remove(child)
    return element


def plain_paragraph(element: Element, note: str, key: str | None = None) -> Paragraph:
    """The text of an element, or of its attribute `key`."""
    text = element.get(key) if key else element.text
    return Paragraph(list(laid_out(text or "")), functools.partial(_write, element, key), note)


def attribute_paragraphs(element: Element, note: str, *names: str) -> Iterator[Paragraph]:
    """Those of its attributes, in whichever namespace. Equal ones are translated once."""
    for key, value in element.items():
        if value and key.rpartition("}")[2] in names:
            yield plain_paragraph(element, note, key)._replace(is_copy=True)


def own_runs(parent: Element) -> Iterator[Element]:
    """Not those of a text box, an equation or a deletion within it."""
    for child in parent:
        if (name := local_name(child)) == "r":
            yield child
            for base in child.iterfind("{*}ruby/{*}rubyBase"):
                yield from own_runs(base)
        elif name not in ("del", "moveFrom", "oMath", "oMathPara", "AlternateContent"):
            yield from own_runs(child)


def _write(element: Element, key: str | None, pieces: list[Piece]) -> None:
    if key:
        element.set(key, text_of(pieces))
    else:
        element.text = text_of(pieces)
