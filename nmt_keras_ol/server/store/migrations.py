"""What opens an earlier release's store: steps between the journal's versions, and snapshots."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from nmt_keras_ol.server.store.records import Record

_FIRST_SCHEMA = """
CREATE TABLE languages (source TEXT NOT NULL, target TEXT NOT NULL);
CREATE TABLE post_edits (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    profile TEXT NOT NULL,
    time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    source TEXT NOT NULL,
    target TEXT NOT NULL,
    shown TEXT,
    origin TEXT NOT NULL,
    trains INTEGER NOT NULL,
    place TEXT,
    source_key TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX by_profile ON post_edits (profile, undone, id);
CREATE INDEX to_train ON post_edits (profile, undone, id) WHERE trains;
CREATE INDEX by_source ON post_edits (profile, source_key);
CREATE INDEX by_place ON post_edits (profile, place) WHERE place IS NOT NULL;
CREATE TABLE watched (profile TEXT, pair TEXT, PRIMARY KEY (profile, pair)) WITHOUT ROWID;
CREATE TABLE documents (
    id TEXT PRIMARY KEY, profile TEXT NOT NULL, name TEXT NOT NULL, content BLOB NOT NULL
);
CREATE TABLE segments (
    document TEXT, number INTEGER, source TEXT NOT NULL, given TEXT NOT NULL, frozen TEXT,
    PRIMARY KEY (document, number)
);
"""
# Version 1 learned each post-edit against what was shown, which an undo cannot make anew.
_ADD_HYPOTHESES = """
ALTER TABLE post_edits ADD COLUMN hypothesis TEXT;
UPDATE post_edits SET hypothesis = shown WHERE trains;
"""
# Until now an import left no mark. Imported rows with no break and no pause between them are one.
_ADD_PROFILES_AND_IMPORTS = """
CREATE TABLE profiles (name TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO profiles SELECT DISTINCT profile FROM post_edits;
CREATE INDEX own_work ON post_edits (profile, source_key) WHERE origin != 'import';
CREATE TABLE imports (
    id INTEGER PRIMARY KEY AUTOINCREMENT, profile TEXT NOT NULL, name TEXT NOT NULL
);
INSERT INTO imports SELECT id, profile, '' FROM (
    SELECT *, lag(origin) OVER earlier AS last_origin, lag(time) OVER earlier AS last_time
    FROM post_edits WINDOW earlier AS (PARTITION BY profile ORDER BY id)
) WHERE origin = 'import' AND (
    last_origin IS NOT 'import' OR strftime('%s', time) - strftime('%s', last_time) > 5
);
ALTER TABLE post_edits ADD COLUMN import_id INTEGER;
UPDATE post_edits SET import_id = (
    SELECT max(id) FROM imports WHERE profile = post_edits.profile AND id <= post_edits.id
) WHERE origin = 'import';
CREATE INDEX by_import ON post_edits (import_id, undone, time) WHERE import_id IS NOT NULL;
"""
# Older post-edits have none, and so teach no term until they are learned anew.
_ADD_CORRECTIONS = "ALTER TABLE post_edits ADD COLUMN corrections TEXT;"
# A post-edit that is made, undone or redone changes its segment's state, and so its revision.
_NEXT_REVISION = """
    UPDATE segments SET revision = 1 + (
        SELECT max(revision) FROM segments AS others WHERE others.document = segments.document
    ) WHERE document = substr(new.place, 1, instr(new.place, ':') - 1)
    AND number = CAST(substr(new.place, instr(new.place, ':') + 1) AS INTEGER);
"""
# Until now drafts were kept in the browser. `segments.Segment` explains the columns.
_ADD_DRAFTS = f"""
ALTER TABLE documents ADD COLUMN cuts TEXT;
ALTER TABLE segments ADD COLUMN position INTEGER;
ALTER TABLE segments ADD COLUMN uncut_source TEXT;
ALTER TABLE segments ADD COLUMN gap TEXT;
ALTER TABLE segments ADD COLUMN is_joined INTEGER NOT NULL DEFAULT 0;
ALTER TABLE segments ADD COLUMN typed TEXT;
ALTER TABLE segments ADD COLUMN suggestion TEXT;
ALTER TABLE segments ADD COLUMN accepted TEXT;
ALTER TABLE segments ADD COLUMN displaced TEXT;
ALTER TABLE segments ADD COLUMN writer TEXT;
ALTER TABLE segments ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
UPDATE segments SET typed = (
    SELECT target FROM post_edits INDEXED BY by_place
    WHERE profile = (SELECT profile FROM documents WHERE documents.id = document)
    AND place = document || ':' || number AND undone = 0 ORDER BY id DESC LIMIT 1
);
CREATE INDEX by_revision ON segments (document, revision);
CREATE INDEX term_changes ON post_edits (profile, undone, origin) WHERE origin = 'term';
CREATE TABLE writers (
    document TEXT, writer TEXT, serial INTEGER NOT NULL, notices TEXT NOT NULL,
    PRIMARY KEY (document, writer)
) WITHOUT ROWID;
CREATE TRIGGER segment_confirmed AFTER INSERT ON post_edits WHEN new.origin = 'page'
BEGIN {_NEXT_REVISION} END;
CREATE TRIGGER segment_undone AFTER UPDATE OF undone ON post_edits WHEN new.origin = 'page'
BEGIN {_NEXT_REVISION} END;
"""
# Accepted problems take the names that the check has for their kinds.
_RENAME_KINDS = """
UPDATE segments SET accepted = replace(replace(replace(accepted,
    '["tags",', '["mark",'), '["numbers",', '["number",'), '["terms",', '["term",'
) WHERE accepted IS NOT NULL;
"""
# `Database.fact` names the facts. The hypotheses that an undo takes away are kept for its redo.
_ADD_WHOLE_CHANGES = """
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
ALTER TABLE imports ADD COLUMN unfinished INTEGER NOT NULL DEFAULT 0;
CREATE TABLE earlier_hypotheses (
    profile TEXT NOT NULL, post_edit INTEGER NOT NULL, past TEXT NOT NULL,
    hypothesis TEXT NOT NULL, corrections TEXT, UNIQUE (post_edit, past)
);
ALTER TABLE segments ADD COLUMN standing TEXT;
"""
# `TrainedImports` explains it.
_ADD_TRAINED_IMPORTS = """
CREATE TABLE trained_imports (
    serial INTEGER PRIMARY KEY, profile TEXT NOT NULL, pair INTEGER NOT NULL UNIQUE,
    after INTEGER NOT NULL
);
CREATE INDEX trained_by_profile ON trained_imports (profile, after);
"""
# `Knowledge` explains the table. A stored suggestion holds until its profile next changes.
_ADD_KNOWLEDGE_AND_VERSIONS = """
CREATE TABLE knowledge (
    profile TEXT PRIMARY KEY, version INTEGER NOT NULL DEFAULT 0, basis TEXT,
    is_catching_up INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
INSERT INTO knowledge (profile) SELECT DISTINCT profile FROM documents;
ALTER TABLE segments ADD COLUMN knowledge INTEGER;
UPDATE segments SET knowledge = 0 WHERE suggestion IS NOT NULL;
ALTER TABLE segments ADD COLUMN provenance TEXT;
ALTER TABLE segments ADD COLUMN earlier TEXT;
CREATE INDEX segments_by_source ON segments (document, source);
ALTER TABLE documents ADD COLUMN added TEXT;
UPDATE documents SET added = (
    SELECT min(time) FROM post_edits INDEXED BY by_place WHERE profile = documents.profile
    AND place > documents.id || ':' AND place < documents.id || ';'
);
ALTER TABLE documents ADD COLUMN revises TEXT;
ALTER TABLE documents ADD COLUMN progress TEXT;
"""
MIGRATIONS = [  # Each leads from the version of its index.
    _FIRST_SCHEMA,
    _ADD_HYPOTHESES,
    _ADD_PROFILES_AND_IMPORTS,
    _ADD_CORRECTIONS,
    _ADD_DRAFTS,
    _RENAME_KINDS,
    _ADD_WHOLE_CHANGES,
    _ADD_TRAINED_IMPORTS,
    _ADD_KNOWLEDGE_AND_VERSIONS,
]
JOURNAL_FORMAT = len(MIGRATIONS)


def add_snapshot_digests(
    folder: Path, records: Sequence[Record], lineage: Sequence[tuple[int, int, str]]
) -> None:
    """Release 0.2.0 named snapshots with none. It learned each post-edit against what was shown."""
    for path in list(folder.glob("*.zip")):
        if name := re.fullmatch(r"(\d+)-\d+", path.stem):
            updates, last_id, digest = lineage[min(int(name[1]), len(records))]
            as_shown = all(each.hypothesis == each.shown for each in records[:updates])
            with suppress(OSError):
                if as_shown and path.stem == f"{updates}-{last_id}":
                    path.rename(path.with_stem(f"{path.stem}-{digest}"))
                path.unlink()
