"""The syntax of gettext's PO: messages, where each lies in the text, and quoted strings."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual.base import TOOL_NAME, Comment, cut_off

_OUR_NOTE = f"# {TOOL_NAME}: "  # A translator's comment, the one kind that msgmerge keeps
_PLAIN_SIGNS = str.maketrans({"“": '"', "”": '"', "…": "..."})
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\n|\r)|[^\r\n]+")
_STATEMENT = re.compile(
    r"(?P<keyword>msgctxt|msgid_plural|msgid|msgstr(?:\s*\[\s*(?P<form>\d{1,2})\s*\])?)?"
    r'(?P<strings>(?:\s*"(?:[^"\\]++|\\.)*+")++)'
)
_STRING = re.compile(r'"((?:[^"\\]++|\\.)*+)"')
_ESCAPE = re.compile(r"(?P<bytes>(?:\\[0-7]{1,3}|\\x[0-9A-Fa-f]{1,2})+)|\\(?P<letter>.)")
_ESCAPED = dict(zip('abfnrtv\\"', '\a\b\f\n\r\t\v\\"', strict=True))
_LETTERS = {character: letter for letter, character in _ESCAPED.items()}
_HEADINGS = {".": "Developer", " ": "Translator", "|": "Earlier source", ":": "Where"}
_MAY_FOLLOW = {
    "": ("msgctxt", "msgid"),
    "msgctxt": ("msgid",),
    "msgid": ("msgid_plural", "msgstr"),
    "msgid_plural": ("msgstr",),
    "msgstr": ("msgstr",),
}


@dataclass
class Field:
    """A keyword's text, and the whole lines that hold it."""

    text: str
    start: int
    end: int


@dataclass
class Message:
    flag_lines: list[Field] = field(default_factory=list)
    flags_place: int | None = None  # Where a line of flags belongs
    our_notes: list[Field] = field(default_factory=list)
    notes_place: int | None = None  # After the translator's comments
    fields: dict[str, Field] = field(default_factory=dict)
    forms: dict[int, Field] = field(default_factory=dict)  # A plain msgstr is form 0.
    comment_lines: list[str] = field(default_factory=list)

    @property
    def singular(self) -> str:
        return self.fields["msgid"].text

    @property
    def plural(self) -> str | None:
        return self.fields["msgid_plural"].text if "msgid_plural" in self.fields else None

    @property
    def is_header(self) -> bool:
        return not self.singular and "msgctxt" not in self.fields

    @property
    def is_fuzzy(self) -> bool:
        return any("fuzzy" in flags_of(line) for line in self.flag_lines)

    @property
    def context(self) -> str:
        return self.fields["msgctxt"].text if "msgctxt" in self.fields else ""

    @property
    def comments(self) -> tuple[Comment, ...]:
        texts = {"Context": self.context}
        for sign, heading in _HEADINGS.items():
            lines = (line[2:].strip() for line in self.comment_lines if line[1:2] == sign)
            texts[heading] = " ".join(lines)
        texts["Flags"] = ", ".join(flag for line in self.flag_lines for flag in flags_of(line))
        return tuple((heading, text) for heading, text in texts.items() if text)

    def translation(self, form: int) -> str:
        return self.forms[form].text if form in self.forms else ""


def flags_of(line: Field) -> list[str]:
    return [flag.strip() for flag in line.text.removeprefix("#").split(",") if flag.strip()]


def charset_of(content: bytes) -> str:
    """The one that the header names. A template, which names none, is in UTF-8."""
    header = re.search(rb'msgid\s*""\s*msgstr((?:\s*".*")+)', content.replace(b"\r", b"\n"))
    named = header and re.search(rb"charset=\s*([\w:.-]+)", re.sub(rb'"\s+"', b"", header[1]))
    if not named or content.startswith(codecs.BOM_UTF8):
        return "utf-8"
    try:
        "".encode(name := named[1].decode())
    except LookupError:
        return "utf-8"
    return name


def read_messages(text: str, name: str, charset: str) -> Iterator[Message]:
    """Obsolete ones are comments."""
    message, keyword, last, number = Message(), "", None, 0
    for number, line in enumerate(_LINE.finditer(text), 1):
        start = line.start() + line[0].startswith("\ufeff")
        if not (stripped := text[start : line.end()].strip()):
            continue
        statement = _STATEMENT.fullmatch(stripped)
        word = (statement["keyword"] or "") if statement else ""
        is_comment = stripped.startswith("#")
        if keyword == "msgstr" and (is_comment or word in _MAY_FOLLOW[""]):
            yield message
            message, keyword, last = Message(), "", None
        if message.flags_place is None and (word or stripped.startswith("#|")):
            message.flags_place = start
        if message.notes_place is None and stripped[:2] not in ("#", "# "):
            message.notes_place = start
        if is_comment:
            if stripped.startswith("#~") and not keyword:
                message = Message()
            elif stripped.startswith("#,"):
                message.flag_lines.append(Field(stripped, start, line.end()))
            elif stripped.startswith(_OUR_NOTE):
                message.our_notes.append(Field(stripped[len(_OUR_NOTE) :], start, line.end()))
            else:
                message.comment_lines.append(stripped)
            continue
        if statement and word:
            previous, keyword = keyword, "msgstr" if word.startswith("msgstr") else word
            form = int(statement["form"] or 0)
            is_repeated = keyword == "msgstr" and form in message.forms
            if is_repeated or keyword not in _MAY_FOLLOW[previous]:
                raise _fault(name, number, f"{word} does not belong here")
            last = Field("", start, start)
            if keyword == "msgstr":
                message.forms[form] = last
            else:
                message.fields[keyword] = last
        if not (statement and last):
            if number > 1 and not line[0].endswith(("\r", "\n")):
                raise cut_off(name, number)
            raise _fault(name, number, "expected msgid or msgstr, and text between two quotes")
        strings = _STRING.findall(statement["strings"])
        last.text += "".join(_unescaped(string, charset) for string in strings)
        last.end = line.end()
    if keyword == "msgstr":
        yield message
    elif keyword:
        raise cut_off(name, number)


def quoted(text: str) -> str:
    def escape(match: re.Match[str]) -> str:
        return "\\" + _LETTERS.get(match[0], f"{ord(match[0]):03o}")

    return '"' + re.sub(r'[\x00-\x1f\x7f"\\]', escape, text) + '"'


def as_note(text: str, charset: str) -> str:
    """One line of text as our comment. It never makes the catalogue change its charset."""
    try:
        text.encode(charset)
    except UnicodeEncodeError:
        text = text.translate(_PLAIN_SIGNS).encode(charset, "replace").decode(charset)
    # After a backslash, gettext would read the next line as part of the comment.
    return _OUR_NOTE + text + ("." if text.endswith("\\") else "")


def _fault(name: str, line: int, what: str) -> InputError:
    return InputError(f"{name}, line {line}: {what}. Mend that line, or export the file again")


def _unescaped(string: str, charset: str) -> str:
    def character(match: re.Match[str]) -> str:
        if match["letter"]:
            return _ESCAPED.get(match["letter"], match[0])
        digits = match["bytes"].split("\\")[1:]
        values = (int(n[1:], 16) if n.startswith("x") else int(n, 8) for n in digits)
        return bytes(value % 256 for value in values).decode(charset, "replace")

    return _ESCAPE.sub(character, string)
