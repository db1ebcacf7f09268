"""Making a stored document whole again when this release cuts its file otherwise than it was.

No translation moves to another source. A segment that the file no longer has stays on the page as
an orphan, and each entry that has no segment gets a new one.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from nmt_keras_ol.formats.bilingual.base import State
from nmt_keras_ol.server.editor.segments import POSITION, POSITION_STEP
from nmt_keras_ol.server.editor.stored_file import StoredFile, tidied
from nmt_keras_ol.server.store.database import Database
from nmt_keras_ol.server.store.records import Deleted


class _Row(NamedTuple):
    number: int
    position: int
    is_a_part: bool
    is_joined: bool
    standing: str | None


def recut(database: Database, document: str, file: StoredFile) -> bool:
    """Returns whether anything changed."""
    query = (
        f"SELECT number, {POSITION}, gap IS NOT NULL, is_joined, standing FROM segments "
        f"WHERE document = ? ORDER BY {POSITION}"
    )
    rows = [_Row(*row) for row in database.rows(query, document)]
    runs, orphans, listed = list(_runs(rows)), list[int](), set[int]()
    for run in runs:
        own = [file.numbering.get(row.number) for row in run if not row.is_a_part]
        if None in own:
            orphans += [row.number for row in run if row.standing != "orphan"]
        else:
            listed.update(entry for entries in own for entry in entries or ())
    missing = [
        number
        for number, entry in enumerate(file.document.entries)
        if number not in listed and entry.source.strip() and entry.state is not State.LOCKED
    ]
    if not (orphans or missing):
        return False

    order: list[_Row] = []
    with database.transaction() as connection:
        if not database.rows("SELECT 1 FROM documents WHERE id = ?", document):
            raise Deleted("This profile has no such document")

        def add_entries_before(end: float) -> None:
            while missing and missing[0] < end:
                entry = file.document.entries[missing.pop(0)]
                added = connection.execute(
                    "INSERT INTO segments (document, number, source, given, standing) SELECT "
                    "document, max(number) + 1, ?, ?, 'added' FROM segments WHERE document = ? "
                    "RETURNING number",
                    (tidied(entry.source), entry.target.strip(), document),
                )
                order.append(_Row(added.fetchall()[0][0], 0, False, False, "added"))

        for run in runs:
            add_entries_before(min(file.numbering.get(run[0].number) or [-1]))
            order += run
        add_entries_before(len(file.document.entries))
        query = "UPDATE segments SET standing = 'orphan' WHERE document = ? AND number = ?"
        connection.executemany(query, ((document, number) for number in orphans))
        query = "SELECT max(revision) + 1 FROM segments WHERE document = ?"
        [(revision,)] = database.rows(query, document)
        connection.executemany(
            "UPDATE segments SET position = ?, revision = ? WHERE document = ? AND number = ?",
            ((position, revision, document, number) for number, position in _positions(order)),
        )
    return True


def _runs(rows: Iterable[_Row]) -> Iterator[list[_Row]]:
    """Segments that were split or joined stand or fall together."""
    run: list[_Row] = []
    for row in rows:
        if run and not (row.is_a_part or row.is_joined):
            yield run
            run = []
        run.append(row)
    yield run


def _positions(rows: Iterable[_Row]) -> Iterator[tuple[int, int]]:
    """A part keeps its distance from the start of its segment."""
    start, shift = -POSITION_STEP, 0
    for row in rows:
        if not row.is_a_part:
            start += POSITION_STEP
            shift = start - row.position
        yield row.number, row.position + shift
