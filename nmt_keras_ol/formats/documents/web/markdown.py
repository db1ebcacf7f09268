"""Markdown as GitHub reads it. What is not translated comes back character for character."""

import functools
import itertools
import json
import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from nmt_keras_ol.formats.documents.editor import Left, SourceFile, has_letters
from nmt_keras_ol.formats.documents.edits import Edits, Part
from nmt_keras_ol.formats.documents.pieces import (
    Code,
    Paragraph,
    Piece,
    Role,
    Text,
    text_of,
    with_words_kept,
)
from nmt_keras_ol.formats.documents.web.html_tokens import tokens_of
from nmt_keras_ol.formats.documents.web.markdown_reading import (
    INLINE,
    Event,
    end_of,
    events_of,
    html_token,
    inline_pieces,
    template_code,
    without,
)
from nmt_keras_ol.formats.documents.web.markdown_writing import MarkdownWriter
from nmt_keras_ol.formats.documents.web.web_page import (
    attribute_paragraphs,
    html_paragraphs,
    untranslated_in,
)

_FRONT_MATTER = re.compile(
    r"\ufeff?(?:(---|\+\+\+)[ \t]*\r?\n(?=\S)(?s:.*?)\n(?:\1|\.\.\.)[ \t]*(?=\r?\n|$))?"
)
_TITLE = re.compile(
    r"""(?m)^(?:title|subtitle|description|summary) ?[:=] +(?P<value>"(?P<double>[^"\\\n]*)"
    |'(?P<single>[^'\n]*)'|(?P<bare>\w(?:[^#\r\n]*[^# \t\r\n])?))
    [ \t]*(?=\r?\n(?![ \t]))""".replace("\n    ", "")
)
_FIELD = re.compile(r"(?m)^[\w-]+ ?[:=]")
_LINKED_HEADING = re.compile(r"""(?:\]\(|\]: *|href=["'])#([^\s)"']+)""")
# An emoji's name, a wiki's link and a citation, which the parser takes for text
_EXTENSION = re.compile(r"((?<!\w):[a-z0-9_+-]+:(?!\w)|\[\[[^\[\]]+\]\]|\[[@^][^\[\]]+\])")
_REFERENCES = ("Reference", "Collapsed", "Shortcut")
_LEFT = {"CodeBlock": Left.CODE, "Image": Left.PICTURE, "DisplayMath": Left.EQUATION}


