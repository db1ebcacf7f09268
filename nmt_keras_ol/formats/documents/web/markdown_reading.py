"""Markdown's events, each with its span of the file, and the pieces that inline ones make."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pyromark
import regex

from nmt_keras_ol.formats.documents.pieces import LINK, Code, Piece, Prose, Role
from nmt_keras_ol.formats.documents.web.html_tokens import Token, is_block, tokens_of
from nmt_keras_ol.formats.documents.web.web_page import holds_no_prose, inline_code
from nmt_keras_ol.text.spans import spliced

_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_HEADING_ATTRIBUTES
    | pyromark.Options.ENABLE_MATH
    | pyromark.Options.ENABLE_GFM
    | pyromark.Options.ENABLE_DEFINITION_LIST
)
PAIRS = {"Emphasis": "i", "Strong": "b", "Strikethrough": "g", "Link": LINK}
_WORDS = ("Code", "InlineMath", "DisplayMath")
INLINE = {*PAIRS, *_WORDS, "Image", "Text", "InlineHtml", "FootnoteReference"}
INLINE |= {"SoftBreak", "HardBreak"}
# A line that only a site generator understands: an admonition, a container or a template's tag
_DIRECTIVE = re.compile(
    r"(?:(?:!!!|\?\?\?\+?|:::+|===(?= \"))[^\r\n]*|\[(?:TOC|\[_TOC_\])\]"
    r"|\{[%:][^\r\n]*\}|\{\{[<%][^\r\n]*\}\})"
    r"(?=[ \t]*(?:\r?\n|$))"
)
_LONGEST_CODE = 200  # Events between `<code>` or the like and its end
_NAMES = (
    "highlight|code|codeblock|sourcecode|comment|mermaid|graphviz|plantuml|katex|math|latex|"
    "javascript|stylesheet|schema|style"
)
# Of Liquid and Jinja, and of Hugo
_TAGS_ROUND_CODE = rf"""
    \{{%[-+]?\s*(?P<liquid>{_NAMES})\b (?s:.*?) \{{%[-+]?\s*end(?P=liquid)\s*[-+]?%\}}
    | \{{\{{[<%]\s*(?P<hugo>{_NAMES})\b (?s:.*?) \{{\{{[<%]\s*/\s*(?P=hugo)\s*[>%]\}}\}}"""
_IMPORT = r"""import\s+(?:[\w\s,*{}$]{1,2000}?\sfrom\s*)?["'][^"'\n]+["'];?[ \t]*(?://.*)?\r?$"""
# It goes on to a blank line, and past one before an indent or a closing bracket.
_EXPORT = r"""export\ (?:(?:const|let|var)\ [^=\n]+= | [{*] | default\ (?:[({\[]|\w+[;(]|\w+\r?$)
    | (?:default\ |async\ )*(?:function\b[^(\n]*\(|class\ \w+.*\{))
    .*(?:\n[^\r\n].*|(?:\n\r?)+[ \t})\]].*)*"""
_BLOCK = regex.compile(
    rf"""^[ \t>]*+ (?P<code>{_TAGS_ROUND_CODE}
    # A tag of several lines
    | \{{%(?=[^\n{{}}]*+\n)[^{{}}]*%\}} | \{{\{{[<%](?=[^\n{{}}]*+\n)[^{{}}]*\}}\}}
    # MDX has comments, and components with code for attributes.
    | \{{/\*[^*]*(?:\*(?!/)[^*]*)*\*/\}}(?=[ \t]*\r?$)
    | <[A-Z][^<>{{}}]*+(?:(?P<braces>\{{(?:[^{{}}]++|(?&braces))*+\}})[^<>{{}}]*+)+>(?=[ \t]*\r?$)
    | (?<=^)(?:{_IMPORT}|{_EXPORT}))""",
    regex.VERBOSE | regex.MULTILINE,
)


class Event(NamedTuple):
    edge: str  # Start, End or empty
    name: str
    detail: Any
    span: range


def events_of(text: str) -> list[Event]:
    # The parser counts bytes.
    sizes = (len(character.encode()) for character in text)
    found = list(pyromark.events_with_range(text, options=_OPTIONS))
    wanted = {edge for _, span in found for edge in (span["start"], span["end"])}
    starts = enumerate(itertools.accumulate(sizes, initial=0))
    place = {offset: number for number, offset in starts if offset in wanted}
    events = []
    for event, span in found:
        edge, (name, detail) = "", _named(event)
        if name in ("Start", "End"):
            edge, (name, detail) = name, _named(detail)
        events.append(Event(edge, name, detail, range(place[span["start"]], place[span["end"]])))
    return events


def inline_pieces(events: Sequence[Event], text: str) -> Iterator[Piece]:
    """A code's content is its span of the text."""
    place = depth = 0
    while place < len(events):
        event, last = events[place], _last_of_whole(events, place, text)
        following = events[last + 1] if last + 1 < len(events) else None
        span = range(event.span.start, max(event.span.stop, events[last].span.stop))
        if not depth and (directive := _directive(events, place, text)):
            span = range(*directive.span())
            while last + 1 < len(events) and events[last + 1].span.start < span.stop:
                last += 1
            yield Code(Role.CUT, range(span.start, max(span.stop, events[last].span.stop)))
        elif event.name == "Text":
            yield Prose(event.detail)
        elif event.name in ("SoftBreak", "HardBreak"):  # With the `> ` or the indent after it
            end = _start_after(event, following, text) if following else span.stop
            yield Code(
                Role.SPACE if event.name == "SoftBreak" else Role.LINE, range(span.start, end)
            )
        elif event.name in ("Image", "FootnoteReference"):
            yield Code(Role.MARK, span, "g" if event.name == "Image" else LINK, span.start)
        elif last > place or event.name in _WORDS:
            name = LINK if event.name == "Link" else "g"
            yield Code(Role.WORD, span, name, shown=text[span.start : span.stop])
        elif event.name == "InlineHtml":
            token = html_token(event, text)
            yield Code(Role.CUT, span) if is_block(token.name) else inline_code(token)
        else:
            depth += 1 if event.edge == "Start" else -1
            yield _pair_edge(events, place, text)
        place = last + 1


def html_token(event: Event, text: str) -> Token:
    tokens, _ = tokens_of(text[event.span.start : event.span.stop])
    kind, name, _ = tokens[0] if tokens else Token("comment", "", event.span)
    return Token(kind, name, event.span)


def end_of(events: Sequence[Event], place: int) -> int:
    """The place of this Start's End."""
    start = events[place]
    later = range(place + 1, len(events))
    wanted = "End", start.name, start.span
    return next(n for n in later if (events[n].edge, events[n].name, events[n].span) == wanted)


def _named(value: Any) -> tuple[str, Any]:
    return next(iter(value.items())) if isinstance(value, dict) else (value, None)


def _last_of_whole(events: Sequence[Event], place: int, text: str) -> int:
    """The last event of a picture, a bare address or HTML's code. Any other is its own last."""
    event = events[place]
    if event.edge == "Start" and event.name in ("Image", "Link"):
        is_whole = event.name == "Image" or event.detail["link_type"] in ("Autolink", "Email")
        end = end_of(events, place)
        return end if is_whole or end == place + 1 else place
    if event.name == "InlineHtml" and holds_no_prose(token := html_token(event, text), text):
        closing = re.compile(rf"</{re.escape(token.name)}\s*>", re.IGNORECASE)
        later = range(place + 1, len(events))[:_LONGEST_CODE] if token.kind == "start" else ()
        for number in later:
            if events[number].name == "InlineHtml" and closing.match(events[number].detail):
                return number if _is_balanced(events[place:number]) else place
    return place


def _is_balanced(events: Sequence[Event]) -> bool:
    starts, ends = ({e.span for e in events if e.edge == edge} for edge in ("Start", "End"))
    return starts == ends


def _directive(events: Sequence[Event], place: int, text: str) -> re.Match[str] | None:
    starts_a_line = not place or events[place - 1].name in ("SoftBreak", "HardBreak")
    if events[place].name != "Text" or not starts_a_line:
        return None
    if not (match := _DIRECTIVE.match(text, events[place].span.start)):
        return None
    later = (events[number] for number in range(place, len(events)))
    line = itertools.takewhile(lambda event: event.span.start < match.end(), later)
    return None if any(e.edge and e.span.stop > match.end() for e in line) else match


def _start_after(line_end: Event, event: Event, text: str) -> int:
    """The span of an escaped character lacks its backslash, and an End has its Start's."""
    if event.edge == "End":
        return max(line_end.span.stop, text.find("]", line_end.span.stop, event.span.stop))
    is_escaped = event.name == "Text" and text[event.span.start - 1 : event.span.start] == "\\"
    return event.span.start - is_escaped


def _pair_edge(events: Sequence[Event], place: int, text: str) -> Code:
    event = events[place]
    start, stop = event.span.start, event.span.stop
    width = {"Strong": 2, "Strikethrough": 2 if text[start + 1] == "~" else 1}.get(event.name, 1)
    if event.edge == "Start":
        return Code(Role.OPEN, range(start, start + width), PAIRS[event.name], key=event.span)
    end = text.index("]", events[place - 1].span.stop) if event.name == "Link" else stop - width
    return Code(Role.CLOSE, range(end, stop), PAIRS[event.name], key=event.span)


def template_code(text: str) -> Iterator[range]:
    """The span of each block. What a block of code only shows as an example is none."""
    if not _BLOCK.search(text):
        return
    position = 0
    fences = [e.span for e in events_of(text) if e.name == "CodeBlock" and e.edge == "Start"]
    while found := _BLOCK.search(text, position):
        start, position = found.span("code")
        if fence := next((span for span in fences if start in span), None):
            position = fence.stop
        else:
            yield range(start, position)


def without(text: str, spans: list[range]) -> str:
    """Of the same length, with blank lines for these spans."""
    blanks = ((s.start, s.stop, regex.sub(r"\S", " ", text[s.start : s.stop])) for s in spans)
    return spliced(text, blanks)
