"""XLIFF's inline elements as short tags in a text, such as <g id="1">, and back again."""

import copy
import re
from collections import defaultdict
from collections.abc import Iterator

from lxml import etree

from nmt_keras_ol.text.formats.safe_xml import Element, local_name, writable

_HOLD_TEXT = ("g", "pc", "mrk")  # The content of any other is code.


def inline_text(element: Element) -> str:
    return "".join(text for text, _ in _parts(element))


def set_inline_text(target: Element, text: str, source: Element) -> None:
    """A tag is one of the source's elements, once. Anything else that looks like one is text."""
    waiting = defaultdict(list)
    for tag, element in _parts(source):
        if element is not None:
            waiting[tag].append(element)
    target.text, target[:] = None, []
    pattern, open_elements = "|".join(map(re.escape, waiting)) or "(?!)", [target]
    for number, part in enumerate(re.split(f"({pattern})", writable(text))):
        if not (number % 2 and waiting[part]):
            _append_text(open_elements[-1], part)
            continue
        model = waiting[part].pop(0)
        if part.startswith("</"):
            # The translator may have closed it before it was opened.
            if len(open_elements) > 1:
                open_elements.pop()
        elif local_name(model) in _HOLD_TEXT:
            open_elements.append(etree.SubElement(open_elements[-1], model.tag, model.attrib))
        else:
            open_elements[-1].append(code := copy.deepcopy(model))
            code.tail = None


def _parts(element: Element) -> Iterator[tuple[str, Element]]:
    """Runs of text with `None`, and tags with their element."""
    yield element.text or "", None
    for child in element:
        name = local_name(child)
        label = re.sub(r"[^\w.-]", "", child.get("id") or "") if name else ""
        start = f'<{name} id="{label}"' if label or name in _HOLD_TEXT else f"<{name}"
        if name == "mrk" and child.get("mtype") == "seg":
            yield from _parts(child)
        elif name in _HOLD_TEXT:
            yield f"{start}>", child
            yield from _parts(child)
            yield f"</{name}>", child
        elif name:
            yield f"{start}/>", child
        yield child.tail or "", None


def _append_text(element: Element, text: str) -> None:
    if len(element):
        element[-1].tail = (element[-1].tail or "") + text
    else:
        element.text = (element.text or "") + text
