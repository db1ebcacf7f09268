"""An Office file, as the paragraphs of its parts."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import ClassVar

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual.safe_xml import Element, ancestor, local_name
from nmt_keras_ol.formats.documents.editor import Skipped, SourceFile, has_letters
from nmt_keras_ol.formats.documents.office.package import Package
from nmt_keras_ol.formats.documents.office.target_language import TargetLanguage
from nmt_keras_ol.formats.documents.pieces import Paragraph, Piece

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
    "glossaryDocument": "Building block",
}  # fmt: skip
# The parts that say how text looks
_LOOKS = ("styles", "settings", "notesMaster")
# What is not translated, by its relation or by its element
_SKIPPED_PARTS = {
    "oleObject": Skipped.EMBEDDED, "package": Skipped.EMBEDDED, "aFChunk": Skipped.EMBEDDED,
    "control": Skipped.CONTROL, "ctrlProp": Skipped.CONTROL, "vbaProject": Skipped.MACROS,
    "pivotTable": Skipped.PIVOT_TABLE,
}  # fmt: skip
_SKIPPED_ELEMENTS = {
    "pic": Skipped.PICTURE, "imagedata": Skipped.PICTURE, "videoFile": Skipped.MEDIA,
    "audioFile": Skipped.MEDIA, "oMath": Skipped.EQUATION, "ruby": Skipped.RUBY,
}  # fmt: skip
_PROPERTIES = ("title", "subject", "description", "keywords")


class OfficeEditor(ABC):
    """The `Editor` of an Office file, less what is particular to each program."""

    root_name: ClassVar[str]
    holders: ClassVar[Sequence[str]]  # The elements that can hold a paragraph

    def __init__(self, file: SourceFile) -> None:
        self._package = package = Package(file.content, file.name)
        self._target = TargetLanguage(file.languages)
        self._read: set[str] = set()
        self._written: dict[Element, None] = {}  # Paragraphs, in their order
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

    def untranslated(self) -> Iterator[Skipped]:
        package = self._package
        for part in {self._main, *self._read}:
            for kind, _ in set(package.relations(part).values()):
                if local_name(package.root(part)) == "chartSpace" and kind == "package":
                    yield Skipped.CHART_DATA
                elif kind in _SKIPPED_PARTS:
                    yield _SKIPPED_PARTS[kind]
            for element in self._shown(part, *_SKIPPED_ELEMENTS):
                if ancestor(element, "object", "oleObj") is None:
                    yield _SKIPPED_ELEMENTS[local_name(element)]
            links = self._shown(part, "hlinkClick", "hlinkHover")
            yield from (Skipped.TIP for link in links if has_letters(link.get("tooltip")))
        for part in self._related([""], "core-properties"):
            texts = (each.text for each in self._shown(part, *_PROPERTIES))
            yield from (Skipped.PROPERTY for text in texts if has_letters(text))

    def saved(self) -> bytes:
        for element in self._written:
            self._target.mark_paragraph(element)
        looks = (part for kind in _LOOKS for part in self._related([self._main], kind))
        for part in {self._main, *self._read, *looks}:
            if self._target.mark_part(self._package.root(part)):
                self._package.changed(part)
        return self._package.saved()

    def _shown(self, part: str, *names: str) -> Iterator[Element]:
        """Its elements of these names, without the copies for older programs."""
        elements = self._package.root(part).iter(*(f"{{*}}{name}" for name in names))
        return (element for element in elements if not _is_a_fallback(element, part))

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
                is_copy = paragraph.is_copy or _is_a_fallback(element, part) or "glossary" in part
                yield paragraph._replace(
                    write=functools.partial(self._write, part, element, paragraph.write),
                    note=", ".join(filter(None, [place, paragraph.note or note])),
                    is_copy=is_copy,
                )
        related = [r for r in self._package.relations(part).values() if r.kind in _NOTES]
        for kind, other in sorted(related, key=lambda r: (list(_NOTES).index(r.kind), r.part)):
            yield from self._part(other, place, _NOTES[kind])

    def _write(
        self, part: str, holder: Element, write: Callable[[list[Piece]], None], pieces: list[Piece]
    ) -> None:
        self._package.changed(part)
        if local_name(holder) == "sdtContent":
            holder = next(holder.iterancestors("{*}p"), holder)
        if local_name(holder) == "p":
            self._written[holder] = None
        write(pieces)


def _is_a_fallback(element: Element, part: str) -> bool:
    """Text boxes and diagrams are stored a second time, for programs that are older or simpler."""
    return "diagrams/drawing" in part or ancestor(element, "Fallback") is not None
