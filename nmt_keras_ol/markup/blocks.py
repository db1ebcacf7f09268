"""Cutting a text at its line breaks and block tags, into the segments that are translated."""

import re
from collections.abc import Iterator

from nmt_keras_ol.markup import icu
from nmt_keras_ol.markup.marks import blanked, find_marks, with_letters_spelt
from nmt_keras_ol.markup.placement import nearest
from nmt_keras_ol.text.codec import clean
from nmt_keras_ol.text.spans import Span, offsets_within, spliced

_BLOCK_TAG = re.compile(
    "address|article|aside|blockquote|body|button|caption|d[dlt]|details|div|fig(?:caption|ure)|"
    "footer|form|h[1-6]|head|header|html|legend|li|main|nav|[ou]l|option|p|pre|section|summary|"
    "table|tbody|t[dhr]|tfoot|thead|title",
    re.IGNORECASE,
)
_PREFORMATTED = re.compile(r"(<(pre|textarea)\b.*?(?:</\2>|\Z))", re.IGNORECASE | re.DOTALL)
_FULL_LINE = re.compile(r"(?=.{40})(?:\S+ ){4,}\S*[\w,]")  # With no columns, and no end
_BREAKABLE = re.compile(r"(?<![\d«]) (?![?!:;»%])")
_SPACE = re.compile(r"[ \t\r\n]+")


def segment_spans(text: str, joins_wrapped: bool = True) -> Iterator[Span]:
    """Where each segment starts and ends. A line of prose that was only wrapped may run on."""
    breaks = list(re.finditer("\n", text))
    lines, cuts, may_run_on = text.split("\n"), [], False
    for number in reversed(range(len(breaks))):  # A wrapped sentence has an end.
        line, following = lines[number].strip(), lines[number + 1].strip()
        may_run_on = may_run_on or following.endswith((".", "?", "!"))
        is_wrapped = following[:1].islower() and _FULL_LINE.fullmatch(line)
        if not (joins_wrapped and may_run_on and is_wrapped):
            cuts.append(breaks[number].span())
            may_run_on = False
    return _between_cuts(text, cuts)


def wrapped_like(segment: str, translation: str) -> str:
    """A segment is put on one line for the model. Its translation gets the line breaks back."""
    if "\n" not in segment:
        return translation
    for mark in find_marks(segment):
        if (seen := clean(f"<{mark.text}>")[1:-1]) != mark.text:
            translation = translation.replace(seen, mark.text, 1)
    if icu.choices(segment):
        return translation
    spaces = [space.start() for space in _BREAKABLE.finditer(blanked(translation))]
    characters = list(translation)
    for wrap in reversed(_line_breaks(segment)):
        if spaces:
            number = nearest(spaces, wrap.start() / len(segment) * len(translation))
            characters[spaces[number]] = wrap[0]
            del spaces[number:]
    return "".join(characters)


def unwrapped_html(html: str) -> str:
    """With each block's text on one line, as a browser reads it."""
    parts = _PREFORMATTED.split(html)
    del parts[2::3]  # The elements' names
    return "".join(part if n % 2 else _unwrapped(part) for n, part in enumerate(parts))


def escaped_as_html(translation: str) -> str:
    """A model can write & or <, which in HTML would begin markup."""
    marks = find_marks(translation, bare_tags=True)
    in_marks = {offset for mark in marks for offset in range(mark.start, mark.end)}

    def escape(match: re.Match[str]) -> str:
        is_letter = len(match[0]) > 1 and len(with_letters_spelt(f"a{match[0]}a")) == 3
        if is_letter or match.start() in in_marks:
            return match[0]
        return {"&": "&amp;", "<": "&lt;"}[match[0][0]] + match[0][1:]

    return re.sub(r"&(?:#?\w+;)?|<", escape, translation)


def _between_cuts(text: str, cuts: list[Span]) -> Iterator[Span]:
    """The text is also cut at its block tags, and never inside a mark or an ICU argument."""
    marks = find_marks(text)
    cuts = cuts + [(m.start, m.end) for m in marks if _BLOCK_TAG.fullmatch(m.name)]
    wholes = [(m.start, m.end) for m in marks] + [choice[:2] for choice in icu.choices(text)]
    inside = offsets_within(wholes)
    cuts = [cut for cut in cuts if cut[0] not in inside]
    position = 0
    for start, end in [*sorted(cuts), (len(text), len(text))]:
        if segment := text[position:start].strip():
            first = text.index(segment, position)
            yield first, first + len(segment)
        position = end


def _unwrapped(html: str) -> str:
    blocks = _between_cuts(html, [])
    return spliced(html, ((a, b, _on_one_line(html[a:b])) for a, b in blocks))


def _on_one_line(text: str) -> str:
    return spliced(text, ((*wrap.span(), " ") for wrap in _line_breaks(text)))


def _line_breaks(text: str) -> list[re.Match[str]]:
    """Those outside its marks, each with the space round it."""
    return [space for space in _SPACE.finditer(blanked(text)) if "\n" in space[0]]
