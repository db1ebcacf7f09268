"""A sentence with short tags for its formatting, and the way back from its translation.

`<b1>`…`</b1>` is a pair, `<x2/>` stands alone, and `<br/>` is a line or a subtitle that ends. `{3}`
stands for a word: as a placeholder, it keeps the spaces and the grammar of one.
"""

import itertools
import re
from collections.abc import Iterator, Sequence

from nmt_keras_ol.formats.bilingual.safe_xml import writable
from nmt_keras_ol.formats.documents.cutting import reading
from nmt_keras_ol.formats.documents.mending import Edge, Token, is_sound, mended
from nmt_keras_ol.formats.documents.pieces import Piece, Role, Style, Text, merged, text_of
from nmt_keras_ol.formats.documents.tags import Tag, codes_in, tree_of

_TAG = re.compile(r"(</?(?:[abgiux]\d+|br|lb)/?>|\{\d+\})")
_NAME = r"[abgiux]\d+|br|lb"
_BROKEN_TAG = re.compile(
    rf"(?i)<\s*+/?\s*+(?P<opened>{_NAME})\b(?:\s*+/?\s*+>|/)?|/?\b(?P<closed>{_NAME})/?>"
)
_SPACES = re.compile(r"[ \t\r\n\x85\u2028\u2029]+")
_LONGEST_SHOWN = 60


class Sentence:
    def __init__(self, pieces: Sequence[Piece]) -> None:
        self._pieces = pieces
        self._root = tree_of(pieces)
        self._tokens = list(_tokens(self._root))
        self._own_text = text_of(pieces)  # It may speak of tags itself.
        self._labels = self._labelled()
        self.has_tags = bool(self._labels)
        written = (t if isinstance(t, str) else self._labels[t] for t in self._tokens)
        self.source = _SPACES.sub(" ", "".join(written)).strip()

    def legend(self) -> list[str]:
        """What the tags say that stand for words."""
        legend = []
        for edge, label in self._labels.items():
            shown = " ".join("".join(code.shown for code in codes_in(edge.tag)).split())
            if edge.tag.role is Role.WORD and shown:
                legend.append(f"{label} is {shown[:_LONGEST_SHOWN]}")
        return legend

    def translated(self, translation: str) -> list[Piece]:
        """Whatever has become of the tags, each code comes back once, at a place that is valid."""
        tokens = self._read(_SPACES.sub(" ", writable(translation)).strip())
        if not is_sound(tokens, self._tokens):
            tokens = mended(tokens, self._tokens)
        pieces: list[Piece] = []
        styles: list[Style | None] = [self._root.style]
        for token in _without_spaces_at_breaks(tokens):
            if isinstance(token, str):
                pieces.append(Text(token, styles[-1]))
            elif token.closes:
                pieces += token.tag.closing
                styles.pop()
            else:
                pieces += token.tag.opening
                if token.tag.role is Role.OPEN:
                    styles.append(token.tag.style or styles[-1])
        return merged([*self._root.opening, *self._spaced(pieces), *self._root.closing])

    def _labelled(self) -> dict[Edge, str]:
        taken = set(re.findall(r"(?:<\w|\{)(\d+)\b", self._own_text))
        numbers = (number for number in itertools.count(1) if str(number) not in taken)
        line_break = "<lb/>" if "<br/>" in self._own_text else "<br/>"
        labels = {}
        for token in self._tokens:
            if isinstance(token, str) or token.closes:
                continue
            if token.tag.role is Role.BREAK:
                labels[token] = line_break
            elif token.tag.role is Role.OPEN:
                name = f"{token.tag.name}{next(numbers)}"
                labels |= {token: f"<{name}>", Edge(token.tag, True): f"</{name}>"}
            elif token.tag.role is Role.WORD:
                labels[token] = f"{{{next(numbers)}}}"
            else:
                labels[token] = f"<x{next(numbers)}/>"
        return labels

    def _read(self, translation: str) -> list[Token]:
        """Breaks are told apart by their order. A tag of some other sentence is dropped."""
        waiting: dict[str, list[Edge]] = {}
        for edge, label in self._labels.items():
            waiting.setdefault(label, []).append(edge)
        own_tags, names = set(_TAG.findall(self._own_text)), self._names_of_tags()
        tokens: list[Token] = []
        for number, part in enumerate(_TAG.split(translation)):
            if edges := waiting.get(part):
                tokens.append(edges.pop(0) if len(edges) > 1 else edges[0])
            elif number % 2 == 0:
                tokens.append(_without_broken_tags(part, names))
            elif part in own_tags:
                tokens.append(part)
        return tokens

    def _names_of_tags(self) -> set[str]:
        """None if its own text has one of them, since that must not be taken for a broken tag."""
        names = {label.strip("</>") for label in self._labels.values() if "<" in label}
        own = {found["opened"] for found in _BROKEN_TAG.finditer(self._own_text)}
        return set() if names & own else names

    def _spaced(self, pieces: list[Piece]) -> list[Piece]:
        """The space between two sentences can lie inside a tag, where a translation loses it."""
        old, new, space = reading(self._pieces), reading(pieces), Text(" ", self._root.style)
        if old[:1].isspace() and not new[:1].isspace():
            pieces = [space, *pieces]
        if old[-1:].isspace() and not new[-1:].isspace():
            pieces = [*pieces, space]
        return pieces


def _without_broken_tags(text: str, names: set[str]) -> str:
    return _BROKEN_TAG.sub(
        lambda m: m[0] * ((m["opened"] or m["closed"]).lower() not in names), text
    )


def _tokens(pair: Tag) -> Iterator[Token]:
    for node in pair.children:
        if isinstance(node, Text):
            yield node.text
        elif node.role is Role.OPEN:
            yield from [Edge(node), *_tokens(node), Edge(node, True)]
        elif node.role is Role.BREAK:
            yield " "
            yield Edge(node)
        else:
            yield Edge(node)


def _without_spaces_at_breaks(tokens: Sequence[Token]) -> Iterator[Token]:
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        if isinstance(token, str) and isinstance(before, Edge) and before.tag.role is Role.BREAK:
            token = token.lstrip(" ")
        if isinstance(token, str) and isinstance(after, Edge) and after.tag.role is Role.BREAK:
            token = token.rstrip(" ")
        yield token
