"""Cutting text into sentences, and a sentence into clauses or into parts that fit a model."""

import itertools
import re
from collections.abc import Callable, Iterator

import regex
import sentencex
from rapidfuzz.distance import Levenshtein

from nmt_keras_ol.markup.marks import find_marks
from nmt_keras_ol.text.dictionary import uncapitalised
from nmt_keras_ol.text.languages import base_language
from nmt_keras_ol.text.spacing import gap_after
from nmt_keras_ol.text.spans import Span, offsets_within

Cut = Callable[[str], list[Span]]  # From a text to its segments. What lies between them is blank.

_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_LIST_ITEM = re.compile(r"(?:[-*•–—]|\(?(?:\d+(?:\.\d+)*|[a-z])[.)])\s")
_SENTENCE_END = regex.compile(r"""\p{Sentence_Terminal}["'”’»)\]]*(?:\s|$)""")
_CLOSED_LINE = regex.compile(r"""[\p{Sentence_Terminal}:]["'”’»)\]]*$""")
_WRAPPED_WIDTHS = range(50, 121)
_CLOSING_TAGS = re.compile(r"(?:</[\w:.-]+>|<(?:ec|em|ept|ex)\s[^<>]*>)*\s*")
# No sentence by itself: "10.", "IV.", an initial, or the French titles that the library lacks.
_LABEL = regex.compile(r"\P{L}*|\(?(?:\p{Lu}|\p{Ll}|[IVX]+|MM|Mmes?|Mlles?)[.)]")
_LIST_LABEL = regex.compile(
    r"""(?: [•◦‣⁃▪▫■□●○◆◇►▶➢➤·§\p{Co}]\s* | [-*+–—]\s+(?![\d\s])  # "- 20" is a number.
    | [(\[]?(?:\d{1,3}(?:\.\d+)*|\p{Ll}|\p{Lu}|[ivx]+|[IVX]+)[)\]]\s+
    | \d{1,3}(?:\.\d{1,2})*\.\s+ | \d{1,2}(?:\.\d{1,2}){2,}\s+ | \d+(?:\.\d+)*\t\s*(?=\p{Lu})
    | (?:[a-h]|[ivx]+)\.\s+(?=\p{L}{2}) | (?:[A-H]|[IVX]+)\.\s+(?=\p{Lu}\p{L})  # Not "E. coli"
    )+(?=\S)""",
    regex.VERBOSE,
)
_NO_QUOTATION_MARK = regex.compile(
    r"""(?<!\w)['‘](?=\d\ds?\b(?!['’])|(?i:em|tis|twas|til|cause|bout|n['’]?)\b)  # '90s, 'em
    | (?<=(?:^|[\s(])\d+(?:[.,/]\d+)?)(?<!(?:^|\s)"\S[^"]{0,200})"(?=\s+\p{Ll})  # 5" disk""",
    regex.VERBOSE,
)
_ORDINAL = regex.compile(r"\d+\. (\p{L}+)")
_DOT_ORDINALS = ("cs", "da", "de", "et", "fi", "hr", "hu", "nb", "no", "pl", "sk", "sl", "sr", "tr")
_CLAUSE_BREAK = regex.compile(r"(?<=[,;:])\s+|(?<!\s)\s++(?=[(–—])|(?<=\))\s+|(?<=[，；])")
_SHORTEST_CLAUSE = 20  # Characters
_WEAKER_BREAKS = (re.compile(r"[,;:]\s+|[，；、]"), re.compile(r"\s+"))


def sentence_spans(text: str, language: str) -> list[Span]:
    """Where each sentence starts and ends, without its outer spaces.

    A line break ends one, unless the line was only wrapped. No cut falls inside a tag, a
    placeholder or an address, and the closing tags after a full stop stay with it.
    """
    return [
        (start + first, start + last)
        for start, end in _unwrapped_lines(text)
        for first, last in _sentences_of_line(text[start:end].replace("\n", " "), language)
    ]


def cut_to_fit(line: str, fits: Callable[[str], bool], language: str) -> list[str]:
    """The line itself if it fits; otherwise its sentences, halved until each part does."""
    if fits(line):
        return [line]
    sentences = (line[start:end] for start, end in sentence_spans(line, language))
    return [part for sentence in sentences for part in _halve(sentence, fits) if part]


