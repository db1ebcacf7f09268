"""An Office file, as the paragraphs of its parts."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import ClassVar

from babel.core import get_global

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual.safe_xml import Element, local_name
from nmt_keras_ol.formats.documents.office.package import Package
from nmt_keras_ol.formats.documents.pieces import Paragraph, Piece
from nmt_keras_ol.formats.documents.source_file import SourceFile
from nmt_keras_ol.text.languages import base_language, language_tag, same_language

# By the root element of the main part
_KINDS = {
    "document": ("a Word document", ".docx"),
    "presentation": ("a PowerPoint presentation", ".pptx"),
    "workbook": ("an Excel workbook", ".xlsx"),
}
# The parts that can hold text, by their relation to the part that shows them
_NOTES = {
    "header": "Header", "footer": "Footer", "footnotes": "Footnote", "endnotes": "Endnote",
    "comments": "Comment", "threadedComment": "Comment", "notesSlide": "Speaker notes",
    "chart": "Chart", "chartEx": "Chart", "chartUserShapes": "Chart", "drawing": "Drawing",
    "diagramData": "Diagram", "diagramDrawing": "Diagram", "numbering": "Numbering",
}  # fmt: skip


class OfficeEditor(ABC):
    root_name: ClassVar[str]
    holders: ClassVar[Sequence[str]]  # The elements that can hold a paragraph

    def __init__(self, file: SourceFile) -> None:
        self._package = package = Package(file.content, file.name)
        self._languages = file.languages
        self._read: set[str] = set()
        main = package.main_part()
        found = local_name(package.root(main)) if main and main.endswith(".xml") else ""
        if not main or found != self.root_name:
            wanted = _KINDS[self.root_name][0]
            if found not in _KINDS:
                raise InputError(f"{package.name} is not {wanted}, or is damaged: save it again")
            kind, ending = _KINDS[found]
            raise InputError(f"{package.name} is {kind}, not {wanted}: end its name with {ending}")
        self._main = main

    @abstractmethod
    def paragraphs(self) -> Iterator[Paragraph]: ...

    @abstractmethod
    def _paragraphs_in(self, element: Element) -> Iterator[Paragraph]:
        """Those that this very element holds. It is asked of each holder in turn."""

    def saved(self) -> bytes:
        for part in [*self._read, *self._related([self._main], "styles")]:
            self._set_language(part)
        return self._package.saved()

    def _listed(self, name: str) -> list[tuple[Element, str]]:
        """The slides or sheets that the main part lists, each with its part, in their order."""
        relations, found = self._package.relations(self._main), []
        for element in self._package.root(self._main).iter(f"{{*}}{name}"):
            ids = [value for key, value in element.items() if key.endswith("}id")]
            found += [(element, relations[each].part) for each in ids if each in relations]
        return found

    def _related(self, parts: Iterable[str], kind: str) -> list[str]:
        relations = (each for part in parts for each in self._package.relations(part).values())
        return list(dict.fromkeys(each.part for each in relations if each.kind == kind))

    def _part(self, part: str, place: str = "", note: str = "") -> Iterator[Paragraph]:
        """Its paragraphs, and then those of the headers, notes and charts that belong to it."""
        if part in self._read:
            return
        self._read.add(part)
        for element in self._package.root(part).iter(*(f"{{*}}{name}" for name in self.holders)):
            for paragraph in self._paragraphs_in(element):
                is_copy = paragraph.is_copy or _is_a_fallback(element, part)
                yield paragraph._replace(
                    write=functools.partial(self._write, part, paragraph.write),
                    note=", ".join(filter(None, [place, paragraph.note or note])),
                    is_copy=is_copy,
                )
        related = [r for r in self._package.relations(part).values() if r.kind in _NOTES]
        for kind, other in sorted(related, key=lambda r: (list(_NOTES).index(r.kind), r.part)):
            yield from self._part(other, place, _NOTES[kind])

    def _write(self, part: str, write: Callable[[list[Piece]], None], pieces: list[Piece]) -> None:
        self._package.changed(part)
        write(pieces)

    def _set_language(self, part: str) -> None:
        """Otherwise the spelling checker would underline every word."""
        source, target = self._languages[0], _with_region(self._languages[1])
        for element in self._package.root(part).iter("{*}lang", "{*}rPr", "{*}endParaRPr"):
            for key, value in element.items():
                if key.rpartition("}")[2] in ("val", "lang") and same_language(value, source):
                    element.set(key, target)
                    self._package.changed(part)


def _is_a_fallback(element: Element, part: str) -> bool:
    """Text boxes and diagrams are stored a second time, for programs that are older or simpler."""
    return (
        "diagrams/drawing" in part or next(element.iterancestors("{*}Fallback"), None) is not None
    )


def _with_region(language: str) -> str:
    """Office knows `fr-FR`, and not `fr`."""
    likely = get_global("likely_subtags").get(language.lower())
    if not likely or language.lower() != base_language(language):
        return language_tag(language)
    return f"{language.lower()}-{likely.split('_')[-1]}"
