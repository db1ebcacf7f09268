"""A row of the journal, before it is written and after."""

import json
from collections.abc import Sequence
from typing import Literal, NamedTuple

from nmt_keras_ol.adaptation.memory.post_edits import PostEdit, as_corrections
from nmt_keras_ol.adaptation.terms.corrections import Correction

Origin = Literal["page", "suggest", "weblate", "watch", "import", "term"]
# Conditions on a row, in SQL. An import is stored in parts, and then takes effect all at once.
IS_WHOLE = "coalesce(import_id, 0) NOT IN (SELECT id FROM imports WHERE unfinished)"
IN_EFFECT = f"undone = 0 AND {IS_WHOLE}"


class Deleted(LookupError):
    """The profile, the document or the segment that a change is for is not in the store."""


class NewRecord(NamedTuple):
    """A post-edit that is yet to be written.

    With the origin "term" it is a change to the glossary, where an empty target removes the term.
    """

    source: str
    target: str
    shown: str | None
    origin: Origin
    trains: bool = True  # Otherwise it goes into the memory. `TrainedImports` may have it later.
    place: str | None = None  # A segment of a document, or a change in another tool.
    watched_digest: str | None = None  # Names it among the pairs of a watched file.
    import_id: int | None = None
    document: str | None = None  # It is refused if this has been deleted meanwhile.


class Record(NamedTuple):
    id: int
    source: str
    target: str
    shown: str | None  # What the translator saw. It never changes.
    origin: Origin
    trains: bool
    place: str | None
    time: str
    hypothesis: str | None  # What it is learned against. None while that is yet to be made.
    corrections: str | None = None  # As JSON. They are made and dropped with the hypothesis.
    is_outranked: bool = False  # An import of a source that the translator had already translated

    @property
    def post_edit(self) -> PostEdit:
        corrections = as_corrections(json.loads(self.corrections)) if self.corrections else ()
        return PostEdit(self.source, self.target, self.hypothesis, corrections)

    def with_hypothesis(self, hypothesis: str, corrections: Sequence[Correction]) -> "Record":
        return self._replace(hypothesis=hypothesis, corrections=json.dumps(corrections))

    @property
    def is_own_work(self) -> bool:
        return self.origin != "import"