def list_label(line: str, language: str) -> str:
    """The number, letter or bullet that it starts with, and the space after that; or nothing."""
    ordinal = _ORDINAL.match(line) if base_language(language) in _DOT_ORDINALS else None
    if ordinal and uncapitalised(ordinal[1], language) == ordinal[1]:  # 3. Oktober, 3. lokakuuta
        return ""
    found = _LIST_LABEL.match(line)
    return found[0] if found else ""


def clauses(sentence: str, most: int) -> list[str]:
    """It is cut at its commas, brackets and the like, into parts of up to `most` characters."""
    parts: list[str] = []
    for clause in filter(None, _CLAUSE_BREAK.split(sentence)):
        last = parts[-1] if parts else ""
        is_in_brackets = last.count("(") > last.count(")")
        is_slight = min(len(last), len(clause)) < _SHORTEST_CLAUSE and clause[0] != "("
        if parts and (is_in_brackets or is_slight or len(last) + len(clause) <= most):
            parts[-1] += gap_after(last) + clause
        else:
            parts.append(clause)
    return parts


def _unwrapped_lines(text: str) -> Iterator[Span]:
    for paragraph in _paragraphs(text):
        width = max(len(line[0]) for line in paragraph)
        is_prose = any(_SENTENCE_END.search(line[0]) for line in paragraph)
        start = paragraph[0].start()
        for line, following in itertools.pairwise(paragraph):
            if not (is_prose and _runs_on(line[0], following[0], width)):
                yield start, line.end()
                start = following.start()
        yield start, paragraph[-1].end()


def _paragraphs(text: str) -> list[list[re.Match[str]]]:
    paragraphs: list[list[re.Match[str]]] = []
    for line in _LINE.finditer(text):
        if paragraphs and text.count("\n", paragraphs[-1][-1].end(), line.start()) == 1:
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return paragraphs


def _runs_on(line: str, following: str, width: int) -> bool:
    if _CLOSED_LINE.search(line) or _LIST_ITEM.match(following):
        return False
    is_full = width in _WRAPPED_WIDTHS and len(line) + 1 + len(following.split()[0]) > width
    return is_full or following[0].islower()


def _sentences_of_line(line: str, language: str) -> Iterator[Span]:
    in_marks, start = offsets_within((mark.start, mark.end) for mark in find_marks(line)), 0
    unquoted = _NO_QUOTATION_MARK.sub("’", line)  # The library never cuts inside a quotation.
    for boundary in sentencex.get_sentence_boundaries(base_language(language), unquoted):
        end = boundary["end_index"]
        if closing := _CLOSING_TAGS.match(line, end):
            end = closing.end()
        sentence = line[start:end].rstrip()
        # Scripts whose full stop is ASCII put a space after it: File.Open is one word.
        is_glued = line[end - 1].isascii() and not line[end - 1].isspace()
        if end < len(line) and not (is_glued or end in in_marks or _LABEL.fullmatch(sentence)):
            yield start, start + len(sentence)
            start = end
    yield start, len(line)


def _halve(text: str, fits: Callable[[str], bool]) -> list[str]:
    if len(text) <= 1 or fits(text):
        return [text]
    middle = cut = len(text) // 2
    for pattern in _WEAKER_BREAKS:
        # Only the middle half is searched, so that each cut shrinks the text by a quarter.
        breaks = pattern.finditer(text, middle // 2, middle + middle // 2)
        if places := [match.end() for match in breaks]:
            cut = min(places, key=lambda place: abs(place - middle))
            break
    return _halve(text[:cut].strip(), fits) + _halve(text[cut:].strip(), fits)


def rest_after(typed: str, translation: str) -> str:
    """The part of `translation` that `typed` has not reached, when no search can tell."""
    if translation.startswith(typed):
        return translation[len(typed) :]
    words = translation.split(" ")
    cut = min(range(len(words) + 1), key=lambda n: Levenshtein.distance(typed, " ".join(words[:n])))
    return "".join(f" {word}" for word in words[cut:])[typed.endswith(" ") :]
