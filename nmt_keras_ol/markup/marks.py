"""Finding the marks of a text: the parts that must reach its translation as they are."""

import functools
import html
import itertools
from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

import regex

from nmt_keras_ol.markup import icu
from nmt_keras_ol.text.spans import spliced

Kind = Literal["tag", "kept", "address", "placeholder", "weblate", "emoji", "entity", "syntax"]

_TAG = r"""<(?P<closes>/)?(?P<name>[A-Za-z][\w:.-]*+)
    (?P<attributes>(?:\s+[\w:.@-]++(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'<>]+?(?=\s|/?>)))?)*+)
    \s*(?P<alone>/)?>
    | <!--(?:(?!<!--).)*?--> | <!(?i:doctype)[^<>]*> | <\?\w[^<>]*\?>"""
_URL_CHARACTER = r"""(?!&(?:nbsp|quot|lt|gt);)[^\s<>"“”«»()\[\]\u3000-\u303f\uff00-\uffef
    \p{Extended_Pictographic}]"""
_URL_REST = rf"""(?:{_URL_CHARACTER}|\((?:{_URL_CHARACTER})*\))+(?<![.,;:!?'’…])"""
_DOMAIN = r"(?:com|org|net|edu|gov|int|info|io|dev|app|eu|uk|us|ca|au|fr|de|es|ch|nl|jp|cn|ru|br)"
_ADDRESS = rf"""(?<![A-Za-z0-9])(?i:[a-z][a-z0-9+]{{1,15}}://|www\.|mailto:){_URL_REST}
    | (?<![\p{{Latin}}0-9_.+-])[\p{{Latin}}0-9_][\p{{Latin}}0-9_.+%-]{{0,63}}
        @(?:[\p{{Latin}}0-9-]+\.)+[A-Za-z]{{2,}}
    | (?<![\w.-])(?:[a-z0-9][a-z0-9-]+\.)+{_DOMAIN}(?![\w-]|\.\w)(?::\d+)?(?:/(?:{_URL_REST})?)?
    | (?<![\w.])\d{{1,3}}(?:\.\d{{1,3}}){{3}}(?::\d+)?(?!\w|\.\d)"""
_CONVERSION = r"(?:hh?|ll?|[jztLq]|I64)?"
# Other letters after a % make a name, as in %username.
_GLUED_UNIT = r"(?:min|[mnu]?se[ck]|h(?:ou)?r|day|week|month|year|byte|bit|[km]?bps|fps|dpi|pts)"
_PLACEHOLDER = rf"""(?<!\d)%(?!{_CONVERSION}[a-z][x._-]?%)[A-Za-z_][\w.-]*\w%
    | (?<!\d)%[A-Z][A-Z_]{{2,}}+
    | (?<!\d)%L?[1-9]\d?(?![\w$]|\.[\d*]*[a-z]\b)
    | (?<!\d)%(?:\(\w+\)|<\w+>|\d+\$)?[-+\#0']{{0,3}}(?:\d+|\*)?(?:\.(?:\d+|\*))?{_CONVERSION}
        (?:[sdiufxXr@](?![a-z]{{3}})|[sdiuf](?={_GLUED_UNIT})|[A-Za-z](?!\p{{L}}))
    | \{{\{{\{{?[^{{}}\n]{{1,200}}\}}\}}\}}? | \{{%[^{{}}\n]{{1,200}}%\}} | <%[^<>\n]{{1,200}}%>
    | [$%\#]?\{{(?:\w[\w.\[\]-]*)?(?:[!:][^{{}}\s]*)?\}} | \{{\ ?[$-]\w[\w.-]*\ ?\}}
    | \{{\s*\w[\w.]*\s*,\s*(?:number|date|time|spellout|ordinal|duration|-?\d+)\b[^{{}}]*\}}
    | (?<!\w)\$(?:\([\w.]+\)|[A-Za-z_]\w++\$?|[1-9](?!\w|[.,]\d)) | \\\([\w.]+\)"""
_EMOJI = r"""(?:(?=[\p{Extended_Pictographic}\p{Regional_Indicator}\u2605-\u2767]
    |[\#*0-9]\ufe0f?\u20e3)\X)++"""
_ENTITY = r"&(?:[A-Za-z][A-Za-z0-9]{1,31}|\#\d{1,7}|\#[xX][0-9A-Fa-f]{1,6});"
_MARK = regex.compile(
    rf"""(?P<tag>{_TAG}) | (?P<weblate>\[X\d+X\]) | (?P<address>{_ADDRESS})
    | (?P<syntax>%%) | (?P<placeholder>{_PLACEHOLDER}) | (?P<emoji>{_EMOJI})
    | (?P<kept>\b[A-Z]{{1,4}}&amp;[A-Z]{{1,2}}\b) | (?P<entity>{_ENTITY})""",
    regex.VERBOSE | regex.DOTALL,
)
# Most sentences have none of these, and this look is many times as quick.
_HINT = regex.compile(r"[<\[%{$&@\\\u00a9\u00ae\u203c-\U0010ffff]|://|\.[a-z]{2}|\.\d+\.\d|[wW]\.")
_NOT_TO_TRANSLATE = regex.compile(
    r"""\s(?:\w+:)?translate\s*=\s*["']?no\b | \smtype\s*=\s*["']protected["']
    | \sclass\s*=\s*(?:["'][^"']*)?\bnotranslate\b""",
    regex.VERBOSE | regex.IGNORECASE,
)
_CODE_ELEMENTS = ("script", "style")
_NEVER_TEXT = regex.compile(r"br|hr|[a-z]\d+", regex.IGNORECASE)  # The last are OmegaT's.
_POSITIONAL = regex.compile(r"%(?![A-Z_]{3})[^($<%{]*[A-Za-z@]|\{(?:[!:].*)?\}")
_ENTITIES = regex.compile(_ENTITY, regex.VERBOSE)


