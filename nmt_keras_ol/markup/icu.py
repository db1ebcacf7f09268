"""ICU messages that choose a wording, such as `{n, plural, one {# sheet} other {# sheets}}`."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from nmt_keras_ol.text.spans import Span, spliced

_HEAD = re.compile(r"\{\s*\w[\w.]*\s*,\s*(plural|selectordinal|select)\s*,(?:\s*offset:\s*\d+)?")
_SELECTOR = re.compile(r"\s*(=?[\w.-]+)\s*\{")
_END = re.compile(r"\s*\}")
_BRACE = re.compile(r"'[{}][^']*'|[{}]")  # In apostrophes, a brace is text.
_DEEPEST = 8  # Real messages have two or three levels.


class Choice(NamedTuple):
    """One plural or select argument of a message."""

    start: int
    end: int
    counts: bool  # In its branches, # stands for the number.
    selectors: list[str]
    branches: list[Span]  # Without their braces

    def syntax(self) -> list[Span]:
        """What lies round and between the branches."""
        edges = [self.start, *(edge for branch in self.branches for edge in branch), self.end]
        return list(zip(edges[::2], edges[1::2], strict=True))

    def texts(self, message: str) -> list[str]:
        return [message[start:end] for start, end in self.branches]

    def with_texts(self, message: str, texts: Sequence[str]) -> str:
        """This argument alone, with other text in its branches."""
        parts = zip(self.syntax(), [*texts, ""], strict=True)
        return "".join(message[start:end] + text for (start, end), text in parts)


def choices(message: str) -> list[Choice]:
    """The outermost ones. What does not parse is ordinary text."""
    found: list[Choice] = []
    for head in _HEAD.finditer(message):
        if found and head.start() < found[-1].end:
            continue
        if choice := _parse(message, head):
            found.append(choice)
    return found


def syntax_spans(message: str) -> Iterator[Span]:
    """All that is not text of a branch or round the arguments, at any depth, and in no order."""
    for choice in choices(message):
        yield from choice.syntax()
        for first, last in choice.branches:
            yield from ((first + a, first + b) for a, b in syntax_spans(message[first:last]))


def replace_choices(message: str, replacement: Callable[[Choice], str]) -> str:
    return spliced(message, ((c.start, c.end, replacement(c)) for c in choices(message)))


def replace_count(branch: str, text: str) -> str:
    """Each # that belongs to this branch, and not to a plural inside it, becomes `text`."""
    inner = [choice for choice in choices(branch) if choice.counts]
    return re.sub(
        "#(?<!&#)",
        lambda match: "#" if any(c.start < match.start() < c.end for c in inner) else text,
        branch,
    )


def usual_wording(message: str) -> str:
    """The sentence that it gives when each argument takes its branch `other`."""

    def branch(choice: Choice) -> str:
        number = choice.selectors.index("other") if "other" in choice.selectors else -1
        text = choice.texts(message)[number]
        return usual_wording(replace_count(text, "{count}") if choice.counts else text)

    return replace_choices(message, branch)


def _parse(message: str, head: re.Match[str]) -> Choice | None:
    selectors, branches, position = [], [], head.end()
    while selector := _SELECTOR.match(message, position):
        if (closing := _closing_brace(message, selector.end())) is None:
            return None
        selectors.append(selector[1])
        branches.append((selector.end(), closing))
        position = closing + 1
    end = _END.match(message, position)
    if not (end and branches):
        return None
    return Choice(head.start(), end.end(), head[1] != "select", selectors, branches)


def _closing_brace(message: str, position: int) -> int | None:
    depth = 0
    for brace in _BRACE.finditer(message, position):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth < 0:
            return brace.start()
        if depth > 2 * _DEEPEST:
            break
    return None
