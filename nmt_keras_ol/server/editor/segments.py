"""A segment of a stored document. Its one state follows from its file, its text and the journal."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal, NamedTuple

from nmt_keras_ol.formats.bilingual.base import State
from nmt_keras_ol.server.editor.stored_file import InFile, tidied
from nmt_keras_ol.server.guard import TEXT_CHARACTERS

# A part's position is its segment's plus the characters before it, so no other row has to move.
POSITION_STEP = 2 * TEXT_CHARACTERS
POSITION = f"coalesce(position, number * {POSITION_STEP})"
SELECT_SEGMENTS = f"""
SELECT number, {POSITION} AS place_in_order, segments.source, uncut_source, gap, is_joined, given,
    typed, suggestion, frozen, accepted, displaced, writer, revision, standing, id, target, shown,
    knowledge, knowledge < (SELECT version FROM knowledge WHERE profile = ?1), provenance, earlier
FROM segments LEFT JOIN post_edits ON id = (
    SELECT max(id) FROM post_edits AS own INDEXED BY by_place
    WHERE profile = ?1 AND place = document || ':' || number AND undone = 0
    AND (uncut_source IS NULL OR own.source = segments.source)
)
WHERE document = ? AND ({{}}) ORDER BY place_in_order
"""
_ORPHAN = InFile(State.LOCKED, "The file is now cut otherwise here, so this is not in the download")


class SegmentState(StrEnum):
    UNTRANSLATED = "untranslated"
    SUGGESTED = "suggested"  # The machine's text, untouched
    OUTDATED = "outdated"  # Its suggestion is withheld until it has been made anew.
    DRAFT = "draft"
    CONFIRMED = "confirmed"
    CHANGED = "changed"  # Since it was confirmed
    LOCKED = "locked"


class Confirmation(NamedTuple):
    """A segment's newest post-edit that has not been undone."""

    id: int
    target: str
    shown: str | None


class Problem(NamedTuple):
    kind: str
    message: str


class Earlier(NamedTuple):
    """What a segment was in the version of the document that this one revises.

    The same one, moved or not, has the translation that was confirmed. A changed one has any.
    """

    change: Literal["same", "moved", "changed", "new"]
    source: str = ""
    target: str = ""


@dataclass(frozen=True)
class Segment:
    number: int  # It never changes. The file's own segments count from 0, and parts follow them.
    position: int
    source: str
    uncut_source: str | None  # What the file has, once this has been split or joined
    gap: str | None  # Only a later part of a split segment has one: the spaces before it.
    is_joined: bool  # To the one before it. The row stays, so that a split can bring it back.
    in_file: InFile
    given: str  # The file's own translation
    typed: str | None
    suggestion: str | None  # The last one that was made
    knowledge: int | None  # The version of its profile's knowledge that made it
    is_outdated: bool  # The profile has changed since.
    provenance: dict[str, Any] | None  # Where it came from
    earlier: Earlier | None
    frozen: str | None  # The base model's translation, once it has been asked for
    accepted: list[Problem]
    displaced: list[str]  # Texts that another tab wrote over without having seen them
    writer: str | None  # The tab that typed last
    is_orphan: bool  # The file, as it is now cut, has no place for it.
    revision: int  # Higher for a later change in its document
    confirmation: Confirmation | None

    @classmethod
    def of_row(cls, row: tuple[Any, ...], file: dict[int, InFile]) -> "Segment":
        number, position, source, uncut, gap, is_joined, given, typed, suggestion, frozen = row[:10]
        accepted, displaced, writer, revision, standing, post_edit, target, shown = row[10:18]
        knowledge, is_outdated, provenance, earlier = row[18:]
        in_file = _ORPHAN if standing == "orphan" else file.get(number, InFile())
        is_whole = uncut in (None, source)
        return cls(
            number=number,
            position=position,
            source=source,
            uncut_source=uncut,
            gap=gap,
            is_joined=bool(is_joined),
            in_file=in_file,
            given=given if is_whole and in_file.state is not State.UNTRANSLATED else "",
            typed=typed,
            suggestion=suggestion,
            knowledge=knowledge,
            is_outdated=bool(is_outdated),
            provenance=json.loads(provenance) if provenance else None,
            earlier=Earlier(*json.loads(earlier)) if earlier else None,
            frozen=frozen,
            accepted=[Problem(*each) for each in json.loads(accepted)] if accepted else [],
            displaced=json.loads(displaced) if displaced else [],
            writer=writer,
            is_orphan=standing == "orphan",
            revision=revision,
            confirmation=None if post_edit is None else Confirmation(post_edit, target, shown),
        )

    @property
    def is_a_part(self) -> bool:
        return self.gap is not None

    @property
    def whole_source(self) -> str:
        """What the file has for it. A later part has nothing of its own."""
        return self.source if self.uncut_source is None else self.uncut_source

    @property
    def joining_gap(self) -> str | None:
        """What parts it from the one before, if the two can be joined."""
        return self.gap if self.is_a_part else self.in_file.joining_gap

    @property
    def is_locked(self) -> bool:
        return self.in_file.state is State.LOCKED

    @property
    def confirmed_text(self) -> str | None:
        if self.confirmation:
            return self.confirmation.target
        change, source, target = self.earlier or Earlier("new")
        if change in ("same", "moved") and target and source == self.source:
            return target
        if change == "changed":  # A file often keeps the old source's translation.
            return None
        return self.given if self.given and self.in_file.state is State.CONFIRMED else None

    @property
    def own_text(self) -> str | None:
        """What a person or the file has given it. No suggestion ever replaces that."""
        if self.is_locked and not self.is_orphan:
            return self.given
        if self.typed is not None:
            return self.typed
        return self.confirmed_text or self.given or None

    @property
    def offered_text(self) -> str:
        """What the translator had to start from, if no person has vouched for it."""
        if self.given:
            return self.given if self.in_file.state is State.DRAFT else ""
        return self.suggestion or ""

    @property
    def current_suggestion(self) -> str | None:
        return None if self.is_outdated else self.suggestion

    @property
    def text(self) -> str:
        own = self.own_text
        return (self.current_suggestion or "") if own is None else own

    @property
    def state(self) -> SegmentState:
        if self.is_locked:
            return SegmentState.LOCKED
        if (confirmed := self.confirmed_text) is not None:
            is_the_same = tidied(self.text) == tidied(confirmed)
            return SegmentState.CONFIRMED if is_the_same else SegmentState.CHANGED
        if self.is_outdated and self.own_text is None:
            return SegmentState.OUTDATED
        if not self.text.strip():
            return SegmentState.UNTRANSLATED
        return SegmentState.SUGGESTED if self.own_text is None else SegmentState.DRAFT


def runs_of(segments: Iterable[Segment]) -> list[list[Segment]]:
    """Those that were split or joined translate their entries of the file together."""
    runs: list[list[Segment]] = []
    for segment in segments:
        if not (runs and (segment.is_a_part or segment.is_joined)):
            runs.append([])
        runs[-1].append(segment)
    return runs


def joined_texts(segments: Sequence[Segment], texts: Sequence[str]) -> str:
    """The translation of a run, from a text for each of its shown segments."""
    whole = ""
    for segment, text in zip(segments, texts, strict=True):
        # A source in a script with no spaces may be translated into one that has them.
        whole += (segment.gap or (" " if whole[-1:].isascii() else "")) + tidied(text)
    return whole.strip()
