"""Subtitles in SRT and WebVTT. Cues keep their timings, and share a sentence that spans them."""

import functools
import html
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual.base import line_ending
from nmt_keras_ol.formats.documents.editor import Edits, Skipped, SourceFile
from nmt_keras_ol.formats.documents.pieces import (
    Code,
    Paragraph,
    Piece,
    Prose,
    Role,
    Style,
    has_role,
    is_content,
    merged,
)

_TIME = r"(?:(\d{1,4}):)?(\d{1,2}):(\d{1,2})[,.:](\d{1,3})"
_TIMING = re.compile(rf"[ \t]*{_TIME}[ \t]*-->[ \t]*{_TIME}.*")
_BEGUN_TIMING = re.compile(r"\d+:[\d:,. >-]*")
_LINE = re.compile(r"[^\r\n]+|(?<=\n)(?=\r?\n)|(?<=\r)(?=\r)")
_TOKEN = re.compile(
    r"""(?P<style><(?P<closes>/)?(?P<name>[biuc]|font|lang)(?:[ .][^<>]*)?>)
    | (?P<time><[\d:.]+>) | (?P<voice></?v(?:[ .][^<>]*)?>)
    | (?P<line>(?:(?<![ \t])[ \t]++)?(?:\r\n?|\n)[ \t]*)
    | (?P<code>\{\\[^{}]*\}|<rt>[^<]*(?:<(?!/?rt>)[^<]*)*</rt>|</?ruby>)""",
    re.VERBOSE | re.IGNORECASE,
)
# What starts a speaker's turn, and notes that mark a song
_TURN = re.compile(r"^\s*(?:[-–—]+|>>+)[ \t]*|(?:(?<!\s)\s++)?[♪♫]+\s*")
_DEEPEST = 8  # Tags that are never closed would pile up.
LINE_CHARACTERS = 42
_LONGEST_PAUSE_SECONDS = 3.0  # Within a sentence
_MOST_CUES, _MOST_WITHOUT_STOPS = 6, 2  # Of one sentence
_USUAL_SHARE = 0.1  # Of the cues. What fewer have is not the file's way.
_NEXT_CUE = object()
_ENDS_A_SENTENCE = re.compile(r"""[.!?…。！？؟।]["'”’»」)\s]*+$|[\])]$""")
_FULL_STOP = re.compile(r"(?<!\.)(?<!\b[A-Z][a-z])\.(?![\w.])|[。।]")  # Not of `Mr.` or `...`
_SKIPPED = {Skipped.NOTE: r"(?m)^NOTE\s", Skipped.SPEAKER: r"<v[ .]", Skipped.RUBY: "<rt>"}


class _Cue(NamedTuple):
    start: float
    end: float
    text: range


def _cues_of(text: str, name: str, is_webvtt: bool) -> list[_Cue]:
    """A cue's text ends at a blank line, or in SRT at the next cue's number."""
    lines = list(_LINE.finditer(text.replace("\ufeff", " ")))
    timings = [n for n, line in enumerate(lines) if _TIMING.fullmatch(line[0])]
    _check(lines, set(timings), text, name, is_webvtt)
    cues = []
    for number, following in zip(timings, [*timings[1:], len(lines)], strict=True):
        body = lines[number + 1 : following]
        if is_webvtt:
            body = body[: next((n for n, line in enumerate(body) if not line[0]), len(body))]
        elif body and following < len(lines) and body[-1][0].strip().isdecimal():
            body.pop()
        if written := [line for line in body if line[0].strip()]:
            times = re.findall(_TIME, lines[number][0])
            span = range(written[0].start(), written[-1].end())
            cues.append(_Cue(_seconds(*times[0]), _seconds(*times[1]), span))
    return cues


def _cue_pieces(text: str, is_webvtt: bool) -> list[Piece]:
    """A style's key is its open tags. A code's content is its text."""
    pieces: list[Piece] = []
    opened: list[tuple[str, str]] = []
    position, starts_a_line = 0, True
    for token in [*_TOKEN.finditer(text), None]:
        if words := text[position : token.start() if token else None]:
            letter = next((n.lower() for n, _ in reversed(opened) if n.lower() in "biu"), "g")
            words = html.unescape(words) if is_webvtt else words
            pieces += _spoken(words, Style(tuple(opened), letter), starts_a_line)
            starts_a_line = False
        if token is None:
            break
        position = token.end()
        if token["closes"]:
            opened = [each for each in opened if each[0].lower() != token["name"].lower()]
        elif token["style"]:
            # With no class, <c> only serves a word's time.
            if token[0] != "<c>" and (token["name"], token[0]) not in opened[-1:]:
                opened = [*opened[-_DEEPEST:], (token["name"], token[0])]
        elif token["line"]:
            pieces.append(Code(Role.SPACE, "\n"))
            starts_a_line = True
        elif token["voice"] or token["code"]:
            pieces.append(Code(Role.CUT if token["voice"] else Role.MARK, token[0]))
    return pieces


