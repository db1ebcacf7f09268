"""A document as entries with review states, which all formats of files share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from nmt_keras_ol.errors import InputError

Pair = tuple[str, str]
Comment = tuple[str, str]  # Its heading and its text
TOOL_NAME = "nmt-keras-ol"


class State(StrEnum):
    UNTRANSLATED = "untranslated"  # The only state that a machine fills
    DRAFT = "draft"  # It has text, for which nobody has vouched.
    CONFIRMED = "confirmed"  # The only state that is learned
    LOCKED = "locked"  # Nobody may change it.


class Entry(NamedTuple):
    """A segment of a document. An untranslated one has no target."""

    source: str
    target: str = ""
    state: State = State.UNTRANSLATED
    note: str = ""  # What tells it from another entry with the same source
    comments: tuple[Comment, ...] = ()  # For the translator to read
    sense: str = ""  # Entries that differ in it may translate one source in two ways.
    plural: str = ""  # A PO message's msgid_plural, which any of its forms may translate

    @classmethod
    def of(cls, source: str, target: str, state: State, note: str = "") -> "Entry":
        """With no text, an entry is untranslated whatever its mark says, unless it is locked."""
        if state is State.UNTRANSLATED or not (target.strip() or state is State.LOCKED):
            return cls(source, note=note)
        return cls(source, target, state, note)


class Filling(NamedTuple):
    """A translation to be written into an entry."""

    text: str
    reviewed: bool  # By a person. Otherwise the file marks it as a draft.
    typed: bool = False  # A person's draft, which unlike a machine's may replace any text
    notes: tuple[str, ...] = ()  # What may be wrong with a machine's draft, for XLIFF and PO


class Misfit(NamedTuple):
    """Why a file cannot hold a translation's tags where they stand."""

    reason: str
    mended: str | None = None  # What the file gets instead, where that is known


TagCheck = Callable[[str], Misfit | None]


class Document(ABC):
    """A file to learn from or to translate, which can be written again in its own format."""

    entries: list[Entry]
    takes_drafts = True
    takes_line_breaks = True  # Otherwise one in a translation is written as a space.
    language_mismatch = ""  # Why the model cannot translate it, if it cannot
    notices: Sequence[str] = ()  # Lines that count what no entry holds, and so is not translated

    def pairs(self) -> Iterator[Pair]:
        return ((e.source, e.target) for e in self.entries if e.state is State.CONFIRMED)

    def to_fill(self) -> list[int]:
        """The entries that a machine may translate."""
        return [n for n, entry in enumerate(self.entries) if self._takes_a_draft(entry)]

    def filled(self, fillings: Mapping[int, Filling]) -> bytes:
        """The file with these targets, but for those that an entry's state forbids."""
        changes = {}
        for number, filling in fillings.items():
            entry = self.entries[number]
            is_the_same = filling.text.strip() == entry.target.strip()
            if filling.reviewed:
                is_done = entry.state is State.CONFIRMED and is_the_same
                is_written = not (is_done or entry.state is State.LOCKED)
            elif filling.typed:
                is_done = is_the_same and entry.state is not State.CONFIRMED
                is_written = self.takes_drafts and not (is_done or entry.state is State.LOCKED)
            else:
                is_written = self._takes_a_draft(entry) and bool(filling.text.strip())
            if is_written:
                changes[number] = filling
        return self._written(changes)

    def place(self, number: int) -> str:
        """What a person can find an entry by."""
        return f"segment {number + 1}"

    def joining_gap(self, number: int) -> str | None:
        """What parts an entry from the one before, if one translation can stand for both.

        The first is then filled with that translation, and this one with a reviewed empty text.
        """
        return None

    def tag_check(self, number: int) -> TagCheck | None:
        """For that entry's translations, unless its tags are only text. It keeps no parsed file."""
        return None

    def first_numbering(self) -> list[list[int]]:
        """For each segment that the first version of a stored document has, its entries here."""
        return [[number] for number in range(len(self.entries))]

    def _takes_a_draft(self, entry: Entry) -> bool:
        is_empty = entry.state is State.UNTRANSLATED
        return self.takes_drafts and is_empty and bool(entry.source.strip())

    @abstractmethod
    def _written(self, changes: Mapping[int, Filling]) -> bytes:
        """The file's own bytes, but for these entries' targets and states."""


def cut_off(name: str, line: int) -> InputError:
    return InputError(f"{name} is cut off in line {line}: copy, download or export it again")


def line_ending(text: str) -> str:
    """That of the first line."""
    if "\n" not in text:
        return "\r" if "\r" in text else "\n"
    return "\r\n" if text[: text.index("\n")].endswith("\r") else "\n"
