"""A Word document: its body, text boxes, headers, footers, notes, comments and charts."""

import functools
import re
from collections.abc import Callable, Iterator

import regex

from nmt_keras_ol.formats.bilingual.safe_xml import Element, ancestor, local_name
from nmt_keras_ol.formats.documents.editor import Skipped, has_letters
from nmt_keras_ol.formats.documents.office.base import OfficeEditor
from nmt_keras_ol.formats.documents.office.drawings import (
    DRAWING_HOLDERS,
    chart_labels,
    drawing_paragraphs,
)
from nmt_keras_ol.formats.documents.office.runs import (
    add_text,
    added,
    attribute,
    attribute_paragraphs,
    emptied,
    new_run,
    plain_paragraph,
    text_in,
    value_of,
)
from nmt_keras_ol.formats.documents.office.word_fields import CHOICE_HOLDERS, choice_paragraphs
from nmt_keras_ol.formats.documents.office.word_reading import (
    NO_BREAK_HYPHEN,
    PROPERTIES,
    Container,
    InRun,
    RunLanguages,
    WordReader,
    is_code,
)
from nmt_keras_ol.formats.documents.pieces import (
    Paragraph,
    Piece,
    Prose,
    Role,
    is_content,
    with_words_kept,
)

_LEVEL = re.compile(r"(%\d(?:\W?%\d)*)")
# Elements with an attribute that people read, that attribute, and the segment's note
_LABELS = {
    "textpath": ("string", "Watermark"),
    "shape": ("alt", "Description of a picture"),
    "hyperlink": ("tooltip", "Tip of a link"),
    **dict.fromkeys(["tblCaption", "tblDescription"], ("val", "Description of a table")),
}
_INITIAL = regex.compile(r"\p{P}{0,2}\s?(?=[\p{Cased}\p{Han}\d])\X")


class WordEditor(OfficeEditor):
    root_name = "document"
    holders = (*DRAWING_HOLDERS, *CHOICE_HOLDERS, *_LABELS, "lvlText", "sdtContent")

    def paragraphs(self) -> Iterator[Paragraph]:
        sheets = map(self._package.root, self._related([self._main], "styles"))
        self._reader = WordReader(RunLanguages(sheets))
        self._drop_caps: dict[Element, Element] = {}  # By the paragraph that each begins
        return self._part(self._main)

    def untranslated(self) -> Iterator[Skipped]:
        yield from super().untranslated()
        yield from (Skipped.FIELD for field in self._reader.fields if field.keeps_text)
        for part in self._read:
            for element in self._shown(part, "del", "p", "sdtPr", "ffData"):
                if kind := _skipped(element):
                    yield kind

    def _paragraphs_in(self, element: Element) -> Iterator[Paragraph]:
        name = local_name(element)
        if name == "p" and "wordprocessingml" in element.tag:
            if ancestor(element, "del", "moveFrom") is not None:
                return
            yield from self._paragraph(element)
        elif name == "sdtContent":
            # Within a sentence it is a placeholder, as it must read like an item of its list.
            if _is_a_list(element.getparent()) and element.find("{*}r") is not None:
                write = functools.partial(_write, element)
                yield Paragraph(self._reader.pieces(element), write, "Drop-down list", is_copy=True)
        elif name in CHOICE_HOLDERS:
            yield from choice_paragraphs(element)
        elif name in _LABELS:
            yield from attribute_paragraphs(element, _LABELS[name][1], _LABELS[name][0])
        elif name == "lvlText":
            yield from _numbering(element)
        else:
            yield from drawing_paragraphs(element)
            yield from chart_labels(element)

    def _paragraph(self, element: Element) -> Iterator[Paragraph]:
        """With the entries of an index that end in it."""
        ended = len(self._reader.fields)
        in_a_box = ancestor(element, "txbxContent") is not None
        paragraph = Paragraph(
            self._reader.pieces(element),
            functools.partial(_write, element),
            "Text box" if in_a_box else "",
            is_copy=any(map(_is_a_list, element.iterancestors("{*}sdt"))),
        )
        if (cap := self._drop_caps.get(element)) is not None:
            yield _with_drop_cap(cap, paragraph)
        elif (body := _body_after_drop_cap(element)) is not None and not is_code(body):
            self._drop_caps[body] = element
        else:
            yield paragraph
        for field in self._reader.fields[ended:]:
            yield from field.paragraphs()


def _is_a_list(control: Element) -> bool:
    return control.find("{*}sdtPr/{*}dropDownList") is not None


