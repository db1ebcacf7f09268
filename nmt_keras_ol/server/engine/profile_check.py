"""The check with a profile's glossary, and its findings as the routes give them."""

import functools
from collections.abc import Hashable, Sequence
from typing import Any

from nmt_keras_ol.adaptation.checks.check import findings
from nmt_keras_ol.adaptation.checks.finding import Finding
from nmt_keras_ol.adaptation.memory.post_edits import Memory
from nmt_keras_ol.adaptation.terms.finder import TermFinder
from nmt_keras_ol.server.engine.engine import Engine
from nmt_keras_ol.server.store.journal import LAST_ID


class ProfileCheck:
    """The check, with the glossary that a profile has now.

    It reads the terms from the journal, so that it never waits for the model's thread.
    """

    def __init__(self, engine: Engine, profile: str) -> None:
        self._glossary = _glossary(engine, profile, engine.journal.terms_version(profile))

    def findings(self, source: str, translation: str, plural: str = "") -> list[Finding]:
        return findings(source, translation, self._glossary.languages, self._glossary, plural)

    def warnings(self, source: str, translation: str) -> dict[str, Any]:
        """What an answer with this one translation gains: usually nothing."""
        found = self.findings(source, translation)
        return {"warnings": as_warnings(found)} if found else {}


def as_warnings(found: Sequence[Finding]) -> list[dict[str, Any]]:
    return [finding._asdict() for finding in found]


@functools.lru_cache(maxsize=16)
def _glossary(engine: Engine, profile: str, _version: Hashable) -> TermFinder:
    memory = Memory()
    memory.glossary = engine.base_memory.glossary.copy()
    for record in engine.journal.term_changes(profile, before=LAST_ID):
        memory.glossary.add(record.source, record.target)
    return memory.finder(engine.languages)
