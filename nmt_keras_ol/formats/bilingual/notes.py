"""Our notes in a PO or XLIFF file, which warn of what is wrong with a machine's draft.

A PO message or an XLIFF unit has one list of notes for all its entries. So where it has several
entries, each of our notes starts with the name of its own, as in "Form 1: Missing number: 2".
"""

from collections.abc import Mapping, Sequence

import regex

from nmt_keras_ol.formats.bilingual.base import Entry, Filling, State

_UNPRINTABLE = regex.compile(r"[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]+")


class Notes:
    """The notes to add to one message or unit, and to remove. `names` names its entries."""

    def __init__(
        self, names: Mapping[int, str], entries: Sequence[Entry], changes: Mapping[int, Filling]
    ) -> None:
        starts = {n: f"{name}: " if len(names) > 1 else "" for n, name in names.items()}
        self._starts = tuple(starts.values())
        self._kept = tuple(
            start
            for n, start in starts.items()
            if n not in changes and entries[n].state in (State.DRAFT, State.LOCKED)
        )
        self.new = [
            one_line(start + note)
            for n, start in starts.items()
            if n in changes
            for note in changes[n].notes
        ]

    def is_stale(self, note: str) -> bool:
        """Whether its draft has been replaced or confirmed, by us or in another tool."""
        if note.startswith(self._starts):
            return not note.startswith(self._kept)
        return not self._kept  # A tool has cut the unit anew, so it may be about any entry.


def one_line(text: str) -> str:
    """Without the characters that break a line, drive a terminal or reorder what follows."""
    return _UNPRINTABLE.sub(" ", text).strip()