def _skipped(element: Element) -> Skipped | None:
    match local_name(element):
        case "del" if any(has_letters(text.text) for text in element.iter("{*}delText")):
            return Skipped.DELETION
        case "p" if is_code(element):
            before = element.getprevious()
            return None if before is not None and is_code(before) else Skipped.CODE
        case "sdtPr" | "ffData":
            texts = element.iter("{*}alias", "{*}helpText", "{*}statusText", "{*}default")
            if any(has_letters(attribute(text, "val")) for text in texts):
                return Skipped.CONTROL
    return None


def _numbering(level: Element) -> Iterator[Paragraph]:
    """Such as `Chapter %1`. A bullet can be a letter too, but not a word."""
    for key, text in level.items():
        if re.search(r"[^\W\d]{3}", text) and key.endswith("}val"):
            paragraph = plain_paragraph(level, "", key)
            yield paragraph._replace(pieces=with_words_kept(paragraph.pieces, _LEVEL), is_copy=True)


def _write(paragraph: Element, pieces: list[Piece]) -> None:
    """Elements are moved, never copied, so that a text box can still be written afterwards."""
    parents = [emptied(paragraph, PROPERTIES)]
    old_run = run = None
    for piece in pieces:
        if isinstance(piece, Prose):
            _add_words(new_run(parents[-1], piece.style, paragraph), piece.text)
        elif isinstance(piece.content, InRun):
            if run is None or old_run is not piece.content.element.getparent():
                old_run = piece.content.element.getparent()
                run = new_run(parents[-1], piece.content.style, paragraph)
            run.append(piece.content.element)
            continue
        elif not isinstance(piece.content, Container):
            parents[-1].append(piece.content)
        elif piece.role is Role.OPEN:
            is_ruby = local_name(piece.content.element) == "ruby"
            parent = new_run(parents[-1], None, paragraph) if is_ruby else parents[-1]
            parent.append(piece.content.element)
            parents.append(emptied(piece.content.inside, PROPERTIES))
        else:
            parents.pop()
        run = None
    _unbind_controls(paragraph)


def _add_words(run: Element, text: str) -> None:
    for number, part in enumerate(text.split(NO_BREAK_HYPHEN)):
        if number:
            added(run, "noBreakHyphen")
        if part:
            add_text(run, part)


def _unbind_controls(paragraph: Element) -> None:
    """Word fills a bound control, such as a cover's title, with the stored source text again."""
    for control in [*paragraph.iterancestors("{*}sdt"), *paragraph.iter("{*}sdt")]:
        if control.find("{*}sdtPr/{*}date") is None and not _is_a_list(control):
            for binding in control.findall("{*}sdtPr/{*}dataBinding"):
                binding.getparent().remove(binding)


def _body_after_drop_cap(paragraph: Element) -> Element:
    """The paragraph that this one is the drop cap of, or None."""
    if value_of(paragraph.find("{*}pPr"), "framePr", "dropCap") not in ("drop", "margin"):
        return None
    following = next(paragraph.itersiblings("{*}p", "{*}tbl", "{*}sdt"), None)
    has_texts = all(
        each is not None and local_name(each) == "p" and each.findtext(".//{*}t")
        for each in (paragraph, following)
    )
    return following if has_texts else None


def _with_drop_cap(cap: Element, body: Paragraph) -> Paragraph:
    """The letter is translated as part of its word."""
    first = next((piece for piece in body.pieces if isinstance(piece, Prose)), Prose(""))
    write = functools.partial(_write_drop_cap, cap, body.write)
    return body._replace(pieces=[first._replace(text=text_in(cap)), *body.pieces], write=write)


def _write_drop_cap(
    cap: Element, write: Callable[[list[Piece]], None], pieces: list[Piece]
) -> None:
    texts, body = list(cap.iter("{*}t")), _body_after_drop_cap(cap)
    for text in texts:
        text.text = ""
    place = next((n for n, piece in enumerate(pieces) if is_content(piece)), None)
    first = None if place is None else pieces[place]
    if place is not None and isinstance(first, Prose) and (found := _INITIAL.match(first.text)):
        texts[0].text = found[0]
        rest = first._replace(text=first.text[found.end() :])
        write([*pieces[:place], rest, *pieces[place + 1 :]])
        return
    # Arabic joins its letters, so none can stand apart. Bookmarks and the like go to the body.
    write(pieces)
    start = len(body.findall("{*}pPr"))
    body[start:start] = [child for child in cap if local_name(child) != "pPr"]
    cap.getparent().remove(cap)
