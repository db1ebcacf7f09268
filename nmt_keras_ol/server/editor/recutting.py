"""Making a stored document whole again when this release cuts its file otherwise than it was.

No translation moves to another source. A segment that the file no longer has stays on the page as
an orphan, and each entry that has no segment gets a new one.
"""

from nmt_keras_ol.formats.bilingual.base import State
from nmt_keras_ol.server.editor.segments import POSITION_STEP, SELECT_SEGMENTS, Segment, runs_of
from nmt_keras_ol.server.editor.stored_file import StoredFile, tidied
from nmt_keras_ol.server.store.database import Database
from nmt_keras_ol.server.store.records import Deleted


def recut(database: Database, document: str, file: StoredFile) -> bool:
    """Returns whether anything changed."""
    rows = database.rows(SELECT_SEGMENTS.format("1"), None, document)  # With no confirmations
    runs = runs_of(Segment.of_row(row, {}) for row in rows)
    orphans, listed = list[int](), set[int]()
    for run in runs:
        own = [file.numbering.get(row.number) for row in run if not row.is_a_part]
        if None in own:
            orphans += [row.number for row in run if not row.is_orphan]
        else:
            listed.update(entry for entries in own for entry in entries or ())
    missing = [
        number
        for number, entry in enumerate(file.document.entries)
        if number not in listed and entry.source.strip() and entry.state is not State.LOCKED
    ]
    if not (orphans or missing):
        return False

    order: list[dict[int, int]] = []  # Each segment with its parts: by number, how far in it starts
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
                order.append({added.fetchall()[0][0]: 0})

        for run in runs:
            add_entries_before(min(file.numbering.get(run[0].number) or [-1]))
            for row in run:
                if not row.is_a_part:
                    order.append({})
                    start = row.position
                order[-1][row.number] = row.position - start
        add_entries_before(len(file.document.entries))
        query = "UPDATE segments SET standing = 'orphan' WHERE document = ? AND number = ?"
        connection.executemany(query, ((document, number) for number in orphans))
        query = "SELECT max(revision) + 1 FROM segments WHERE document = ?"
        [(revision,)] = database.rows(query, document)
        connection.executemany(
            "UPDATE segments SET position = ?, revision = ? WHERE document = ? AND number = ?",
            (
                (place * POSITION_STEP + offset, revision, document, number)
                for place, offsets in enumerate(order)
                for number, offset in offsets.items()
            ),
        )
    return True
