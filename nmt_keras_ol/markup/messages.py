"""Translating an ICU message: its syntax stays, and the text of each branch is translated."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence

from nmt_keras_ol.markup import icu
from nmt_keras_ol.markup.marks import find_marks
from nmt_keras_ol.text.spacing import spaced_like

Translate = Callable[[list[str]], list[str]]
_TOKEN = re.compile(r"\s+|[.,;:!?…]+(?=\s|$)|\S+?(?=[.,;:!?…]*(?:\s|$))")


def translate_message(message: str, translate: Translate) -> str:
    """`translate` is given the branches, and comes back here for one with arguments of its own."""
    found, names = icu.choices(message), _new_placeholders(message)
    count = next(names)

    def wordings(choice: icu.Choice, before: str, after: str) -> list[str]:
        texts = choice.texts(message)
        if choice.counts:
            texts = [icu.replace_count(text, count) for text in texts]
        sentences = [before + text + after for text in texts]
        return [
            spaced_like(s, t) if t else s
            for s, t in zip(sentences, translate(sentences), strict=True)
        ]

    whole = None
    if len(found) == 1:
        # A branch is translated best in its sentence, with which it has to agree.
        [choice] = found
        before, after = message[: choice.start], message[choice.end :]
        head, branches, tail = _shared_ends(wordings(choice, before, after), before, after, count)
        is_flat = not any(map(icu.choices, choice.texts(message))) or not (before + after).strip()
        if is_flat and _marks(head + tail) == _marks(before + after) and "#" not in before + after:
            whole = head + choice.with_texts(message, branches) + tail
    if whole is None:
        stand_ins = {choice.start: next(names) for choice in found}
        [whole] = translate([icu.replace_choices(message, lambda each: stand_ins[each.start])])
        for choice in found:
            argument = choice.with_texts(message, wordings(choice, "", ""))
            whole = whole.replace(stand_ins[choice.start], argument)
    # To ICU, the apostrophe of l'{name} would open a quotation.
    whole = whole.replace(count, "#")
    return whole if re.search("'[{}#]", message) else re.sub("(?<!')'(?=[{}#])", "’", whole)


def _new_placeholders(message: str) -> Iterator[str]:
    return (name for name in map("{{n{}}}".format, itertools.count()) if name not in message)


def _shared_ends(
    sentences: Sequence[str], before: str, after: str, count: str
) -> tuple[str, list[str], str]:
    """The words that all start with, what is left of each, and the words that all end with."""
    rows = [_TOKEN.findall(sentence) for sentence in sentences]

    def shared(rows: Sequence[Sequence[str]]) -> int:
        columns = zip(*(row[:-1] for row in rows), strict=False)  # A branch keeps one at least.
        same = itertools.takewhile(lambda c: len(set(c)) == 1 and count not in c[0], columns)
        return len(list(same))

    first = shared(rows) if before.strip() else 0
    last = shared([row[first:][::-1] for row in rows]) if after.strip() else 0
    middles = ["".join(row[first : len(row) - last]) for row in rows]
    return "".join(rows[0][:first]), middles, "".join(rows[0][len(rows[0]) - last :])


def _marks(text: str) -> list[str]:
    return sorted(mark.text for mark in find_marks(text))