def _spoken(words: str, style: Style, starts_a_line: bool) -> Iterator[Piece]:
    position = 0
    for turn in _TURN.finditer(words):
        if starts_a_line or turn[0].strip()[0] in "♪♫":
            yield Prose(words[position : turn.start()], style)
            yield Code(Role.CUT, Prose(turn[0], style))
            position = turn.end()
    yield Prose(words[position:], style)


def _seconds(hours: str, minutes: str, seconds: str, fraction: str) -> float:
    return int(hours or 0) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction}")


def _check(
    lines: list[re.Match[str]], timings: set[int], text: str, name: str, is_webvtt: bool
) -> None:
    if not timings:
        kind = "WebVTT" if is_webvtt else "SRT"
        raise InputError(
            f"{name} is not {kind}: it has no line such as 00:00:01,000 --> 00:00:03,000"
        )
    last = max(n for n, line in enumerate(lines) if line[0].strip())
    for number, line in enumerate(lines):
        follows_a_number = number > 1 and lines[number - 1][0].strip().isdecimal()
        starts_a_cue = number > 0 and not lines[number - 1 - follows_a_number][0].strip()
        is_begun = number == last and starts_a_cue and _BEGUN_TIMING.fullmatch(line[0].strip())
        is_wrong = "-->" in line[0] and re.match(r"\s*-?\d+:", line[0])
        if number not in timings and (is_begun or is_wrong):
            place = text.count("\n", 0, line.start()) + 1
            fault = "is cut off in a timing" if number == last else "has a timing that is not valid"
            raise InputError(f"{name}, line {place}: the file {fault}")


class SubtitleEditor:
    def __init__(self, file: SourceFile) -> None:
        (text, self._encoding), name = file.text(), file.name
        self._edits = Edits(text)
        self._ending = line_ending(text)
        self._is_webvtt = text.lstrip("\ufeff").startswith("WEBVTT")
        self._cues = _cues_of(text, name, self._is_webvtt or name.lower().endswith(".vtt"))
        self._pieces = [
            merged(_cue_pieces(self._edits.old(c.text), self._is_webvtt)) for c in self._cues
        ]
        self._lines = list(map(_lines, self._pieces))
        stops = sum(bool(_FULL_STOP.search(" ".join(lines))) for lines in self._lines)
        self._has_stops = stops >= _USUAL_SHARE * len(self._cues)
        rolls = sum(itertools.starmap(_rolls, itertools.pairwise(self._lines)))
        self._is_rolling = rolls > max(1, _USUAL_SHARE * len(self._cues))

    def paragraphs(self) -> Iterator[Paragraph]:
        first = 0
        while first < len(self._cues):
            end = first + 1 if self._is_rolling else self._end_of_sentence(first)
            pieces = list(self._pieces[first])
            for later in self._pieces[first + 1 : end]:
                pieces += [Code(Role.BREAK, _NEXT_CUE), *later]
            if self._is_rolling:  # A line must read the same in each cue that shows it.
                pieces = [_as_a_cut(piece) for piece in pieces]
            minutes, seconds = divmod(int(self._cues[first].start), 60)
            write = functools.partial(self._write, self._cues[first:end])
            yield Paragraph(pieces, write, f"At {minutes}:{seconds:02}", is_copy=self._is_rolling)
            first = end

    def untranslated(self) -> Iterator[Skipped]:
        for kind, pattern in _SKIPPED.items() if self._is_webvtt else ():
            yield from (kind for _ in re.finditer(pattern, self._edits.text))

    def saved(self) -> bytes:
        return self._edits.result().encode(self._encoding)

    def _end_of_sentence(self, first: int) -> int:
        """Cues are joined only if a sentence ends in them: a model drops parts of a mere row."""
        last, most = first, _MOST_CUES if self._has_stops else _MOST_WITHOUT_STOPS
        while last + 1 - first < most and self._goes_on(last):
            last += 1
        text = " ".join(line for lines in self._lines[first : last + 1] for line in lines)
        is_closed = _ENDS_A_SENTENCE.search(text) or (self._has_stops and _FULL_STOP.search(text))
        return (last if is_closed else first) + 1

    def _goes_on(self, number: int, looks_ahead: int = 2) -> bool:
        """Whether this cue's last sentence does, in the next cue."""
        if number + 1 == len(self._cues) or _rolls(*self._lines[number : number + 2]):
            return False
        before, after = _last_words(self._pieces[number]), _first_words(self._pieces[number + 1])
        pause = self._cues[number + 1].start - self._cues[number].end
        if not (before and after) or after[0] in "[(" or pause > _LONGEST_PAUSE_SECONDS:
            return False
        is_small = after.lstrip(".… ")[:1].islower()
        if _ENDS_A_SENTENCE.search(before):
            return is_small and before.endswith(("...", "…"))
        if is_small or before.endswith((",", "、", "，")):
            return True
        # A name may follow, or else neither is a sentence, as with titles and songs.
        if before.isupper() != after.isupper() or not (looks_ahead and self._has_stops):
            return False
        ends = _ENDS_A_SENTENCE.search(_last_words(self._pieces[number + 1]))
        return bool(ends) or self._goes_on(number + 1, looks_ahead - 1)

    def _write(self, cues: Sequence[_Cue], pieces: list[Piece]) -> None:
        shares: list[list[Piece]] = [[]]
        for piece in pieces:
            if isinstance(piece, Code) and piece.content is _NEXT_CUE:
                shares.append([])
            else:
                shares[-1].append(piece)
        # A translation can have fewer words than its sentence has cues.
        shown = next((share for share in shares if any(map(is_content, share))), [Prose("…")])
        for cue, share in zip(cues, shares, strict=True):
            shown = share if any(map(is_content, share)) else shown
            text = self._tagged(shown if self._is_rolling else _wrapped(shown)).replace("-->", "->")
            lines = filter(None, (line.strip(" ") for line in text.split("\n")))
            self._edits.replace(cue.text, [self._ending.join(lines)])

    def _tagged(self, pieces: Sequence[Piece]) -> str:
        text = ""
        for style, group in itertools.groupby(_with_styles(pieces), lambda each: each[0]):
            tags = style.key if style and isinstance(style.key, tuple) else ()
            text += "".join(tag for _, tag in tags)
            for _, piece in group:
                if isinstance(piece, Code):
                    text += piece.content
                else:
                    text += html.escape(piece.text, False) if self._is_webvtt else piece.text
            text += "".join(f"</{name}>" for name, _ in reversed(tags))
        return text