class MarkdownEditor:
    def __init__(self, file: SourceFile) -> None:
        text, self._encoding = file.text()
        self._ending = "\n" if "\n" in text else "\r"  # Old Macs end a line so.
        self._edits = Edits(text := text.replace(self._ending, "\n"))
        self._writer = MarkdownWriter(self._edits)
        self._left: list[Left] = []
        self._linked = {unquote(name).lower() for name in _LINKED_HEADING.findall(text)}

    def paragraphs(self) -> Iterator[Paragraph]:
        text = self._edits.text
        front_matter = _FRONT_MATTER.match(text)
        start = front_matter.end() if front_matter else 0
        yield from self._titles(start)
        code = list(template_code(text[start:]))
        events = [_moved(event, start) for event in events_of(without(text[start:], code))]
        self._left += [Left.CODE] * len(code) + [left for each in events for left in _left(each)]
        html = _only_html(events, text)
        block = Event("", "", None, range(0))
        for is_inline, group in itertools.groupby(events, lambda event: event.name in INLINE):
            if not is_inline:
                for block in group:
                    if block.name == "HtmlBlock" and block.edge == "Start":
                        tokens, _ = tokens_of(
                            html[block.span.start : block.span.stop], block.span.start
                        )
                        self._left += untranslated_in(tokens, html)
                        yield from html_paragraphs(tokens, html, self._edits)
            elif block.edge != "Start" or block.name not in ("CodeBlock", "HtmlBlock"):
                yield from self._inline(list(group), block)

    def untranslated(self) -> list[Left]:
        return self._left

    def saved(self) -> bytes:
        return self._edits.result().replace("\n", self._ending).encode(self._encoding)

    def _titles(self, end: int) -> Iterator[Paragraph]:
        titles = list(_TITLE.finditer(self._edits.text, 0, end))
        fields = _FIELD.findall(self._edits.text, 0, end)
        self._left += [Left.FRONT_MATTER] * (len(fields) - len(titles))
        for match in titles:
            text = match["double"] or match["single"] or match["bare"] or ""
            write = functools.partial(self._write_title, range(*match.span("value")))
            yield Paragraph([Text(text)], write, "Front matter")

    def _write_title(self, span: range, pieces: list[Piece]) -> None:
        self._edits.replace(span, [json.dumps(text_of(pieces), ensure_ascii=False)])

    def _inline(self, events: Sequence[Event], block: Event) -> Iterator[Paragraph]:
        text = self._edits.text
        pieces = with_words_kept(list(inline_pieces(events, text)), _EXTENSION)
        cuts = (p.content for p in pieces if isinstance(p, Code) and p.role is Role.CUT)
        lines = (self._edits.old(span) for span in cuts)
        self._left += (Left.DIRECTIVE for line in lines if line[0] != "<" and has_letters(line))
        yield Paragraph(pieces, functools.partial(self._write, events, block))
        for place, event in enumerate(events):
            if event.name == "InlineHtml":
                self._left += untranslated_in([token := html_token(event, text)], text)
                yield from attribute_paragraphs(token, self._edits)
            elif event.name == "Image" and event.edge == "Start":
                yield from self._picture(event, events[place + 1 : end_of(events, place)])

    def _picture(self, image: Event, inside: Sequence[Event]) -> Iterator[Paragraph]:
        if inside:
            pieces = list(inline_pieces(inside, self._edits.text))
            end = self._edits.text.index("]", max(event.span.stop for event in inside))
            write = functools.partial(self._write_description, image, end)
            yield Paragraph(pieces, write, "Description of a picture")

    def _write_description(self, image: Event, end: int, pieces: list[Piece]) -> None:
        parts = self._writer.description(pieces)
        if image.detail["link_type"] in ("Collapsed", "Shortcut"):
            self._edits.replace(image.span[2:], [*parts, f"][{image.detail['id']}]"])
        else:
            self._edits.replace(range(image.span.start + 2, end), parts)

    def _write(self, events: Sequence[Event], block: Event, pieces: list[Piece]) -> None:
        labels = {
            event.span: event.detail["id"]
            for event in events
            if event.edge == "Start" and event.detail and event.detail["link_type"] in _REFERENCES
        }
        start, end = events[0].span.start, events[-1].span.stop
        if self._edits.text[start - 1 : start] == "\\":  # It escapes the first character.
            start -= 1
        # A table needs no bars at its sides, and then a row starts with the text of a cell.
        line = self._edits.text[self._edits.text.rfind("\n", 0, start) + 1 : start]
        parts = self._writer.parts(pieces, labels, block.name == "TableCell", "|" not in line)
        end = max([end, *(piece.content.stop for piece in pieces if isinstance(piece, Code))])
        self._edits.replace(range(start, end), [*self._anchor(events, block), *parts])

    def _anchor(self, events: Sequence[Event], block: Event) -> list[Part]:
        """A link to a heading names it by its words, which are about to change."""
        if block.name != "Heading" or block.edge != "Start" or block.detail["id"]:
            return []
        words = "".join(event.detail for event in events if event.name in ("Text", "Code"))
        name = re.sub(r"[^\w -]", "", words.strip().lower()).replace(" ", "-")
        return [f'<a id="{name}"></a>'] if name in self._linked else []


def _left(event: Event) -> Iterator[Left]:
    if event.edge != "End" and event.name in _LEFT:
        yield _LEFT[event.name]
    if event.edge == "Start" and event.name in ("Link", "Image") and event.detail["title"]:
        yield Left.TIP


def _moved(event: Event, offset: int) -> Event:
    return event._replace(span=range(event.span.start + offset, event.span.stop + offset))


def _only_html(events: Sequence[Event], text: str) -> str:
    """With spaces for all else, such as the `>` before each line of a quotation."""
    parts, position = [], 0
    for event in events:
        if event.name == "Html":
            parts += [" " * (event.span.start - position), text[event.span.start : event.span.stop]]
            position = event.span.stop
    return "".join(parts)
