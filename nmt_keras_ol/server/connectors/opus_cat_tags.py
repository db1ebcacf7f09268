"""Tags in OPUS-CAT's protocol: a source has words for them, and an answer has aligned pieces.

A plugin counts the source's pieces up to each tag. It puts the tag before the first target piece
that the next source piece is aligned with.
"""

import itertools
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import regex

from nmt_keras_ol.markup.placement import Links, affinities

_SPACED_WORD = re.compile(r"(?:^| )(PLACEHOLDER|TAGPAIRSTART|TAGPAIREND)(?: |$)")
_TAG = re.compile(r'(<x id="\d+"/>|<g id="\d+">|</g>)')
_SENTENCE_PIECE = 1
_PIECE = regex.compile(r"\s*(?:[\p{Han}\p{Hiragana}\p{Katakana}]|\w+|\S)")
_COUNTED = regex.compile(r"[\p{L}\p{N},.]")  # A plugin finds its place by these alone.


class Runs(NamedTuple):
    """A text cut at its tags. There is one more of `texts`, which may be empty, than of `tags`.

    The words that Trados's plugin writes for tags become the inline tags of an .sdlxliff file.
    """

    texts: list[str]
    tags: list[str]

    @classmethod
    def of_words(cls, text: str) -> "Runs":
        """The plugin has put a space of its own on either side of each word."""
        parts, tags = _SPACED_WORD.split(text), []
        for number, word in enumerate(parts[1::2], 1):
            as_tag = {"PLACEHOLDER": f'<x id="{number}"/>', "TAGPAIRSTART": f'<g id="{number}">'}
            tags.append(as_tag.get(word, "</g>"))
        return cls(parts[::2], tags)

    @classmethod
    def of_tags(cls, text: str) -> "Runs":
        parts = _TAG.split(text)
        return cls(parts[::2], parts[1::2])

    @property
    def tagged(self) -> str:
        return "".join(text + tag for text, tag in zip(self.texts, [*self.tags, ""], strict=True))

    @property
    def names(self) -> list[str]:
        """Of the tags. An end is named by its start, since all ends look alike."""
        names: list[str] = []
        starts: list[str] = []
        for tag in self.tags:
            names.append(f"/{starts.pop()}" if tag == "</g>" and starts else tag)
            if tag.startswith("<g"):
                starts.append(tag)
        return names

    def with_tags_of(self, source: "Runs") -> "Runs":
        """The words say nothing of which tag is which, so those of a kind keep their order."""
        waiting, tags = list(source.tags), []
        for tag in self.tags:
            own = next((each for each in waiting if each[:2] == tag[:2]), None)
            tags.append(waiting.pop(waiting.index(own)) if own else "")
        return Runs(self.texts, tags)


class _Pieces(NamedTuple):
    texts: list[str]
    after_tags: list[int]  # For each tag, the index of the piece that follows it


def aligned_answer(
    source: Runs, target: Runs, links_of: Callable[[str, str], Links | None]
) -> dict[str, Any]:
    sources, targets = _source_pieces(source), _target_pieces(target)
    forward = _word_links(sources.texts, targets.texts, links_of)
    # Where our own translation has a tag is known better than attention tells.
    places = dict(zip(target.names, targets.after_tags, strict=True))
    for name, index in reversed(list(zip(source.names, sources.after_tags, strict=True))):
        if name in places:
            forward[index] = [places[name], *(n for n in forward[index] if n > places[name])]
    links = [(index, other) for index, others in enumerate(forward) for other in others]
    backward: dict[int, list[int]] = {}
    for index, other in links:
        backward.setdefault(other, []).append(index)
    translation, written = "".join(targets.texts), _written(targets.texts)
    return {
        "translation": translation,
        "Translation": translation,
        "SegmentedSourceSentence": _written(sources.texts),
        "SegmentedTranslation": written,
        "SegmentedAlignmentSourceToTarget": dict(enumerate(forward)),
        "SegmentedAlignmentTargetToSource": dict(sorted(backward.items())),
        "AlignmentString": " ".join(f"{index}-{other}" for index, other in links),
        "RawTranslation": " ".join(written),
        "Segmentation": _SENTENCE_PIECE,
    }


def _source_pieces(source: Runs) -> _Pieces:
    """Cut so that the plugin's count ends exactly at each tag."""
    pieces: list[str] = []
    ends = []
    for run in source.texts[:-1]:
        own = _PIECE.findall(run)
        # It stops after the last character that it counts, but takes one piece at least.
        last = max((n for n, piece in enumerate(own) if _COUNTED.search(piece)), default=0)
        if run:
            pieces += [*own[:last], run[len("".join(own[:last])) :]]
        ends.append(len(pieces))
    return _Pieces(pieces + (_PIECE.findall(source.texts[-1]) or [""]), ends)


def _target_pieces(target: Runs) -> _Pieces:
    """A space next to a tag goes with the piece after it. A tag at the end has an empty one."""
    pieces: list[str] = []
    starts, space = [], ""
    for run in target.texts:
        starts.append(len(pieces))
        text = run if run[:1].isspace() else space + run
        text = text if pieces else text.lstrip()
        pieces += _PIECE.findall(text.rstrip())
        space = text[len(text.rstrip()) :]
    if starts[-1] == len(pieces):
        pieces.append("")
    return _Pieces(pieces, starts[1:])


def _word_links(
    sources: list[str], targets: list[str], links_of: Callable[[str, str], Links | None]
) -> list[list[int]]:
    """For each source piece its target pieces, in order. Each has one at least."""
    source, target = "".join(sources), "".join(targets)
    (source_units, columns), (target_units, rows) = _units(source, sources), _units(target, targets)
    found: list[set[int]] = [set() for _ in sources]
    if source_units and target_units:
        matrix = affinities(source_units, target_units, links_of(source, target))
        for row, column in zip(rows, matrix.argmax(axis=1), strict=True):
            found[columns[column]].add(row)
        for column, row in zip(columns, matrix.argmax(axis=0), strict=True):
            found[column] = found[column] or {rows[row]}
    for index in reversed(range(len(sources))):  # A blank piece goes with the next.
        is_last = index + 1 == len(sources)
        found[index] = found[index] or {len(targets) - 1 if is_last else min(found[index + 1])}
    return [sorted(each) for each in found]


def _units(text: str, pieces: list[str]) -> tuple[list[Any], list[int]]:
    """The words and signs of the text, and the piece that each is in."""
    units, owners = [], []
    bounds = itertools.pairwise(itertools.accumulate(map(len, pieces), initial=0))
    for number, (start, end) in enumerate(bounds):
        own = list(regex.finditer(r"\w+|\S", text, pos=start, endpos=end))
        units += own
        owners += [number] * len(own)
    return units, owners


def _written(pieces: list[str]) -> list[str]:
    """As SentencePiece writes them: the first has a space too."""
    return [piece.replace(" ", "▁") for piece in [f" {pieces[0]}", *pieces[1:]]]
