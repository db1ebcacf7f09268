"""A PowerPoint presentation: its slides with their notes, and what its layouts show on them."""

from collections.abc import Iterator

from nmt_keras_ol.formats.bilingual.safe_xml import Element, ancestor, local_name
from nmt_keras_ol.formats.documents.editor import Skipped
from nmt_keras_ol.formats.documents.office.base import OfficeEditor
from nmt_keras_ol.formats.documents.office.drawings import (
    DRAWING_HOLDERS,
    chart_labels,
    drawing_paragraphs,
)
from nmt_keras_ol.formats.documents.office.runs import plain_paragraph
from nmt_keras_ol.formats.documents.pieces import Paragraph

_TEMPLATES = ("sldLayout", "sldMaster")


class SlidesEditor(OfficeEditor):
    root_name = "presentation"
    holders = (*DRAWING_HOLDERS, "text")

    def paragraphs(self) -> Iterator[Paragraph]:
        slides = self._listed("sldId")
        for number, (_, slide) in enumerate(slides, 1):
            yield from self._part(slide, f"Slide {number}")
        layouts = self._related([slide for _, slide in slides], "slideLayout")
        for part in layouts + self._related(layouts, "slideMaster"):
            yield from (each._replace(is_copy=True) for each in self._part(part, "Layout"))

    def untranslated(self) -> Iterator[Skipped]:
        yield from super().untranslated()
        yield from (Skipped.SECTION_NAME for _ in self._shown(self._main, "section"))
        for part in self._read:
            places = self._shown(part, "ph") if "slidelayout" in part else ()
            yield from (Skipped.PROMPT for place in places if place.get("hasCustomPrompt") == "1")

    def _paragraphs_in(self, element: Element) -> Iterator[Paragraph]:
        name = local_name(element)
        if name == "text" and local_name(element.getparent()) == "cm":
            yield plain_paragraph(element, "")
        elif name != "p" or not _is_a_prompt(element):
            yield from drawing_paragraphs(element)
            yield from chart_labels(element)


def _is_a_prompt(paragraph: Element) -> bool:
    """A layout's "Click to edit" is on no slide."""
    shape = ancestor(paragraph, "sp")
    if shape is None or local_name(paragraph.getroottree().getroot()) not in _TEMPLATES:
        return False
    placeholder = shape.find("{*}nvSpPr/{*}nvPr/{*}ph")
    return placeholder is not None and placeholder.get("type") not in ("ftr", "hdr")
