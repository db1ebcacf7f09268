"""A row of the journal, before it is written and after."""

from typing import Literal, NamedTuple

from nmt_keras_ol.memory.post_edits import PostEdit

Origin = Literal["page", "suggest", "weblate", "watch", "import"]


class Lesson(NamedTuple):
    """A post-edit that is yet to be written."""

    source: str
    target: str
    shown: str | None
    origin: Origin
    trains: bool = True  # Otherwise only the memory learns it.
    place: str | None = None  # A segment of a document, or a change in another tool.
    watched_digest: str | None = None  # Names it among the pairs of a watched file.
    import_id: int | None = None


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
    is_outranked: bool = False  # An import of a source that the translator had already translated

    @property
    def post_edit(self) -> PostEdit:
        return PostEdit(self.source, self.target, self.hypothesis)

    @property
    def is_own_work(self) -> bool:
        return self.origin != "import"

    @property
    def rank(self) -> tuple[bool, int]:
        """Of one source's translations, the highest is in force."""
        return self.is_own_work, self.id
