"""Gettext's PO catalogues. Changes are spliced into their lines, so nothing else is rewrapped."""

import codecs
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import webencodings

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual.base import (
    TOOL_NAME,
    Comment,
    Document,
    Entry,
    Filling,
    Pair,
    State,
    cut_off,
    line_ending,
)
from nmt_keras_ol.formats.bilingual.notes import Notes
from nmt_keras_ol.formats.bilingual.plurals import PluralRule, usual_header
from nmt_keras_ol.text.encoding import MARK, decode, exactly
from nmt_keras_ol.text.languages import Languages, same_language
from nmt_keras_ol.text.spacing import spaced_like
from nmt_keras_ol.text.spans import Splice, spliced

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
_UTF_8 = "text/plain; charset=UTF-8"


@dataclass
class _Field:
    """A keyword's text, and the whole lines that hold it."""

    text: str
    start: int
    end: int


@dataclass
class _Message:
    flag_lines: list[_Field] = field(default_factory=list)
    flags_place: int | None = None  # Where a line of flags belongs
    our_notes: list[_Field] = field(default_factory=list)
    notes_place: int | None = None  # After the translator's comments
    fields: dict[str, _Field] = field(default_factory=dict)
    forms: dict[int, _Field] = field(default_factory=dict)  # A plain msgstr is form 0.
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
        return any("fuzzy" in _flags_of(line) for line in self.flag_lines)

    @property
    def context(self) -> str:
        return self.fields["msgctxt"].text if "msgctxt" in self.fields else ""

    @property
    def comments(self) -> tuple[Comment, ...]:
        texts = {"Context": self.context}
        for sign, heading in _HEADINGS.items():
            lines = (line[2:].strip() for line in self.comment_lines if line[1:2] == sign)
            texts[heading] = " ".join(lines)
        texts["Flags"] = ", ".join(flag for line in self.flag_lines for flag in _flags_of(line))
        return tuple((heading, text) for heading, text in texts.items() if text)

    def translation(self, form: int) -> str:
        return self.forms[form].text if form in self.forms else ""


def _flags_of(line: _Field) -> list[str]:
    return [flag.strip() for flag in line.text.removeprefix("#").split(",") if flag.strip()]


def _charset_of(content: bytes) -> str:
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


def _read_messages(text: str, name: str, charset: str) -> Iterator[_Message]:
    """Obsolete ones are comments."""
    message, keyword, last, number = _Message(), "", None, 0
    for number, line in enumerate(_LINE.finditer(text), 1):
        start = line.start() + line[0].startswith("\ufeff")
        if not (stripped := text[start : line.end()].strip()):
            continue
        statement = _STATEMENT.fullmatch(stripped)
        word = (statement["keyword"] or "") if statement else ""
        is_comment = stripped.startswith("#")
        if keyword == "msgstr" and (is_comment or word in _MAY_FOLLOW[""]):
            yield message
            message, keyword, last = _Message(), "", None
        if message.flags_place is None and (word or stripped.startswith("#|")):
            message.flags_place = start
        if message.notes_place is None and stripped[:2] not in ("#", "# "):
            message.notes_place = start
        if is_comment:
            if stripped.startswith("#~") and not keyword:
                message = _Message()
            elif stripped.startswith("#,"):
                message.flag_lines.append(_Field(stripped, start, line.end()))
            elif stripped.startswith(_OUR_NOTE):
                message.our_notes.append(_Field(stripped[len(_OUR_NOTE) :], start, line.end()))
            else:
                message.comment_lines.append(stripped)
            continue
        if statement and word:
            previous, keyword = keyword, "msgstr" if word.startswith("msgstr") else word
            form = int(statement["form"] or 0)
            is_repeated = keyword == "msgstr" and form in message.forms
            if is_repeated or keyword not in _MAY_FOLLOW[previous]:
                raise _fault(name, number, f"{word} does not belong here")
            last = _Field("", start, start)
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


def _quoted(text: str) -> str:
    def escape(match: re.Match[str]) -> str:
        return "\\" + _LETTERS.get(match[0], f"{ord(match[0]):03o}")

    return '"' + re.sub(r'[\x00-\x1f\x7f"\\]', escape, text) + '"'


def _as_note(text: str, charset: str) -> str:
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


