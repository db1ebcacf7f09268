"""The glossary that a profile's translations are checked against."""

import functools
from collections.abc import Hashable

from nmt_keras_ol.adaptation.memory.post_edits import Memory
from nmt_keras_ol.adaptation.terms.finder import TermFinder
from nmt_keras_ol.server.documents import StoredDocument
from nmt_keras_ol.server.engine import Engine
from nmt_keras_ol.server.journal import LAST_ID


def glossary_of(document: StoredDocument) -> TermFinder:
    """From the journal, so that saving a draft never waits for the model's thread."""
    query = (
        "SELECT count(*), max(id), sum(id) FROM post_edits INDEXED BY term_changes "
        "WHERE profile = ? AND origin = 'term' AND undone = 0"
    )
    [state] = document.database.rows(query, document.profile)
    return _glossary(document.engine, document.profile, state)


@functools.lru_cache(maxsize=4)
def _glossary(engine: Engine, profile: str, _state: Hashable) -> TermFinder:
    memory = Memory()
    memory.glossary = engine.base_memory.glossary.copy()
    for record in engine.journal.term_changes(profile, before=LAST_ID):
        memory.glossary.add(record.source, record.target)
    return memory.finder(engine.languages)
