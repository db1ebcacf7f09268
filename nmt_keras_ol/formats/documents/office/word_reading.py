"""The pieces of Word's paragraphs. Word cuts runs anywhere, and a field can span paragraphs."""

import functools
import re
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from nmt_keras_ol.formats.bilingual.safe_xml import Element, local_name
from nmt_keras_ol.formats.documents.editor import has_letters
from nmt_keras_ol.formats.documents.office.runs import (
    attribute,
    has_switch,
    style_of,
    text_in,
    value_of,
)
from nmt_keras_ol.formats.documents.office.word_fields import Field
from nmt_keras_ol.formats.documents.pieces import LINK, Code, Piece, Role, Style, laid_out
from nmt_keras_ol.text.languages import EAST_ASIAN_LETTER

NO_BREAK_HYPHEN = "\u2011"
_NOT_SEEN = {"lang", "noProof", "hint", "webHidden"}
_CONTAINERS = {"hyperlink", "ins", "moveTo", "smartTag", "customXml", "dir", "bdo"}
PROPERTIES = {"pPr", "smartTagPr", "customXmlPr", "fldData"}
# Word puts these back by itself, or they fit only the words that they are in.
_DROPPED = {"rPr", "proofErr", "lastRenderedPageBreak", "softHyphen"}
_WORDS = {"sym", "pgNum", "object", "oMath", "oMathPara", "sdt", "fldSimple"}
_FREE_MARKS = {"footnoteReference", "endnoteReference", "drawing", "pict", "AlternateContent"}
_CHOSEN_CONTENT = {"date", "dropDownList", "checkbox", "citation", "picture", "equation"}
_WORDS_OWN_BOOKMARK = re.compile(r"_GoBack|_Hlk\d+|OLE_LINK\d+")
_CODE_STYLE = re.compile(
    r"(?i)(?:html|source|inline)?(?:code|verbatim|preformatted)(?:block|char|listing|text)?|sourcetext"
)
_SYMBOL_FONT = re.compile(r"Symbol|W[ie][nb]g?dings.*")


class RunLanguages:
    """The language that Word takes a run to be in: its own, its styles', or the document's."""

    def __init__(self, sheets: Iterable[Element]) -> None:
        self._styles: dict[str, Element] = {}
        self._defaults: list[Element] = []
        for sheet in sheets:
            self._styles |= {attribute(s, "styleId"): s for s in sheet.iterfind("{*}style")}
            self._defaults += sheet.iterfind("{*}docDefaults/{*}rPrDefault/{*}rPr")
        paragraph_styles = (s for s in self._styles.values() if attribute(s, "type") == "paragraph")
        usual = (s for s in paragraph_styles if attribute(s, "default") in ("1", "true"))
        self._usual_style = next((attribute(style, "styleId") for style in usual), "")
        self._inherited = functools.cache(self._look_up)

    def of(self, run: Element, text: str) -> str:
        """Word keeps three languages for a run, and its script decides among them."""
        own = run.find("{*}rPr")
        key = "eastAsia" if EAST_ASIAN_LETTER.search(text) else "val"
        key = "bidi" if has_switch(own, "rtl") or has_switch(own, "cs") else key
        if language := value_of(own, "lang", key):
            return language
        # `find` would look through all the runs of a long paragraph.
        first = next(run.iterancestors("{*}p"))[0]
        paragraph = first if local_name(first) == "pPr" else None
        return self._inherited(value_of(own, "rStyle"), value_of(paragraph, "pStyle"), key)

    def _look_up(self, run_style: str, paragraph_style: str, key: str) -> str:
        styles = [*self._of_style(run_style), *self._of_style(paragraph_style or self._usual_style)]
        said = (value_of(each, "lang", key) for each in [*styles, *self._defaults])
        return next(filter(None, said), "")

    def _of_style(self, name: str) -> Iterator[Element]:
        """Its properties, and those of the styles that it is based on."""
        seen = {""}
        while name in self._styles and name not in seen:
            seen.add(name)
            yield self._styles[name].find("{*}rPr")
            name = value_of(self._styles[name], "basedOn")


class InRun(NamedTuple):
    """A child of a run, which needs a run round it."""

    element: Element
    style: Style


class Container(NamedTuple):
    element: Element
    inside: Element  # The one that holds the runs


