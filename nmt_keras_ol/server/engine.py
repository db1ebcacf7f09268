"""What the routes ask of the model. One thread does it all, in turns."""

import sqlite3
import unicodedata
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from nmt_keras_ol.adaptation.pauses import pausing_with
from nmt_keras_ol.adaptation.terms.finder import TermFinder
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.markup.placement import Links
from nmt_keras_ol.server.drafts import Drafts
from nmt_keras_ol.server.journal import Journal
from nmt_keras_ol.server.profile import Profile
from nmt_keras_ol.server.profiles import SNAPSHOT_UPDATES, Profiles
from nmt_keras_ol.server.records import Lesson, Record
from nmt_keras_ol.server.shared_model import SharedModel
from nmt_keras_ol.server.turns import Turns
from nmt_keras_ol.settings.server import DEFAULT_PROFILE

_Result = TypeVar("_Result")
_SHORT_CHARACTERS = 400  # A longer request pauses for shorter ones.
_TURN_TEXTS, _TURN_CHARACTERS = 16, 2000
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
        self.has_weights = model.learner.weights is not None
        self.base_memory = model.base_memory  # It never changes, so any thread may read it.
        self._model = model
        self._profiles = profiles
        self._warn = warn
        self._drafts = Drafts(journal, self.languages)
        self._being_edited: dict[str, str] = {}  # A source of each profile
        self._chores: deque[Callable[[], object]] = deque()  # For when nobody waits
        self._later_warm_ups: list[Callable[[], object]] = []
        self._turns = Turns(self._background_step)
        self._in_turn = self._turns.run

    def warm_up(self, at_once: bool = True) -> None:
        """Compile all graphs now, or else in the pauses after the first translation."""
        self._later_warm_ups = [] if at_once else self._model.warm_ups()
        for step in self._model.warm_ups() if at_once else ():
            self._in_turn(step)
        self._in_turn(lambda: self._profiles.use(DEFAULT_PROFILE))

    def translate(self, profile: str, texts: Sequence[str]) -> list[str]:
        return [text for part in _parts(texts) for text in self._translate_part(profile, part)]

    def suggest(self, profile: str, source: str) -> str:
        """At once, if it was translated ahead and no post-edit since then bears on it."""
        if (draft := self._drafts.good_for(profile, source)) is None:
            return self.translate(profile, [source])[0]
        # Its post-edit will be learned against the translation that has missed nothing.
        self._turns.start(lambda: self._being_edited.update({profile: source}))
        return draft

    def n_best(self, profile: str, text: str, n: int) -> list[str]:
        return self._with(profile, lambda own: own.n_best(text, n), _is_long([text]))

    def links(self, profile: str, source: str, target: str) -> Links | None:
        return self._with(profile, lambda own: own.links(source, target))

    def translate_frozen(self, text: str) -> str:
        return self._in_turn(lambda: self._model.translate_frozen(text))

    def complete(self, profile: str, source: str, prefix: str) -> str:
        return self._with(profile, lambda own: own.complete(source, prefix), _is_long([source]))

    def with_terms(self, profile: str, look: Callable[[TermFinder], _Result]) -> _Result:
        return self._with(profile, lambda own: look(own.term_finder()))

    def teach(self, profile: str, lessons: Sequence[Lesson], once: bool = False) -> list[int]:
        """They are on disk when this returns their ids. `once` skips a place taught before.

        If nothing would learn one of them, none is stored. A segment that is confirmed on the page
        is stored all the same, for its document's download: `warning` says so.
        """
        lessons = list(map(self._checked, lessons))

        def is_new(lesson: Lesson) -> bool:
            return not (once and self.journal.has_place(profile, lesson.place or ""))

        def store() -> list[int]:
            records = self.journal.append(profile, list(filter(is_new, lessons)))
            self._follow(profile)
            return [record.id for record in records]

        lessons = [self._with_shown(profile, lesson) for lesson in lessons if is_new(lesson)]
        if not any(lesson.trains for lesson in lessons):
            return self._in_turn(store) if lessons else []
        is_on_the_page = all(lesson.origin == "page" for lesson in lessons)
        if is_on_the_page and self._profiles.is_at_hand(profile) and self.behind(profile) < 2:
            records = self.journal.append(profile, lessons)  # Without a wait for the model
            self._turns.start(lambda: self._follow(profile))
            return [record.id for record in records]
        return self._with(profile, lambda _: store())  # So that teaching cannot outrun learning.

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
            self._drafts.forget(profile)
            self._profiles.delete(profile)  # First, as the journal can make all of this again.
            self.journal.profile_names.delete(profile)

        self._in_turn(work)

    def behind(self, profile: str) -> int:
        return self._profiles.behind(profile)

    def close(self) -> None:
        self._turns.close(self._profiles.close)

    def _revise(self, profile: str, changed: Sequence[Record]) -> int:
        if changed:
            self._drafts.forget(profile)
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
            return lesson._replace(shown=self.translate(profile, [lesson.source])[0])
        return lesson

    def _follow(self, profile: str) -> None:
        with self._after_the_journal(profile):
            self._profiles.follow(profile)

    def _translate_part(self, name: str, texts: list[str]) -> list[str]:
        if len(texts) == 1 and not _is_long(texts):
            found = [self._with(name, lambda own: self._suggested(own, texts[0]))]
        else:
            found = self._with(name, lambda own: own.translate(texts), _is_long(texts))
        if self._later_warm_ups:
            self._turns.start(self._plan_warm_ups)
        return found

    def _plan_warm_ups(self) -> None:
        self._chores += self._later_warm_ups
        self._later_warm_ups = []

    def _suggested(self, profile: Profile, source: str) -> str:
        text = profile.suggest(source)
        if not profile.behind:
            self._drafts.keep(profile.name, source, text, profile.next_id)
        return text

    def _foresee(self, name: str, source: str) -> None:
        if self._profiles.is_at_hand(name):
            profile = self._profiles.use(name)
            if not (profile.behind or profile.memory.exact(source)):
                profile.suggest(source)

    def _with(
        self, name: str, work: Callable[[Profile], _Result], is_long: bool = False
    ) -> _Result:
        """Loading the profile and catching up take many short turns, so that others get theirs."""
        learned = 0

        def give_way() -> None:
            if self._turns.give_way():
                self._model.pipeline.label_weights(self._profiles.use(name).point)

        def turn() -> list[_Result]:
            nonlocal learned
            if self._profiles.load_further(name):
                return []
            if 1 < self._profiles.use(name).behind <= AWAITED_UPDATES - learned:
                learned += 1
                self._learn(name, 1)
                return []
            profile = self._caught_up(name)
            with pausing_with(give_way if is_long else None):
                return [work(profile)]

        while not (done := self._in_turn(turn, is_long)):
            pass
        return done[0]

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

    def _background_step(self) -> bool:
        try:
            if behind := self._profiles.names_behind():
                self._learn(behind[-1], 1)
            elif self._being_edited:
                self._foresee(*self._being_edited.popitem())
            elif self._chores:
                self._chores.popleft()()
            else:
                return False
        except Exception as error:  # No request is waiting to be told.
            self._warn(str(error))
        return True


def _is_long(texts: Sequence[str]) -> bool:
    return sum(map(len, texts)) > _SHORT_CHARACTERS


def _parts(texts: Sequence[str]) -> Iterator[list[str]]:
    """Long requests take turns by these."""
    part: list[str] = []
    for text in texts:
        part.append(text)
        if len(part) == _TURN_TEXTS or sum(map(len, part)) >= _TURN_CHARACTERS:
            yield part
            part = []
    if part:
        yield part


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split())[:200] or type(error).__name__
