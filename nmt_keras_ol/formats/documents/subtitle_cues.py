"""The cues of an SRT or WebVTT file, and the pieces of their text."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.documents.pieces import Code, Piece, Role, Style, Text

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


class Cue(NamedTuple):
    start: float
    end: float
    text: range


def cues_of(text: str, name: str, is_webvtt: bool) -> list[Cue]:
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
            cues.append(Cue(_seconds(*times[0]), _seconds(*times[1]), span))
    return cues


def cue_pieces(text: str, is_webvtt: bool) -> list[Piece]:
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
            yield Text(words[position : turn.start()], style)
            yield Code(Role.CUT, Text(turn[0], style))
            position = turn.end()
    yield Text(words[position:], style)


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
