"""The text that Word keeps outside its runs: index entries, buttons and drop-down lists."""

import functools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from nmt_keras_ol.formats.bilingual.safe_xml import XML_SPACE, Element, local_name
from nmt_keras_ol.formats.documents.editor import has_letters
from nmt_keras_ol.formats.documents.office.runs import attribute_paragraphs
from nmt_keras_ol.formats.documents.pieces import Code, Paragraph, Piece, Prose, Role

_PROSE = {"HYPERLINK", "TOC", "REF", "INDEX", "FORMTEXT", "STYLEREF", "INCLUDETEXT"}
_PROSE |= {"TITLE", "SUBJECT", "DOCPROPERTY", "IF", "QUOTE", "FILLIN"}
_NUMBERS = {"PAGE", "NUMPAGES", "SECTIONPAGES", "PAGEREF", "NOTEREF", "SEQ"}  # Also as `iv`
_WITH_OWN_TEXT = {"IF", "QUOTE", "FILLIN", "ASK", "SET", "EQ", "AUTOTEXTLIST", "TA"}
_ENTRY = re.compile(r'(?i)(?:^\s*(?:XE|TC)|\\t)\s*"((?:\\.|[^"\\])*)"')
_BUTTON = re.compile(r"(?i)^\s*(?:MACRO|GOTO)BUTTON\s+\S+\s+(\S(?:.*\S)?)")
_LEVEL = re.compile(r"(?<!\\):")
_NOTES = {"XE": "Index entry", "TC": "Entry of a table of contents"}
_NOTES |= dict.fromkeys(["MACROBUTTON", "GOTOBUTTON"], "Button")
CHOICE_HOLDERS = ("listItem", "listEntry")


@dataclass(eq=False)
class Field:
    """A field: its instruction, and then the result that Word computed from it."""

    codes: list[Element] = field(default_factory=list)  # The elements that hold the instruction
    instruction: str = ""
    shows_result: bool = False
    has_words: bool = False  # In a result that is not translated
    has_fields: bool = False  # In its instruction

    @property
    def name(self) -> str:
        return "".join(self.instruction.split(maxsplit=1)[:1]).upper()

    @property
    def is_prose(self) -> bool:
        """The result of any other field, such as a date or a citation, is Word's to write."""
        return self.name in _PROSE

    @property
    def keeps_text(self) -> bool:
        """Whether some of its words stay untranslated."""
        if self.name in _NOTES:
            return self.has_fields or not self._texts()
        is_quoted = any(map(has_letters, self.instruction.split('"')[1::2]))
        has_text = is_quoted and (self.name in _WITH_OWN_TEXT or "\\o " in self.instruction[4:])
        return (has_text and self.name != "TOC") or (self.has_words and self.name not in _NUMBERS)

    def paragraphs(self) -> Iterator[Paragraph]:
        """The words of its instruction. Equal entries of an index must stay equal."""
        if self.name not in _NOTES or self.has_fields:
            return
        pieces: list[Piece] = []
        position = 0
        for found in self._texts():
            pieces.append(Code(Role.CUT, self.instruction[position : found.start(1)]))
            for level in _LEVEL.split(found[1]) if self.name == "XE" else [found[1]]:
                pieces += [Prose(re.sub(r'\\([\\":])', r"\1", level)), Code(Role.CUT, ":")]
            pieces.pop()
            position = found.end(1)
        pieces.append(Code(Role.CUT, self.instruction[position:]))
        signs = {"XE": '\\":', "TC": '\\"'}.get(self.name, "")
        write = functools.partial(_write, self.codes, lambda sign: sign in signs)
        yield Paragraph(pieces, write, _NOTES[self.name], is_copy=True)

    def _texts(self) -> list[re.Match[str]]:
        return list((_BUTTON if "BUTTON" in self.name else _ENTRY).finditer(self.instruction))


def choice_paragraphs(item: Element) -> Iterator[Paragraph]:
    """An item of a drop-down list. The value that stands for it stays, for programs to read."""
    key = "displayText" if local_name(item) == "listItem" else "val"
    if key == "displayText" and not any(name.endswith(key) for name in item.attrib):
        for name, value in item.items():
            item.set(name.replace("}value", "}displayText"), value)
    return attribute_paragraphs(item, "Drop-down list", key)


def _write(codes: Sequence[Element], is_sign: Callable[[str], bool], pieces: list[Piece]) -> None:
    text = "".join(
        piece.content
        if isinstance(piece, Code)
        else "".join("\\" * is_sign(each) + each for each in piece.text)
        for piece in pieces
    )
    for code in codes:
        if local_name(code) == "fldSimple":
            code.set(code.tag.replace("fldSimple", "instr"), text)
        else:
            code.text, text = text, ""
            code.set(XML_SPACE, "preserve")