def _lines(pieces: Sequence[Piece]) -> list[str]:
    text = "".join(
        p.text if isinstance(p, Prose) else "\n" * (p.role is Role.SPACE) for p in pieces
    )
    return [" ".join(line.split()) for line in text.split("\n")]


def _rolls(before: Sequence[str], after: Sequence[str]) -> bool:
    """Whether a cue starts with the last line of the one before, and adds to it."""
    return bool(before[-1]) and " ".join(after).startswith(f"{before[-1]} ")


def _as_a_cut(piece: Piece) -> Piece:
    is_a_line_end = isinstance(piece, Code) and piece.role is Role.SPACE
    return Code(Role.CUT, "\n") if is_a_line_end else piece


def _with_styles(pieces: Sequence[Piece]) -> Iterator[tuple[Style | None, Piece]]:
    """A line's end between two texts of one style lies inside their tags."""
    for before, piece, after in zip([None, *pieces], pieces, [*pieces[1:], None], strict=False):
        if isinstance(piece, Prose):
            yield piece.style, piece
        elif isinstance(before, Prose) and isinstance(after, Prose) and before.style == after.style:
            yield before.style if piece.role is Role.SPACE else None, piece
        else:
            yield None, piece


def _first_words(pieces: Sequence[Piece]) -> str:
    """Up to the next speaker's turn or note of music, so empty if the cue starts with one."""
    spoken = itertools.takewhile(lambda piece: not has_role(piece, Role.CUT), pieces)
    return " ".join(piece.text for piece in spoken if isinstance(piece, Prose)).strip()


def _last_words(pieces: Sequence[Piece]) -> str:
    cuts = (n for n, piece in enumerate(pieces) if has_role(piece, Role.CUT))
    return _first_words(pieces[max(cuts, default=-1) + 1 :])


def _wrapped(pieces: Sequence[Piece]) -> list[Piece]:
    """A cue with one long line gets two, as even as they can be."""
    texts = [piece.text if isinstance(piece, Prose) else "" for piece in pieces]
    line = "".join(texts)
    if len(line) <= LINE_CHARACTERS or any(has_role(piece, Role.SPACE) for piece in pieces):
        return list(pieces)
    spaces = [match.start() for match in re.finditer(r"(?<![«-]) (?![!?:;»])", line)]
    if not spaces:
        return list(pieces)
    cut = min(spaces, key=lambda n: abs(n - len(line) / 2) - 4 * (line[n - 1] in ",.;:!?"))
    result: list[Piece] = []
    for piece, text in zip(pieces, texts, strict=True):
        if isinstance(piece, Prose) and 0 <= cut < len(text):
            end = Code(Role.SPACE, "\n")
            result += [Prose(text[:cut], piece.style), end, Prose(text[cut + 1 :], piece.style)]
        else:
            result.append(piece)
        cut -= len(text)
    return merged(result)
