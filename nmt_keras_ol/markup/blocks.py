"""Cutting a text at its line breaks and block tags, into the segments that are translated."""

import re
from collections.abc import Callable, Iterator, Sequence

from nmt_keras_ol.markup import icu
from nmt_keras_ol.markup.marks import find_marks, with_letters_spelt
from nmt_keras_ol.text.codec import clean

_BLOCK_TAG = re.compile(
    "address|article|aside|blockquote|body|button|caption|d[dlt]|details|div|fig(?:caption|ure)|"
    "footer|form|h[1-6]|head|header|html|legend|li|main|nav|[ou]l|option|p|pre|section|summary|"
    "table|tbody|t[dhr]|tfoot|thead|title",
    re.IGNORECASE,
)


def translated_by_blocks(
    texts: Sequence[str], translate: Callable[[list[str]], list[str]]
) -> list[str]:
    """`translate` gets all segments at once. What lies between them stays, spaces included."""
    spans = [list(_segments(text)) for text in texts]
    sources = [text[a:b] for text, found in zip(texts, spans, strict=True) for a, b in found]
    translations = map(_with_line_breaks_in_marks, sources, translate(sources))
    results = []
    for text, found in zip(texts, spans, strict=True):
        parts, position = [], 0
        for start, end in found:
            parts += [text[position:start], next(translations)]
            position = end
        results.append("".join(parts) + text[position:])
    return results


def escaped_as_html(translation: str) -> str:
    """A model can write & or <, which in HTML would begin markup."""
    marks = find_marks(translation, bare_tags=True)

    def escape(match: re.Match[str]) -> str:
        is_letter = len(match[0]) > 1 and len(with_letters_spelt(f"a{match[0]}a")) == 3
        if is_letter or any(mark.start <= match.start() < mark.end for mark in marks):
            return match[0]
        return {"&": "&amp;", "<": "&lt;"}[match[0][0]] + match[0][1:]

    return re.sub(r"&(?:#?\w+;)?|<", escape, translation)


def _segments(text: str) -> Iterator[tuple[int, int]]:
    marks = find_marks(text)
    cuts = [(m.start, m.end) for m in marks if _BLOCK_TAG.fullmatch(m.name)]
    cuts += [match.span() for match in re.finditer("\n", text)]
    wholes = [(m.start, m.end) for m in marks] + [choice[:2] for choice in icu.choices(text)]
    cuts = [cut for cut in cuts if not any(start < cut[0] < end for start, end in wholes)]
    position = 0
    for start, end in [*sorted(cuts), (len(text), len(text))]:
        if segment := text[position:start].strip():
            first = text.index(segment, position)
            yield first, first + len(segment)
        position = end


def _with_line_breaks_in_marks(source: str, translation: str) -> str:
    """A segment is put on one line for the model, marks and all."""
    for mark in find_marks(source) if "\n" in source else ():
        translation = translation.replace(clean(f"<{mark.text}>")[1:-1], mark.text, 1)
    return translation