class WordReader:
    """Reads paragraphs, which must come in the order of their part.

    Attributes:
        fields: All that have ended so far.
    """

    def __init__(self, languages: RunLanguages) -> None:
        self._languages = languages
        self.fields: list[Field] = []
        self._stories: dict[Element, list[Field]] = {}  # Those that are open, in each story
        self._open: list[Field] = []
        self._loose_bookmarks: set[str] = set()

    def pieces(self, paragraph: Element) -> list[Piece]:
        story = next(paragraph.iterancestors("{*}txbxContent"), paragraph.getroottree().getroot())
        self._open = self._stories.setdefault(story, [])
        pieces = list(self._children(paragraph))
        return [] if is_code(paragraph) else pieces

    def _children(self, parent: Element) -> Iterator[Piece]:
        for child in parent:
            name = local_name(child)
            if name == "fldSimple":
                self.fields.append(_simple_field(child))
            if name == "r":
                yield from self._run(child)
            elif (inside := _inside(child, name)) is not None:
                is_link, container = name == "hyperlink", Container(child, inside)
                yield Code(
                    Role.OPEN, container, LINK if is_link else "g", child, is_sealed=not is_link
                )
                yield from self._children(inside)
                yield Code(Role.CLOSE, container, key=child)
            elif name in _WORDS:
                yield Code(Role.WORD, child, shown=text_in(child))
            elif name not in PROPERTIES and name not in _DROPPED:
                role = Role.LOOSE if self._is_loose(child, name) else Role.MARK
                yield Code(role, child, key=_key_of_mark(child, name))

    def _is_loose(self, element: Element, name: str) -> bool:
        if name == "bookmarkStart" and _WORDS_OWN_BOOKMARK.fullmatch(attribute(element, "name")):
            self._loose_bookmarks.add(attribute(element, "id"))
        return name.startswith("bookmark") and attribute(element, "id") in self._loose_bookmarks

    def _run(self, run: Element) -> Iterator[Piece]:
        style = style_of(run.find("{*}rPr"), _NOT_SEEN)
        for child in run:
            name, content = local_name(child), InRun(child, style)
            if name == "t":
                yield from self._text(child.text or "", content)
            elif name == "noBreakHyphen":
                yield from self._text(NO_BREAK_HYPHEN, content)
            elif name == "fldChar":
                yield self._field_edge(content)
            elif name == "ruby" and (base := child.find("{*}rubyBase")) is not None:
                yield Code(Role.OPEN, Container(child, base), key=child, is_sealed=True)
                yield from self._children(base)
                yield Code(Role.CLOSE, Container(child, base), key=child)
            elif name not in _DROPPED:
                if name == "instrText" and self._open:
                    self._open[-1].codes.append(child)
                    self._open[-1].instruction += child.text or ""
                role = _role(child, name) if self._shows_prose() else Role.MARK
                shown = text_in(child) if role is Role.WORD else ""
                yield Code(role, content, key=_key_of_mark(child, name), shown=shown)

    def _text(self, text: str, content: InRun) -> Iterator[Piece]:
        properties = content.style.content
        is_listing = _CODE_STYLE.fullmatch(value_of(properties, "rStyle"))
        is_symbol = _SYMBOL_FONT.fullmatch(value_of(properties, "rFonts", "ascii"))
        is_raised = value_of(properties, "vertAlign") == "superscript"
        if is_raised and text == text.strip() and not any(map(str.isalpha, text)):
            yield Code(Role.MARK, content, key=content.element)  # A reference or a power
        elif not self._shows_prose() or is_listing or (is_symbol and text.strip()):
            if self._open and not self._open[-1].is_prose:
                self._open[-1].has_words |= has_letters(text)
            yield Code(Role.WORD, content, shown=text)
        else:
            language = self._languages.of(content.element.getparent(), text)
            words = text.replace("\n", " ").replace("\xad", "")
            yield from laid_out(words, content.style, language)

    def _field_edge(self, content: InRun) -> Code:
        kind = attribute(content.element, "fldCharType")
        if kind == "begin":
            if self._open and not self._open[-1].shows_result:
                self._open[-1].has_fields = True
            self._open.append(Field())
            return Code(Role.OPEN, content, key=self._open[-1], is_sealed=True)
        if kind == "end" and self._open:
            self.fields.append(self._open.pop())
            return Code(Role.CLOSE, content, key=self.fields[-1])
        if self._open:
            self._open[-1].shows_result = True
        return Code(Role.MARK, content)

    def _shows_prose(self) -> bool:
        return all(field.shows_result and field.is_prose for field in self._open)


def is_code(paragraph: Element) -> bool:
    return bool(_CODE_STYLE.fullmatch(value_of(paragraph.find("{*}pPr"), "pStyle")))


def _simple_field(element: Element) -> Field:
    field = Field([element], attribute(element, "instr"))
    field.has_words = not field.is_prose and has_letters(text_in(element))
    return field


def _inside(element: Element, name: str) -> Element:
    """The element that holds this one's runs, or None if they are not to be translated."""
    if name in _CONTAINERS or (name == "fldSimple" and _simple_field(element).is_prose):
        return element
    if name == "sdt" and not _CHOSEN_CONTENT & set(map(local_name, element.iterfind("{*}sdtPr/*"))):
        return element.find("{*}sdtContent")
    return None


def _key_of_mark(element: Element, name: str) -> Hashable:
    """The ends of a bookmark or a comment belong together. Whatever is unknown stays in place."""
    for kind in ("bookmark", "comment"):
        if name.startswith(kind):
            return kind, attribute(element, "id")
    return element if name in _FREE_MARKS else None


def _role(element: Element, name: str) -> Role:
    if name in ("tab", "ptab") or attribute(element, "type") in ("page", "column"):
        return Role.CUT
    if name in ("br", "cr"):
        return Role.LINE
    return Role.WORD if name in _WORDS else Role.MARK
