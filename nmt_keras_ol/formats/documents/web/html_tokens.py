"""HTML as a row of tags and texts, each with its place in the file."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from html.parser import HTMLParser
from typing import Literal, NamedTuple

Kind = Literal["start", "end", "alone", "text", "comment"]


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


BLOCKS = _names(
    """address article aside audio base blockquote body button canvas caption center col colgroup
    datalist dd details dialog dir div dl dt fieldset figcaption figure footer form frame frameset
    h1 h2 h3 h4 h5 h6 head header hgroup hr html iframe label legend li link main menu meta nav
    noframes noscript object ol optgroup option p pre search section select summary table tbody td
    template textarea tfoot th thead title tr ul video xml xmp"""
)
_VOID = _names("area base br col embed frame hr img input link meta param source track wbr")
# An element whose end tag may be left out, and the elements that then end it
_ENDED_BY = {
    "p": BLOCKS - _names("audio button canvas iframe label object select textarea video"),
    "li": _names("li"),
    "option": _names("option optgroup"),
    "tr": _names("tr tbody tfoot"),
    **dict.fromkeys(["dd", "dt"], _names("dd dt")),
    **dict.fromkeys(["td", "th"], _names("td th tr tbody tfoot")),
}
_ATTRIBUTE = re.compile(r"""([^\s/>=]+)(?:\s*=\s*("[^"]*"|'[^']*'|[^\s>]*))?""")


class Token(NamedTuple):
    kind: Kind
    name: str
    span: range


class Attribute(NamedTuple):
    value: str
    span: range  # Of the value, with its quotes


class _Scanner(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", text))]
        self.starts: list[tuple[Kind, str, int]] = []

    def position(self) -> int:
        line, column = self.getpos()
        return self._line_starts[line - 1] + column

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.starts.append(("alone" if tag in _VOID else "start", tag, self.position()))

    def handle_startendtag(self, tag: str, attrs: object) -> None:
        self.starts.append(("alone", tag, self.position()))

    def handle_endtag(self, tag: str) -> None:
        self.starts.append(("end", tag, self.position()))

    def handle_data(self, data: str) -> None:
        if not self.starts or self.starts[-1][0] != "text":
            self.starts.append(("text", "", self.position()))

    def handle_comment(self, data: str) -> None:
        self.starts.append(("comment", "", self.position()))

    def parse_html_declaration(self, i: int) -> int:
        """Word writes `<![if !vml]>`. A browser takes any such thing for a comment."""
        end = self.rawdata.find(">", i)
        if end >= 0:
            self.handle_comment("")
        return end + 1 or -1

    handle_pi = handle_comment


def tokens_of(text: str, offset: int = 0) -> tuple[list[Token], int]:
    """Also how much of the text they cover: not a tag, comment or script that never ends."""
    scanner = _Scanner(text)
    scanner.feed(f"{text} ")  # With the space, a last `&amp` is known to be whole.
    end = min(scanner.position(), len(text))
    starts = [each for each in scanner.starts if each[2] < end]
    ends = [*(start for _, _, start in starts[1:]), end]
    return [
        Token(kind, name, range(offset + start, offset + stop))
        for (kind, name, start), stop in zip(starts, ends, strict=False)
    ], end


def attributes_of(tag: str, start: int) -> dict[str, Attribute]:
    found = {}
    for match in reversed(list(_ATTRIBUTE.finditer(tag))[1:]):  # The first of a name counts.
        if value := match[2]:
            unquoted = value[1:-1] if value[0] in "\"'" else value
            span = range(start + match.start(2), start + match.end(2))
            found[match[1].lower()] = Attribute(html.unescape(unquoted), span)
    return found


def languages_of(tokens: Sequence[Token], text: str) -> list[str]:
    """For each token, what the nearest element with a `lang` says."""
    languages, opened, counts = [], [("", "")], Counter[str]()
    for kind, name, span in tokens:
        while kind == "start" and name in _ENDED_BY.get(opened[-1][0], ()):
            counts[opened.pop()[0]] -= 1
        found = attributes_of(text[span.start : span.stop], 0) if name else {}
        own = found.get("xml:lang") or found.get("lang")
        languages.append(own.value if own else opened[-1][1])
        if kind == "start":
            opened.append((name, languages[-1]))
            counts[name] += 1
        elif kind == "end" and counts[name]:
            closed = ""
            while closed != name:
                counts[closed := opened.pop()[0]] -= 1
    return languages


def is_block(name: str) -> bool:
    """Custom elements mostly are."""
    return name in BLOCKS or "-" in name


def rest_of_element(tokens: Sequence[Token], place: int) -> Iterator[Token]:
    """The tokens after this start tag, up to where a browser would end its element."""
    name = tokens[place].name
    inner: list[str] = []
    counts = Counter[str]()
    for number in range(place + 1, len(tokens)):
        token = tokens[number]
        if token.kind == "start":
            is_nested = any(counts[each] for each in ("ul", "ol", "dl", "table"))
            if token.name in _ENDED_BY.get(name, ()) and not is_nested:
                return
            inner.append(token.name)
            counts[token.name] += 1
        elif token.kind == "end" and counts[token.name]:
            closed = ""
            while closed != token.name:
                counts[closed := inner.pop()] -= 1
        elif token.kind == "end" and token.name == name:
            yield token
            return
        elif token.kind == "end" and is_block(token.name) and name not in ("script", "style"):
            return
        yield token
