"""A sentence with short tags for its formatting, and the way back from its translation.

`<b1>`…`</b1>` is a pair, `<x2/>` stands alone, and `<br/>` is a line or a subtitle that ends. `{3}`
stands for a word: as a placeholder, it keeps the spaces and the grammar of one.
"""

import bisect
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nmt_keras_ol.formats.bilingual.safe_xml import writable
from nmt_keras_ol.formats.documents.cutting import reading
from nmt_keras_ol.formats.documents.pieces import (
    Piece,
    Prose,
    Role,
    Style,
    merged,
    partners,
    text_of,
)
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


class _Edge(NamedTuple):
    tag: Tag
    closes: bool = False


_Token = str | _Edge


def _is_sound(tokens: Sequence[_Token], source: Sequence[_Token]) -> bool:
    """Tags may change places, but none leaves its pair, and marks and breaks keep their order."""
    found, wanted = _parents(tokens), _parents(source)
    assert wanted is not None
    if found is None or len(found) != len(wanted) or dict(found) != dict(wanted):
        return False
    # Half of a pair leaves a span open, into which another link must not move.
    is_strict = any(_is_half_a_pair(tag) for tag, _ in wanted)
    ours, theirs = (
        [tag for tag, _ in side if is_strict or tag.role in (Role.MARK, Role.BREAK)]
        for side in (found, wanted)
    )
    return ours == theirs and _empty_lines(tokens) <= _empty_lines(source)


def _mended(tokens: Sequence[_Token], source: Sequence[_Token]) -> list[_Token]:
    """The translation's words, with the source's tags as far along as they are in the source."""
    text = "".join(t if isinstance(t, str) else _space_for(t) for t in tokens)
    words = _WORD.findall(re.sub(" +", " ", text).strip())
    result: list[_Token] = []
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


def _places(source: Sequence[_Token], words: Sequence[str]) -> list[tuple[_Edge, int]]:
    """Each tag with the number of words before it. Pairs and lines get a word if there is one."""
    ends = list(itertools.accumulate(map(len, words), initial=0))
    middles = [(start + end) / 2 for start, end in itertools.pairwise(ends)]
    scale = ends[-1] / max(1, sum(len(token) for token in source if isinstance(token, str)))
    breaks_left = sum(map(_is_break, source))
    places, offset, place, line_start, has_opened = [], 0, 0, 0, False
    for token in source:
        if isinstance(token, str):
            offset += len(token)
            continue
        opens = token.tag.role is Role.OPEN and not token.closes
        least = place + 1 if token.closes and has_opened else place
        most = len(words) - max(breaks_left, opens)
        if _is_break(token):
            least, breaks_left = max(least, line_start + 1), breaks_left - 1
        place = min(len(words), max(least, min(most, bisect.bisect(middles, offset * scale))))
        line_start, has_opened = place if _is_break(token) else line_start, opens
        places.append((token, place))
    return places


def _parents(tokens: Sequence[_Token]) -> list[tuple[Tag, Tag | None]] | None:
    """Each tag that must be there, with the nearest such round it. None if pairs cross."""
    found: list[tuple[Tag, Tag | None]] = []
    opened: list[tuple[Tag, Tag | None]] = []  # Each with the parent of what it holds
    for token in tokens:
        if isinstance(token, str):
            continue
        if token.closes:
            if not opened or opened.pop()[0] is not token.tag:
                return None
            continue
        parent = opened[-1][1] if opened else None
        if not token.tag.is_formatting:
            found.append((token.tag, parent))
        if token.tag.role is Role.OPEN:
            opened.append((token.tag, parent if token.tag.is_formatting else token.tag))
    return None if opened else found


def _is_half_a_pair(tag: Tag) -> bool:
    codes = codes_in(tag)
    return sum(code.role in (Role.OPEN, Role.CLOSE) for code in codes) > len(partners(codes))


def _empty_lines(tokens: Sequence[_Token]) -> int:
    text = "".join("\n" if _is_break(t) else t if isinstance(t, str) else "" for t in tokens)
    lines = text.split("\n")
    return sum(not any(map(str.isalnum, line)) for line in lines) if len(lines) > 1 else 0


def _is_break(token: _Token) -> bool:
    return isinstance(token, _Edge) and token.tag.role is Role.BREAK


def _space_for(edge: _Edge) -> str:
    return " " if edge.tag.role in (Role.BREAK, Role.WORD) else ""


class Sentence:
    """A sentence's pieces as `source`, a text with tags, and its translation as pieces again."""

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
        if not _is_sound(tokens, self._tokens):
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

    def _labelled(self) -> dict[_Edge, str]:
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
                labels |= {token: f"<{name}>", _Edge(token.tag, True): f"</{name}>"}
            elif token.tag.role is Role.WORD:
                labels[token] = f"{{{next(numbers)}}}"
            else:
                labels[token] = f"<x{next(numbers)}/>"
        return labels

    def _read(self, translation: str) -> list[_Token]:
        """Breaks are told apart by their order. A tag of some other sentence is dropped."""
        waiting: dict[str, list[_Edge]] = {}
        for edge, label in self._labels.items():
            waiting.setdefault(label, []).append(edge)
        own_tags, names = set(_TAG.findall(self._own_text)), self._names_of_tags()
        tokens: list[_Token] = []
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
        old, new, space = reading(self._pieces), reading(pieces), Prose(" ", self._root.style)
        if old[:1].isspace() and not new[:1].isspace():
            pieces = [space, *pieces]
        if old[-1:].isspace() and not new[-1:].isspace():
            pieces = [*pieces, space]
        return pieces


def _without_broken_tags(text: str, names: set[str]) -> str:
    return _BROKEN_TAG.sub(
        lambda m: m[0] * ((m["opened"] or m["closed"]).lower() not in names), text
    )


def _tokens(pair: Tag) -> Iterator[_Token]:
    for node in pair.children:
        if isinstance(node, Prose):
            yield node.text
        elif node.role is Role.OPEN:
            yield from [_Edge(node), *_tokens(node), _Edge(node, True)]
        elif node.role is Role.BREAK:
            yield " "
            yield _Edge(node)
        else:
            yield _Edge(node)


def _without_spaces_at_breaks(tokens: Sequence[_Token]) -> Iterator[_Token]:
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        if isinstance(token, str) and isinstance(before, _Edge) and before.tag.role is Role.BREAK:
            token = token.lstrip(" ")
        if isinstance(token, str) and isinstance(after, _Edge) and after.tag.role is Role.BREAK:
            token = token.rstrip(" ")
        yield token
