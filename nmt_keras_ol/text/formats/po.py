"""Gettext's PO. polib reads it, but would rewrap it all, so changes are spliced into its lines."""

import re
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import polib

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.text.formats.base import Entry, Filling, Languages, Pair, spaced_like
from nmt_keras_ol.text.languages import language_code

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\n|\r)|[^\r\n]+")
_FUZZY = re.compile(r",\s*fuzzy\b")


def po_pairs(content: bytes, name: str, languages: Languages) -> Iterator[Pair]:
    """One for each translated entry that is not fuzzy. Of a plural, the first form."""
    catalogue = _load(content, name)
    stated = language_code(catalogue.metadata.get("Language") or languages[1])
    for entry in catalogue.translated_entries():
        pair = entry.msgid, entry.msgstr_plural.get(0, entry.msgstr)
        if stated == language_code(languages[1]):
            yield pair
        elif stated == language_code(languages[0]):
            yield pair[::-1]


class PoDocument:
    """An entry with plural forms gives two segments: the singular, and one for all the others."""

    def __init__(self, content: bytes, name: str, languages: Languages) -> None:
        catalogue = _load(content, name)
        stated = catalogue.metadata.get("Language") or languages[1]
        if language_code(stated) != language_code(languages[1]):
            raise InputError(f"{name} is for {stated}, but the model translates to {languages[1]}")
        self._encoding = catalogue.encoding
        self._lines = _LINE.findall(content.decode(self._encoding))
        self._messages = [entry for entry in catalogue if not entry.obsolete]
        starts = [n for n, line in enumerate(self._lines) if re.match(r"\W*msgid\s", line)]
        starts = [n for n in starts if "#" not in self._lines[n].partition("msgid")[0]]
        self._starts = starts[len(starts) - len(self._messages) :]  # The header is no message.
        self._slots: list[tuple[int, list[int]]] = []  # A message, and its forms.
        self.entries: list[Entry] = []
        for number, message in enumerate(self._messages):
            forms = _forms(message)
            others = [form for form in forms if form]
            for source, own in ((message.msgid, [0]), (message.msgid_plural, others)):
                if source.strip() and own:
                    self._slots.append((number, own))
                    self.entries.append(Entry(source, forms[own[0]]))

    def filled(self, fillings: Mapping[int, Filling]) -> bytes:
        changes: dict[int, dict[int, Filling]] = {}
        for number, (text, reviewed) in fillings.items():
            (message, forms), entry = self._slots[number], self.entries[number]
            old = _forms(self._messages[message])
            # A third plural form that someone has written stays.
            wanted = [form for form in forms if form == forms[0] or not old[form]]
            filling = Filling(spaced_like(entry.source, text), reviewed)
            changes.setdefault(message, {}).update(dict.fromkeys(wanted, filling))
        for message in sorted(changes, reverse=True):
            self._splice(self._starts[message], self._messages[message], changes[message])
        text = "".join(self._lines)
        try:
            return text.encode(self._encoding)
        except UnicodeEncodeError:
            return re.sub(r"charset=[\w:.-]+", "charset=UTF-8", text, count=1).encode()

    def _splice(self, start: int, message: Any, changes: Mapping[int, Filling]) -> None:
        lines = self._lines
        ending = lines[start][len(lines[start].rstrip("\r\n")) :]
        first = last = next(n for n in range(start, len(lines)) if _starts(lines[n], "msgstr"))
        while last < len(lines) and _starts(lines[last], "msgstr", '"'):
            last += 1
        forms = _forms(message) | {form: filling.text for form, filling in changes.items()}
        index = "[{}]" if message.msgid_plural else ""
        lines[first:last] = [
            f'msgstr{index.format(form)} "{polib.escape(text)}"{ending}'
            for form, text in sorted(forms.items())
        ]
        self._set_fuzzy(start, not all(filling.reviewed for filling in changes.values()), ending)

    def _set_fuzzy(self, start: int, fuzzy: bool, ending: str) -> None:
        lines = self._lines
        context = start
        while context and _starts(lines[context - 1], '"'):
            context -= 1
        start = context - 1 if context and _starts(lines[context - 1], "msgctxt") else start
        while start and _starts(lines[start - 1], "#|"):
            start -= 1
        top = start
        while top and _starts(lines[top - 1], "#"):
            top -= 1
        flags = next((n for n in range(top, start) if _starts(lines[n], "#,")), None)
        if flags is None:
            lines[start:start] = [f"#, fuzzy{ending}"] * fuzzy
            return
        others = _FUZZY.sub("", lines[flags].strip()[1:])
        lines[flags] = f"#{', fuzzy' * fuzzy}{others}{ending}" if fuzzy or others else ""


def _load(content: bytes, name: str) -> Any:
    # Through a file: given text, polib would take it for a path, and cut lines at form feeds.
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "catalogue.po")).write_bytes(content)
        try:
            return polib.pofile(str(path))
        except UnicodeError:
            raise InputError(f"{name} is not in the charset that its header names") from None
        except (OSError, ValueError) as error:
            line = re.search(r"line \d+", str(error))
            raise InputError(f"{name}{f', {line[0]}' if line else ''}: not valid PO") from None


def _forms(message: Any) -> dict[int, str]:
    return {0: message.msgstr} | dict(message.msgstr_plural)


def _starts(line: str, *prefixes: str) -> bool:
    return line.lstrip("\ufeff \t").startswith(prefixes)
