"""A sentence with short tags for its formatting, and the way back from its translation.

`<b1>`…`</b1>` is a pair, `<x2/>` stands alone, and `<br/>` is a line or a subtitle that ends. `{3}`
stands for a word: as a placeholder, it keeps the spaces and the grammar of one.
"""

import bisect
import itertools
import re
from collections.abc import Iterator, Sequence

from nmt_keras_ol.formats.bilingual.base import Misfit
from nmt_keras_ol.formats.bilingual.safe_xml import writable
from nmt_keras_ol.formats.documents.cutting import reading
from nmt_keras_ol.formats.documents.pieces import (
    Piece,
    Prose,
    Role,
    Style,
    merged,
    text_of,
)
from nmt_keras_ol.formats.documents.tag_order import Edge, Token, fault_in, is_break
from nmt_keras_ol.formats.documents.tags import Tag, codes_in, tree_of
from nmt_keras_ol.markup.marks import unused_numbers

# A word with the space and closing signs that follow it. Chinese and Japanese part anywhere.
_WORD = re.compile(r"\s*(?:[\u3040-\u30ff\u3400-\u9fff]|\S[^\s\u3040-\u30ff\u3400-\u9fff]*)"
                   r"(?:\s*[!?:;»、。，！？])*\s*")  # fmt: skip
_TAG = re.compile(r"(</?(?:[abgiux]\d+|br|lb)/?>|\{\d+\})")
_NAME = r"[abgiux]\d+|br|lb"
_BROKEN_TAG = re.compile(
    rf"(?i)<\s*+/?\s*+(?P<opened>{_NAME})\b(?:\s*+/?\s*+>|/)?|/?\b(?P<closed>{_NAME})/?>"
)
_SPACES = re.compile(r"[ \t\r\n\x85\u2028\u2029]+")
_LONGEST_SHOWN = 60


def _mended(tokens: Sequence[Token], source: Sequence[Token]) -> list[Token]:
    """The translation's words, with the source's tags as far along as they are in the source."""
    text = "".join(t if isinstance(t, str) else _space_for(t) for t in tokens)
    words = _WORD.findall(re.sub(" +", " ", text).strip())
    result: list[Token] = []
    done, space = 0, ""
    for edge, place in _places(source, words):
        if place > done:
            passed = "".join(words[done:place])
            result.append(space + passed.rstrip())
            done, space = place, passed[len(passed.rstrip()) :]
        if edge.tag.role is Role.WORD:
            result += [" " if done else "", edge]
            space = " " if done < len(words) else ""
        elif edge.tag.role is Role.MARK or edge.closes:
            result.append(edge)
        else:
            result += [space, edge]
            space = ""
    return [*result, space + "".join(words[done:])]


def _places(source: Sequence[Token], words: Sequence[str]) -> list[tuple[Edge, int]]:
    """Each tag with the number of words before it. Pairs and lines get a word if there is one."""
    ends = list(itertools.accumulate(map(len, words), initial=0))
    middles = [(start + end) / 2 for start, end in itertools.pairwise(ends)]
    scale = ends[-1] / max(1, sum(len(token) for token in source if isinstance(token, str)))
    breaks_left = sum(map(is_break, source))
    places, offset, place, line_start, has_opened = [], 0, 0, 0, False
    for token in source:
        if isinstance(token, str):
            offset += len(token)
            continue
        opens = token.tag.role is Role.OPEN and not token.closes
        least = place + 1 if token.closes and has_opened else place
        most = len(words) - max(breaks_left, opens)
        if is_break(token):
            least, breaks_left = max(least, line_start + 1), breaks_left - 1
        place = min(len(words), max(least, min(most, bisect.bisect(middles, offset * scale))))
        line_start, has_opened = place if is_break(token) else line_start, opens
        places.append((token, place))
    return places


def _space_for(edge: Edge) -> str:
    return " " if edge.tag.role in (Role.BREAK, Role.WORD) else ""


class Sentence:
    """A sentence's pieces as `source`, a text with tags, and its translation as pieces again."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.pieces = pieces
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
        tokens = self._read(translation)
        if self._fault_in(tokens):
            tokens = _mended(tokens, self._tokens)
        pieces: list[Piece] = []
        styles: list[Style | None] = [self._root.style]
        for token in _without_spaces_at_breaks(tokens):
            if isinstance(token, str):
                pieces.append(Prose(token, styles[-1]))
            elif token.closes:
                pieces += token.tag.closing
                styles.pop()
            else:
                pieces += token.tag.opening
                if token.tag.role is Role.OPEN:
                    styles.append(token.tag.style or styles[-1])
        return merged([*self._root.opening, *self._spaced(pieces), *self._root.closing])

    def misfit(self, translation: str) -> Misfit | None:
        """None if the file will have every tag just where this translation has it."""
        tokens = self._read(translation)
        if fault := self._fault_in(tokens):
            return Misfit(fault, self._written(_mended(tokens, self._tokens)))
        if (written := self._written(tokens)) != _on_one_line(translation):
            return Misfit("A tag is broken, or is not one of this segment's", written)
        return None

    def _fault_in(self, tokens: Sequence[Token]) -> str | None:
        return fault_in(tokens, self._tokens, self._labels)

    def _written(self, tokens: Sequence[Token]) -> str:
        return _on_one_line("".join(t if isinstance(t, str) else self._labels[t] for t in tokens))

    def _labelled(self) -> dict[Edge, str]:
        numbers = unused_numbers(set(re.findall(r"(?:<\w|\{)(\d+)\b", self._own_text)))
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
        for number, part in enumerate(_TAG.split(_on_one_line(translation))):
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
        old, new, space = reading(self.pieces), reading(pieces), Prose(" ", self._root.style)
        if old[:1].isspace() and not new[:1].isspace():
            pieces = [space, *pieces]
        if old[-1:].isspace() and not new[-1:].isspace():
            pieces = [*pieces, space]
        return pieces


def misfit_in(pieces: Sequence[Piece], translation: str) -> Misfit | None:
    return Sentence(pieces).misfit(translation)


def _on_one_line(text: str) -> str:
    return _SPACES.sub(" ", writable(text)).strip()


def _without_broken_tags(text: str, names: set[str]) -> str:
    return _BROKEN_TAG.sub(
        lambda m: m[0] * ((m["opened"] or m["closed"]).lower() not in names), text
    )


def _tokens(pair: Tag) -> Iterator[Token]:
    for node in pair.children:
        if isinstance(node, Prose):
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
