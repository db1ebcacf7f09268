"""Giving a new version of a document the work that was done on the old one."""

import itertools
import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual.base import State
from nmt_keras_ol.server.editor import cuts
from nmt_keras_ol.server.editor.documents import StoredDocument, lock_of
from nmt_keras_ol.server.editor.segments import Earlier, Segment, joined_texts, runs_of
from nmt_keras_ol.server.editor.stored_file import tidied
from nmt_keras_ol.server.editor.versions.alignment import Link, Sentence, aligned
from nmt_keras_ol.server.guard import TEXT_CHARACTERS

_Run = Sequence[Segment]


def likely_earlier(document: StoredDocument) -> dict[str, Any] | None:
    """The document with some work in it that has the most of this one's sources, if half."""
    rows = document.database.rows(
        """WITH own AS (SELECT DISTINCT source FROM segments WHERE document = ?1)
        SELECT id, name, added, (
            SELECT count(DISTINCT coalesce(uncut_source, source)) FROM segments
            WHERE document = id AND coalesce(uncut_source, source) IN own
        ) * 100 / (SELECT count(*) FROM own) AS share
        FROM documents WHERE profile = ?2 AND id != ?1 AND share >= 50 AND (
            EXISTS (SELECT 1 FROM segments WHERE document = id AND typed IS NOT NULL)
            OR EXISTS (
                SELECT 1 FROM post_edits INDEXED BY by_place WHERE profile = ?2 AND undone = 0
                AND place > documents.id || ':' AND place < documents.id || ';'
            )
        ) ORDER BY share DESC, rowid DESC LIMIT 1""",
        document.id,
        document.profile,
    )
    return dict(zip(("id", "name", "added", "share"), rows[0], strict=True)) if rows else None


def revise(document: StoredDocument, earlier: StoredDocument) -> None:
    """`document` must be untouched. `earlier` stays as it is, and nothing is learned again."""
    with lock_of(document.id):
        if (document.revises or {}).get("id") == earlier.id:  # The answer was lost.
            return
        new = document.segments("1")
        if document.id == earlier.id or document.revises or any(map(_is_touched, new)):
            raise InputError(f"Work on {document.name} has begun: open its file again")
        runs = runs_of(earlier.segments("1"))
        old = [(row, run) for run in runs for row in run if not row.is_a_part]
        links = aligned([_sentence(*each) for each in old], [_sentence(row, [row]) for row in new])
        successors = {old[link.old][0].number: (place, link) for place, link in links.items()}
        parts = itertools.count(max(row.number for row in new) + 1)
        about = {"id": earlier.id, "name": earlier.name, "removed": len(old) - len(links)}
        with document.database.transaction() as connection:
            carrier = _Carrier(document, connection, new, parts)
            for place in set(range(len(new))) - links.keys():
                carrier.mark(new[place], Earlier("new"))
            for run in runs:
                carrier.carry(run, successors)
            query = "UPDATE documents SET revises = ? WHERE id = ?"
            connection.execute(query, (json.dumps(about), document.id))


class _Carrier:
    """Writes into the new version what each run of the old one has."""

    def __init__(
        self,
        document: StoredDocument,
        connection: sqlite3.Connection,
        new: Sequence[Segment],
        part_numbers: Iterator[int],
    ) -> None:
        self._document, self._connection = document, connection
        self._new, self._part_numbers = new, part_numbers

    def carry(self, run: _Run, successors: Mapping[int, tuple[int, Link]]) -> None:
        entries = [row for row in run if not row.is_a_part]
        found = [successors[row.number] for row in entries if row.number in successors]
        rows = [self._new[place] for place, _ in found]
        is_together = len(found) == len(entries) and self._can_join([place for place, _ in found])
        if is_together and all(link.change != "changed" for _, link in found):
            self._copy(run, rows, is_moved=found[0][1].change == "moved")
            return
        shown = [row for row in run if not row.is_joined]
        source = joined_texts(shown, [row.source for row in shown])
        before = Earlier("changed", source, _translation(run))
        if not before.target and run[0].earlier and run[0].earlier.change == "changed":
            before = run[0].earlier  # Nobody has translated the last change.
        for row in rows[1:] if is_together else ():
            cuts.join(self._document, self._connection, rows[0].number, row.number)
        for row in rows:
            self.mark(row, before)

    def mark(self, row: Segment, earlier: Earlier) -> None:
        if not row.is_locked:
            self._document.update(self._connection, row.number, earlier=json.dumps(earlier))

    def _can_join(self, places: Sequence[int]) -> bool:
        if len(places) < 2:
            return True
        rows = [self._new[place] for place in places]
        return (
            all(b == a + 1 for a, b in itertools.pairwise(places))
            and all(row.joining_gap is not None for row in rows[1:])
            and not any(row.is_locked for row in rows)
            and sum(len(row.source) + 1 for row in rows) < TEXT_CHARACTERS
        )

    def _copy(self, run: _Run, rows: Sequence[Segment], is_moved: bool) -> None:
        """With its splits and joins, its drafts, and the warnings that were accepted."""
        first, entries, shift = rows[0], iter(rows), 0
        if first.is_locked or _is_the_clients(first, run):
            self.mark(first, Earlier("moved" if is_moved else "same"))
            return
        for old in run:
            earlier = Earlier("moved" if is_moved else "same", old.source, old.confirmed_text or "")
            is_open = old.typed is None and old.confirmed_text is None
            if is_open and old.earlier and old.earlier.change in ("changed", "new"):
                earlier = old.earlier
            is_the_files = is_open and len(run) == 1
            has_nothing_to_give = is_the_files and (first.given or old.is_locked)
            columns: dict[str, Any] = {
                "typed": None if has_nothing_to_give else old.own_text,
                "earlier": json.dumps(earlier),
                "accepted": json.dumps(old.accepted) if old.accepted else None,
                "is_joined": old.is_joined,
            }
            if old.is_a_part:
                columns |= {"position": old.position + shift, "gap": old.gap}
                number = next(self._part_numbers)
                cuts.add_part(self._document, self._connection, number, old.source, **columns)
                continue
            row = next(entries)
            shift = row.position - old.position
            columns |= {"source": old.source, "uncut_source": old.uncut_source}
            self._document.update(self._connection, row.number, **columns)


def _is_the_clients(new: Segment, run: _Run) -> bool:
    """Whether the new file has a confirmed translation that the old one lacked. That one stays."""
    is_confirmed = new.in_file.state is State.CONFIRMED
    return is_confirmed and tidied(new.given) not in (tidied(run[0].given), _translation(run))


def _is_touched(row: Segment) -> bool:
    return row.typed is not None or row.confirmation is not None or row.uncut_source is not None


def _translation(run: _Run) -> str:
    shown = [row for row in run if not row.is_joined]
    return joined_texts(shown, [row.own_text or "" for row in shown])


def _sentence(row: Segment, run: _Run) -> Sentence:
    names = [text for heading, text in row.in_file.comments if heading == "Name"]
    name = (row.in_file.note, *names) if row.in_file.note or names else None
    return Sentence(row.whole_source, row.in_file.sense, name, _translation(run))