class FoundMark(NamedTuple):
    """A mark, where it stands. `name`, `closes` and `alone` describe a tag."""

    kind: Kind
    start: int
    end: int
    text: str
    name: str = ""
    closes: bool = False
    alone: bool = False


def find_marks(text: str, bare_tags: bool = False) -> list[FoundMark]:
    """In order. A <word> that nothing closes, such as <none>, is text unless `bare_tags`."""
    if not _HINT.search(text):
        return []
    found: list[FoundMark] = []
    position = 0
    for start, end in sorted(icu.syntax_spans(text)):
        found += _between(text, position, start, bare_tags)
        found.append(FoundMark("syntax", start, end, text[start:end]))
        position = end
    return found + list(_between(text, position, len(text), bare_tags))


def unused_numbers(taken: Collection[str | None], first: int = 1) -> Iterator[str]:
    """For naming tags and stand-ins, so that none is mistaken for one that the text has."""
    return (number for number in map(str, itertools.count(first)) if number not in taken)


def is_mark(text: str) -> bool:
    """Whether it is one tag or placeholder."""
    match = _MARK.fullmatch(text)
    return match is not None and match.lastgroup in ("tag", "placeholder", "weblate")


def is_positional(mark: str) -> bool:
    """A program fills these in order, so they must not change places."""
    return bool(_POSITIONAL.fullmatch(mark))


@functools.lru_cache(maxsize=256)
def blanked(text: str) -> str:
    """Of the same length, with nothing to be found where its marks are."""
    return spliced(text, ((m.start, m.end, "\0" * len(m.text)) for m in find_marks(text)))


def with_letters_spelt(text: str) -> str:
    """`café` for `caf&eacute;`: an entity that is part of a word is no mark."""
    return _ENTITIES.sub(lambda m: html.unescape(m[0]) if _is_letter(m) else m[0], text)


def _between(text: str, position: int, end: int, bare_tags: bool) -> Iterator[FoundMark]:
    while match := _MARK.search(text, position, end):
        kind, position = match.lastgroup, match.end()
        if kind == "entity" and _is_letter(match):
            continue
        name = match["name"]
        if kind != "tag":
            yield FoundMark(kind, match.start(), match.end(), match[0])
        elif closing := _end_of_kept_element(text, match, end):
            position = closing
            yield FoundMark("kept", match.start(), closing, text[match.start() : closing])
        elif bare_tags or not _is_bare(match, text):
            closes, alone = bool(match["closes"]), bool(match["alone"] or not name)
            yield FoundMark("tag", match.start(), match.end(), match[0], name or "", closes, alone)
        else:
            position = match.start() + 1


def _is_bare(tag: regex.Match[str], text: str) -> bool:
    if not tag["name"] or tag["closes"] or tag["alone"] or "=" in tag["attributes"]:
        return False
    is_known = not tag["attributes"] and _NEVER_TEXT.fullmatch(tag["name"])
    return not (is_known or tag["name"] in _closed_names(text))


@functools.lru_cache(maxsize=1)
def _closed_names(text: str) -> frozenset[str]:
    return frozenset(regex.findall(r"</([^\s<>]+)>", text))


def _is_letter(entity: regex.Match[str]) -> bool:
    character, text = html.unescape(entity[0]), entity.string
    start, end = entity.span()
    is_in_a_word = (text[max(0, start - 1) : start] + text[end : end + 1]).isalpha()
    is_inside = is_in_a_word and start > 0 and end < len(text)
    return character.isalpha() or (character in "'’\xad" and is_inside)


def _end_of_kept_element(text: str, tag: regex.Match[str], end: int) -> int | None:
    """If this tag opens text that is marked as not to be translated, where that text ends."""
    name, attributes = tag["name"], tag["attributes"]
    if not name or tag["closes"]:
        return None
    if not (name.lower() in _CODE_ELEMENTS or _NOT_TO_TRANSLATE.search(attributes)):
        return None
    if tag["alone"]:  # XLIFF 2 marks a span by two empty elements.
        own_id = regex.search(r"""\sid=("[^"]*"|'[^']*')""", attributes)
        if name != "sm" or not own_id:
            return None
        pattern = regex.compile(rf"<em\s[^<>]*?startRef={regex.escape(own_id[1])}[^<>]*>")
        closing = pattern.search(text, tag.end(), end)
        return closing.end() if closing else None
    closing_end = _element_ends(text, name.lower()).get(tag.start())
    return closing_end if closing_end and closing_end <= end else None


@functools.lru_cache(maxsize=8)
def _element_ends(text: str, name: str) -> dict[int, int]:
    """For the start of each element of this name that is closed, its end."""
    ends, opened = {}, []
    namesake = rf"""(?i)<(/?){regex.escape(name)}(?:\s(?:"[^"]*"|'[^']*'|[^<>])*+)?(?<!/)>"""
    for tag in regex.finditer(namesake, text):
        if not tag[1]:
            opened.append(tag.start())
        elif opened:
            ends[opened.pop()] = tag.end()
    return ends