class _Forms(NamedTuple):
    """A message, and the number of the entry for each of its forms."""

    message: _Message
    numbers: dict[int, int]  # The form that translates msgid is first.
    main: int  # The form that gives the message's pair


class PoDocument(Document):
    """A PO or POT catalogue. Each form of a plural is a segment."""

    def __init__(self, content: bytes, name: str, languages: Languages) -> None:
        self._charset, self._languages = _charset_of(content), languages
        advice = "Make the charset in its header that which it is saved in"
        self._text, self._encoding = decode(content, name, exactly(self._charset), advice)
        self._ending = line_ending(self._text)
        messages = list(_read_messages(self._text, name, self._charset))
        self._header = next((message for message in messages if message.is_header), None)
        self._language = self._stated("Language") or languages[1]
        if not same_language(self._language, languages[1]):
            self.language_mismatch = (
                f"{name} is for {self._language}, but the model translates to {languages[1]}"
            )
        self._plurals = [message for message in messages if message.plural is not None]
        self._plural_forms, self._rule = self._plural_rule()
        self.entries = []
        self._messages = [self._add_entries(m) for m in messages if m.singular.strip()]

    def pairs(self) -> Iterator[Pair]:
        """One for each message, since the forms of a plural would give a source several targets."""
        entries = (self.entries[forms.numbers[forms.main]] for forms in self._messages)
        confirmed = (entry for entry in entries if entry.state is State.CONFIRMED)
        if not self.language_mismatch:
            yield from ((entry.source, entry.target) for entry in confirmed)
        elif same_language(self._language, self._languages[0]):
            yield from ((entry.target, entry.source) for entry in confirmed)

    def first_numbering(self) -> list[list[int]]:
        """It had a segment for msgid, and one for msgid_plural if there was a second form."""
        numbering = []
        for message, numbers, _ in self._messages:
            in_order = list(numbers.values())
            has_plural = len(message.forms) > 1 and bool((message.plural or "").strip())
            if has_plural and len(in_order) == 1:
                numbering += [in_order, in_order]
            else:
                numbering += [[number] for number in in_order[: 2 if has_plural else 1]]
        return numbering

    def _stated(self, key: str) -> str:
        header = self._header.translation(0) if self._header else ""
        found = re.search(rf"^{key}:(.*)", header, re.MULTILINE | re.IGNORECASE)
        return found[1].strip() if found else ""

    def _plural_rule(self) -> tuple[str, PluralRule]:
        """The header's or else the language's, unless the translations have fewer forms."""
        if rule := PluralRule.of_header(header := self._stated("Plural-Forms")):
            return header, rule
        translated = (m for m in self._plurals if any(form.text for form in m.forms.values()))
        count = max((len(message.forms) for message in translated), default=0)
        by_count = {1: usual_header("ja"), 2: usual_header("en")}
        usual = usual_header(self._language)
        header = usual if usual.startswith(f"nplurals={count};") else by_count.get(count, usual)
        rule = PluralRule.of_header(header)
        assert rule
        return header, rule

    def _add_entries(self, message: _Message) -> _Forms:
        sources, main = {0: message.singular}, 0
        if message.plural is not None:
            singular = self._rule.singular_form(message.singular, message.plural)
            written = (form for form, field in message.forms.items() if field.text)
            forms = sorted({*range(self._rule.count), *written})
            forms.sort(key=lambda form: form != self._rule.forms[1])
            plural = message.plural if message.plural.strip() else message.singular
            sources = {form: message.singular if form == singular else plural for form in forms}
            main = self._rule.plural_form if singular is None else singular
        state, numbers = State.DRAFT if message.is_fuzzy else State.CONFIRMED, {}
        for form, source in sources.items():
            examples = self._rule.examples(form) if len(sources) > 1 else ""
            numbers[form] = len(self.entries)
            note = f"For {examples}" if examples else ""
            entry = Entry.of(source, message.translation(form), state, note)
            sense = f"{message.context}\4{note}"
            entry = entry._replace(comments=message.comments, sense=sense)
            self.entries.append(entry._replace(plural=message.plural or ""))
        return _Forms(message, numbers, main)

    def _written(self, changes: Mapping[int, Filling]) -> bytes:
        splices = []
        for message, numbers, _ in self._messages:
            splices += self._note_splices(message, numbers, changes)
            if own := {form: changes[n] for form, n in numbers.items() if n in changes}:
                splices += self._translation_splices(message, numbers, own)
                # The flag is the whole message's, and gettext would show an empty form as it is.
                others = {self.entries[n].state for n in numbers.values() if n not in changes}
                reviewed = all(filling.reviewed for filling in own.values())
                is_done = reviewed and others <= {State.CONFIRMED}
                splices += self._flag_splices(message, fuzzy=not is_done)
        if not splices:
            return webencodings.encode(self._text, self._encoding)
        fields = self._missing_fields(spliced(self._text, splices))
        text = spliced(self._text, self._header_splices(fields) + splices)
        # Gettext reads neither a byte-order mark nor UTF-16.
        return text.removeprefix(MARK).encode(
            "utf-8" if "Content-Type" in fields else self._charset
        )

    def _translation_splices(
        self, message: _Message, numbers: Mapping[int, int], changes: Mapping[int, Filling]
    ) -> list[Splice]:
        """A template has two forms for every language, so forms may come and go."""
        lines = ""
        for form in sorted(numbers):
            old = message.forms.get(form)
            if old and form not in changes:
                lines += self._text[old.start : old.end].rstrip("\r\n") + self._ending
                continue
            source = self.entries[numbers[form]].source
            text = spaced_like(source, changes[form].text) if form in changes else ""
            keyword = "msgstr" if message.plural is None else f"msgstr[{form}]"
            lines += f"{keyword} {_quoted(text)}{self._ending}"
        fields = list(message.forms.values())
        return [(fields[0].start, fields[-1].end, lines)]

    def _note_splices(
        self, message: _Message, numbers: Mapping[int, int], changes: Mapping[int, Filling]
    ) -> list[Splice]:
        notes = Notes({n: f"Form {form}" for form, n in numbers.items()}, self.entries, changes)
        place = message.notes_place or 0
        lines = [_as_note(text, self._charset) + self._ending for text in notes.new]
        return [
            *((old.start, old.end, "") for old in message.our_notes if notes.is_stale(old.text)),
            *((place, place, line) for line in lines),
        ]

    def _flag_splices(self, message: _Message, fuzzy: bool) -> list[Splice]:
        if fuzzy == message.is_fuzzy:
            return []
        if not message.flag_lines:
            place = message.flags_place or 0
            return [(place, place, f"#, fuzzy{self._ending}")]
        splices = []
        for line in message.flag_lines[:1] if fuzzy else message.flag_lines:
            others = [flag for flag in _flags_of(line) if flag != "fuzzy"]
            flags = ["fuzzy", *others] if fuzzy else others
            text = f"#, {', '.join(flags)}{self._ending}" if flags else ""
            splices.append((line.start, line.end, text))
        return splices

    def _missing_fields(self, text: str) -> dict[str, str]:
        """What the header must say for gettext to compile `text`, and does not."""
        fields = {}
        charset = self._stated("Content-Type").partition("charset=")[2]
        try:
            text.encode(self._charset if charset else "ascii")
        except UnicodeEncodeError:
            fields["Content-Type"] = _UTF_8
        if charset == "CHARSET" or (text.startswith(MARK) and charset.upper() != "UTF-8"):
            fields["Content-Type"] = _UTF_8
        stated = self._stated("Plural-Forms")
        if (self._plurals or stated) and stated != self._plural_forms:
            fields["Plural-Forms"] = self._plural_forms
        if fields and not charset:
            fields["Content-Type"] = _UTF_8
        if fields and not self._stated("Language"):
            fields["Language"] = self._language.replace("-", "_")
        return fields

    def _header_splices(self, fields: Mapping[str, str]) -> list[Splice]:
        if not fields:
            return []
        header = self._header.translation(0) if self._header else ""
        lines = [line for line in header.split("\n") if line]
        for key, value in fields.items():
            keys = [line.partition(":")[0].lower() for line in lines]
            place = keys.index(key.lower()) if key.lower() in keys else len(lines)
            lines[place : place + 1] = [f"{key}: {value}"]
        strings = [_quoted(f"{line}\n") for line in lines]
        text = self._ending.join(['msgstr ""', *strings, ""])
        if not self._header:
            start = 1 if self._text.startswith(MARK) else 0
            return [(start, start, f'msgid ""{self._ending}{text}{self._ending}')]
        old = next(iter(self._header.forms.values()))
        return [(old.start, old.end, text), *self._flag_splices(self._header, False)]
