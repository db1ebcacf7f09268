"""What the routes ask of the model. One thread does it all, in the order of asking."""

import sqlite3
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from nmt_keras_ol.chunking import chunks
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.server.journal import Journal
from nmt_keras_ol.server.profile import Profile
from nmt_keras_ol.server.profiles import SNAPSHOT_UPDATES, Profiles
from nmt_keras_ol.server.records import Lesson, Record
from nmt_keras_ol.server.shared_model import SharedModel
from nmt_keras_ol.server.turns import Turns
from nmt_keras_ol.settings.server import DEFAULT_PROFILE
from nmt_keras_ol.terms.term import Occurrence, Term
from nmt_keras_ol.text.copying.placement import Links

_TURN_TEXTS = 16  # A long request gives way to others after this many.
AWAITED_UPDATES = 2 * SNAPSHOT_UPDATES  # A longer backlog is left to the background.


class LearningFailed(RuntimeError):
    """A profile could not be brought up to date with its journal. The message is one line."""


class Engine:
    def __init__(
        self, model: SharedModel, profiles: Profiles, journal: Journal, warn: Callable[[str], None]
    ) -> None:
        codec = model.pipeline.codec
        self.journal = journal
        self.languages = codec.source_language, codec.target_language
        self.has_memory = model.learner.fills_memory
        self.base_memory = model.base_memory  # It never changes, so any thread may read it.
        self._model = model
        self._profiles = profiles
        self._warn = warn
        self._turns = Turns(lambda: bool(profiles.names_behind()), self._background_step)
        self._in_turn = self._turns.run

    def warm_up(self) -> None:
        self._in_turn(self._model.warm_up)
        self._in_turn(lambda: self._profiles.use(DEFAULT_PROFILE))

    def translate(self, profile: str, texts: Sequence[str]) -> list[str]:
        def work(chunk: list[str]) -> list[str]:
            return self._in_turn(lambda: self._caught_up(profile).translate(chunk))

        return [text for chunk in chunks(texts, _TURN_TEXTS) for text in work(chunk)]

    def n_best(self, profile: str, text: str, n: int) -> list[str]:
        return self._in_turn(lambda: self._caught_up(profile).n_best(text, n))

    def links(self, profile: str, source: str, target: str) -> Links | None:
        return self._in_turn(lambda: self._caught_up(profile).links(source, target))

    def translate_frozen(self, text: str) -> str:
        return self._in_turn(lambda: self._model.translate_frozen(text))

    def complete(self, profile: str, source: str, prefix: str) -> str:
        return self._in_turn(lambda: self._caught_up(profile).complete(source, prefix))

    def terms(self, profile: str) -> list[Term]:
        """The learned ones, newest first, and then the glossary's, oldest first."""
        return self._in_turn(lambda: self._caught_up(profile).term_finder().terms())

    def terms_in(self, profile: str, source: str) -> list[Occurrence]:
        return self._in_turn(lambda: self._caught_up(profile).term_finder().occurrences(source))

    def teach(self, profile: str, lessons: Sequence[Lesson], once: bool = False) -> list[int]:
        """They are on disk when this returns their ids. `once` skips a place taught before.

        If nothing would learn one of them, none is stored. A segment that is confirmed on the page
        is stored all the same, for its document's download: `warning` says so.
        """
        lessons = list(map(self._checked, lessons))

        def work() -> list[int]:
            new = [
                self._with_shown(profile, lesson)
                for lesson in lessons
                if not (once and self.journal.has_place(profile, lesson.place or ""))
            ]
            if any(lesson.trains for lesson in new):
                self._caught_up(profile)  # So that teaching cannot outrun learning.
            records = self.journal.append(profile, new)
            with self._after_the_journal(profile):
                self._profiles.take_in(profile, records)
            return [record.id for record in records]

        return self._in_turn(work) if lessons else []

    def warning(self, source: str, target: str) -> str | None:
        """What to tell whoever taught this post-edit, if it is not learned in full."""
        if reason := self._why_unlearned(source, target):
            return f"This translation is kept for the download, but not learned. {reason}"
        if self._is_too_long(source, target):
            return "Only the memory learns this post-edit: it is too long for the model's weights"
        return None

    def undo(self, profile: str, first: int, last: int) -> int:
        """Returns how many post-edits were undone."""
        return self._in_turn(lambda: self._revise(profile, self.journal.undo(profile, first, last)))

    def redo(self, profile: str, first: int, last: int) -> int:
        """Returns how many post-edits are back, each in its old place in the order."""
        return self._in_turn(lambda: self._revise(profile, self.journal.redo(profile, first, last)))

    def delete_profile(self, profile: str) -> None:
        def work() -> None:
            self._profiles.delete(profile)  # First, as the journal can make all of this again.
            self.journal.profile_names.delete(profile)

        self._in_turn(work)

    def behind(self, profile: str) -> int:
        return self._profiles.behind(profile)

    def close(self) -> None:
        self._turns.close(self._profiles.close)

    def _revise(self, profile: str, changed: Sequence[Record]) -> int:
        if changed:
            with self._after_the_journal(profile):
                self._profiles.rebuild(profile, changed)
        return len(changed)

    def _checked(self, lesson: Lesson) -> Lesson:
        if lesson.origin == "term":  # A glossary needs neither the memory nor the weights.
            return lesson
        source, target = (
            unicodedata.normalize("NFC", text).strip() for text in (lesson.source, lesson.target)
        )
        if not (source and target):
            raise InputError("A post-edit needs text in both its source and its target")
        if not (lesson.trains or self.has_memory):
            raise InputError("An import goes into the memory, but this server has MEMORY=False")
        if lesson.origin != "page" and (reason := self._why_unlearned(source, target)):
            raise InputError(reason)
        return lesson._replace(source=source, target=target)

    def _why_unlearned(self, source: str, target: str) -> str | None:
        if self.has_memory:
            return None
        if self._model.learner.weights is None:
            return "This server learns nothing, as it has ONLINE_OPTIMIZER=none and MEMORY=False"
        if self._is_too_long(source, target):
            return "It is too long for the model's weights, and this server has MEMORY=False"
        return None

    def _is_too_long(self, source: str, target: str) -> bool:
        weights = self._model.learner.weights
        return weights is not None and not weights.fits(source, target)

    def _with_shown(self, profile: str, lesson: Lesson) -> Lesson:
        if lesson.trains and lesson.shown is None:
            return lesson._replace(shown=self._caught_up(profile).translate([lesson.source])[0])
        return lesson

    def _caught_up(self, name: str) -> Profile:
        profile = self._profiles.use(name)
        # Two for each request, so that a backlog shrinks even while clients go on teaching.
        self._learn(name, profile.behind if profile.behind <= AWAITED_UPDATES else 2)
        return profile

    def _learn(self, name: str, updates: int) -> None:
        try:
            self._profiles.learn(name, updates)
        except sqlite3.Error:
            raise
        except Exception as error:
            raise LearningFailed(
                f"The profile {name} could not learn a post-edit ({_one_line(error)}). None is "
                "lost: try again, or undo the newest"
            ) from error

    @contextmanager
    def _after_the_journal(self, profile: str) -> Iterator[None]:
        """The journal has the change, so it has been made, whatever fails now."""
        try:
            yield
        except Exception as error:
            self._warn(f"the profile {profile} will be read again: {_one_line(error)}")

    def _background_step(self) -> None:
        try:
            if behind := self._profiles.names_behind():
                self._learn(behind[-1], 1)
        except Exception as error:  # No request is waiting to be told.
            self._warn(str(error))


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split())[:200] or type(error).__name__
