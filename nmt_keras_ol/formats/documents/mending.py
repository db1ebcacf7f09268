"""Whether the tags of a translation can be written as they stand, and where they go if not."""

import bisect
import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from nmt_keras_ol.formats.documents.pieces import Role, partners
from nmt_keras_ol.formats.documents.tags import Tag, codes_in

# A word with the space and closing signs that follow it. Chinese and Japanese part anywhere.
_WORD = re.compile(r"\s*(?:[\u3040-\u30ff\u3400-\u9fff]|\S[^\s\u3040-\u30ff\u3400-\u9fff]*)"
                   r"(?:\s*[!?:;»、。，！？])*\s*")  # fmt: skip


class Edge(NamedTuple):
    tag: Tag
    closes: bool = False


Token = str | Edge


def is_sound(tokens: Sequence[Token], source: Sequence[Token]) -> bool:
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


def mended(tokens: Sequence[Token], source: Sequence[Token]) -> list[Token]:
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


def _parents(tokens: Sequence[Token]) -> list[tuple[Tag, Tag | None]] | None:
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


def _empty_lines(tokens: Sequence[Token]) -> int:
    text = "".join("\n" if _is_break(t) else t if isinstance(t, str) else "" for t in tokens)
    lines = text.split("\n")
    return sum(not any(map(str.isalnum, line)) for line in lines) if len(lines) > 1 else 0


def _is_break(token: Token) -> bool:
    return isinstance(token, Edge) and token.tag.role is Role.BREAK


def _space_for(edge: Edge) -> str:
    return " " if _parts_words(edge) else ""


def _parts_words(edge: Edge) -> bool:
    return edge.tag.role in (Role.BREAK, Role.WORD)
