"""Markdown as GitHub reads it. What is not translated comes back character for character."""

import functools
import itertools
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import unquote

from nmt_keras_ol.formats.documents.editor import Edits, Part, Skipped, SourceFile, has_letters
from nmt_keras_ol.formats.documents.pieces import (
    Code,
    Paragraph,
    Piece,
    Prose,
    Role,
    has_role,
    merged,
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
from nmt_keras_ol.formats.documents.web.web_page import (
    attribute_paragraphs,
    html_paragraphs,
    untranslated_in,
)
from nmt_keras_ol.markup.marks import find_marks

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
_SKIPPED = {"CodeBlock": Skipped.CODE, "Image": Skipped.PICTURE, "DisplayMath": Skipped.EQUATION}
_SIGN = re.compile(r"[\\`*\[\]<~${]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|[!#](?=\s*$)|^[(:]")
_BLOCK_START = re.compile(r"^\s*(?:\d{1,9}(?=[.)](?:\s|$))|(?=[-+#>=|:]))")
_LABEL = re.compile(r"\[([^\[\]]+)\]")
_DEFINITION = re.compile(rf"{_LABEL.pattern}:")
_HTML_NAMES = {"i": "em", "b": "strong", "g": "del"}


class MarkdownEditor:
    def __init__(self, file: SourceFile) -> None:
        text, self._encoding = file.text()
        self._ending = "\n" if "\n" in text else "\r"  # Old Macs end a line so.
        self._edits = Edits(text := text.replace(self._ending, "\n"))
        self._writer = _MarkdownWriter(self._edits)
        self._skipped: list[Skipped] = []
        self._linked = {unquote(name).lower() for name in _LINKED_HEADING.findall(text)}

    def paragraphs(self) -> Iterator[Paragraph]:
        text = self._edits.text
        front_matter = _FRONT_MATTER.match(text)
        start = front_matter.end() if front_matter else 0
        yield from self._titles(start)
        code = list(template_code(text[start:]))
        events = [_moved(event, start) for event in events_of(without(text[start:], code))]
        self._skipped += [Skipped.CODE] * len(code)
        self._skipped += (kind for each in events for kind in _skipped(each))
        html = _only_html(events, text)
        block = Event("", "", None, range(0))
        for is_inline, group in itertools.groupby(events, lambda event: event.name in INLINE):
            if not is_inline:
                for block in group:
                    if block.name == "HtmlBlock" and block.edge == "Start":
                        tokens, _ = tokens_of(
                            html[block.span.start : block.span.stop], block.span.start
                        )
                        self._skipped += untranslated_in(tokens, html)
                        yield from html_paragraphs(tokens, html, self._edits)
            elif block.edge != "Start" or block.name not in ("CodeBlock", "HtmlBlock"):
                yield from self._inline(list(group), block)

    def untranslated(self) -> list[Skipped]:
        return self._skipped

    def saved(self) -> bytes:
        return self._edits.result().replace("\n", self._ending).encode(self._encoding)

    def _titles(self, end: int) -> Iterator[Paragraph]:
        titles = list(_TITLE.finditer(self._edits.text, 0, end))
        fields = _FIELD.findall(self._edits.text, 0, end)
        self._skipped += [Skipped.FRONT_MATTER] * (len(fields) - len(titles))
        for match in titles:
            text = match["double"] or match["single"] or match["bare"] or ""
            write = functools.partial(self._write_title, range(*match.span("value")))
            yield Paragraph([Prose(text)], write, "Front matter")

    def _write_title(self, span: range, pieces: list[Piece]) -> None:
        self._edits.replace(span, [json.dumps(text_of(pieces), ensure_ascii=False)])

    def _inline(self, events: Sequence[Event], block: Event) -> Iterator[Paragraph]:
        text = self._edits.text
        pieces = with_words_kept(list(inline_pieces(events, text)), _EXTENSION)
        cuts = (p.content for p in pieces if isinstance(p, Code) and p.role is Role.CUT)
        lines = (self._edits.old(span) for span in cuts)
        self._skipped += (
            Skipped.DIRECTIVE for line in lines if line[0] != "<" and has_letters(line)
        )
        yield Paragraph(pieces, functools.partial(self._write, events, block))
        for place, event in enumerate(events):
            if event.name == "InlineHtml":
                self._skipped += untranslated_in([token := html_token(event, text)], text)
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


def _skipped(event: Event) -> Iterator[Skipped]:
    if event.edge != "End" and event.name in _SKIPPED:
        yield _SKIPPED[event.name]
    if event.edge == "Start" and event.name in ("Link", "Image") and event.detail["title"]:
        yield Skipped.TIP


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


class _MarkdownWriter:
    """Writes a translated paragraph so that Markdown reads it as it is meant."""

    def __init__(self, edits: Edits) -> None:
        self._edits = edits
        self._defined = set(map(_label_key, _DEFINITION.findall(edits.text)))

    def parts(
        self,
        pieces: Sequence[Piece],
        labels: Mapping[range, str],
        in_a_table: bool,
        starts_a_row: bool,
    ) -> list[Part]:
        """As plain as it can be. `labels` has the label of each link that refers to a definition.

        Signs are escaped if they would be read as markup. Emphasis that stars cannot make, as
        inside a Japanese sentence, is written in HTML.
        """
        pieces = _with_spaces_outside(pieces)
        for escapes, uses_html in ((False, False), (True, False), (True, True)):
            parts: list[Part] = []
            for piece in pieces:
                if isinstance(piece, Code):
                    parts.append(self._code(piece, labels, uses_html))
                    continue
                starts_a_line = not parts or "\n" in self._written(parts[-1:])
                text = _escaped(piece.text, starts_a_line) if escapes else piece.text
                parts.append(text.replace("|", r"\|") if in_a_table else text)
            if in_a_table and self._written(parts[-1:]).endswith("\\"):
                parts.append(" ")  # Or it would escape the bar that ends the cell.
            written = self._written(parts)
            is_a_block = in_a_table and starts_a_row and _BLOCK_START.match(written)
            if self._reads_as(written, pieces, in_a_table) and not is_a_block:
                break
        return parts

    def description(self, pieces: Sequence[Piece]) -> list[Part]:
        """Of a picture. It may stand in a table, and a lone bracket would end it."""
        return [
            piece.content
            if isinstance(piece, Code)
            else _escaped(piece.text, False).replace("|", r"\|")
            for piece in _with_spaces_outside(pieces)
        ]

    def _code(self, code: Code, labels: Mapping[range, str], uses_html: bool) -> Part:
        if uses_html and _is_emphasis(code):
            return f"<{'/' if code.role is Role.CLOSE else ''}{_HTML_NAMES[code.name]}>"
        if isinstance(code.key, range) and self._edits.old(code.content) in ("]", "][]"):
            return f"][{labels[code.key]}]"  # Its text was its label.
        return code.content

    def _written(self, parts: Sequence[Part]) -> str:
        """Without the indents and `>` that a list or a quotation puts before its lines."""
        return "".join(
            part if isinstance(part, str) else re.sub(r"\n[ \t>]+", "\n", self._edits.old(part))
            for part in parts
        )

    def _reads_as(self, written: str, pieces: Sequence[Piece], in_a_table: bool) -> bool:
        """Whether the parser finds one paragraph, with the same text."""
        text = f"|{written}|\n|-|" if in_a_table else written.strip()
        labels = self._defined.intersection(map(_label_key, _LABEL.findall(written)))
        whole = text + "".join(f"\n\n[{label}]: #" for label in labels)
        events = [event for event in events_of(whole) if event.span.start < len(text)]
        if not in_a_table and [e.name for e in events if e.name not in INLINE] != ["Paragraph"] * 2:
            return False
        found = text_of(list(inline_pieces([e for e in events if e.name in INLINE], whole)))
        return "".join(found.split()) == "".join(text_of(pieces).split())


def _label_key(label: str) -> str:
    return " ".join(label.casefold().split())


def _is_emphasis(piece: Piece) -> bool:
    return isinstance(piece, Code) and isinstance(piece.key, range) and piece.name in _HTML_NAMES


def _with_spaces_outside(pieces: Sequence[Piece]) -> list[Piece]:
    """`** bold **` is not bold, and `****` is four stars."""
    result: list[Piece] = []
    for piece in pieces:
        if isinstance(piece, Prose):
            opened: list[Piece] = []
            while result and _is_emphasis(result[-1]) and has_role(result[-1], Role.OPEN):
                opened.insert(0, result.pop())
            words = piece.text.lstrip()
            result += merged([Prose(piece.text.removesuffix(words)), *opened, Prose(words)])
        elif piece.role is not Role.CLOSE or not _is_emphasis(piece):
            result.append(piece)
        elif isinstance(last := result[-1], Prose):
            words = last.text.rstrip()
            result[-1:] = merged([Prose(words), piece, Prose(last.text.removeprefix(words))])
        elif last.key == piece.key:
            result.pop()
        else:
            result.append(piece)
    return merged(result)


def _escaped(text: str, starts_a_line: bool) -> str:
    """Not within an address or a template's placeholder, which other programs read."""
    marks = (mark for mark in find_marks(text) if mark.kind in ("address", "placeholder"))
    kept = {place for mark in marks for place in range(mark.start, mark.end)}
    text = _SIGN.sub(lambda sign: "\\" * (sign.start() not in kept) + sign[0], text)
    return _BLOCK_START.sub(r"\g<0>\\", text) if starts_a_line else text
