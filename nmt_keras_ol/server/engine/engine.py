"""What the routes ask of the model. One thread does it all, in short jobs."""

import bisect
import functools
import logging
import sqlite3
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from nmt_keras_ol.adaptation.candidates import Options
from nmt_keras_ol.adaptation.memory.post_edits import Memory
from nmt_keras_ol.adaptation.terms.finder import TermFinder
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.markup.placement import Links
from nmt_keras_ol.server.engine.import_training import ImportTraining, Progress
from nmt_keras_ol.server.engine.profile import Profile
from nmt_keras_ol.server.engine.profiles import SNAPSHOT_UPDATES, Profiles
from nmt_keras_ol.server.engine.scheduler import Scheduler
from nmt_keras_ol.server.engine.shared_model import SharedModel
from nmt_keras_ol.server.engine.warm_up import WarmUp
from nmt_keras_ol.server.store.journal import Journal
from nmt_keras_ol.server.store.records import NewRecord, Record
from nmt_keras_ol.server.store.whole_store import erase_profile
from nmt_keras_ol.settings.server import DEFAULT_PROFILE

_log = logging.getLogger(__name__)
_Result = TypeVar("_Result")
_SHORT_CHARACTERS = 400  # A longer request is cut into jobs.
_PART_TEXTS, _PART_CHARACTERS = 16, 2000
AWAITED_UPDATES = 2 * SNAPSHOT_UPDATES  # A longer backlog is left to the background.


class LearningFailed(RuntimeError):
    """A profile could not be brought up to date with its journal. The message is one line."""


class Engine:
    """Translates and learns for all profiles of one pair. Any thread may call it."""

    def __init__(self, model: SharedModel, profiles: Profiles, journal: Journal) -> None:
        codec = model.pipeline.codec
        self.journal = journal
        self.languages = codec.source_language, codec.target_language
        self.has_memory = model.learner.fills_memory
        self.has_weights = model.learner.weights is not None
        self.base_memory = model.base_memory  # It never changes, so any thread may read it.
        self._model = model
        self._profiles = profiles
        self._training = ImportTraining(profiles, journal)
        self._scheduler = Scheduler(self._background_step, self._training_step)
        self._warm_up = WarmUp(model, self._scheduler)

    def warm_up(self) -> None:
        """Load the default profile now, and build all graphs while the server already answers."""
        self._scheduler.run(lambda: self._profiles.use(DEFAULT_PROFILE))
        self._warm_up.start()

    def translate(self, profile: str, texts: Sequence[str]) -> list[str]:
        return [text for part in _parts(texts) for text in self._translate_part(profile, part)]

    def n_best(self, profile: str, text: str, n: int) -> list[str]:
        """At most as many as the beam holds."""
        n = min(n, self._model.pipeline.settings.beam_size)
        searched = self._searched(profile, [text], n)
        [found] = self._with(
            profile, lambda own: own.pipeline.n_best([text], n, own.whole_memory, searched)
        )
        return [each.text for each in found]

    def links(self, profile: str, source: str, target: str) -> Links | None:
        """The attention between their words, unless the source is too long for the model."""
        if not self._model.pipeline.fits(source):
            return None
        [found] = self._with(profile, lambda own: own.pipeline.align([source], [target]))
        return Links(found.source_words, found.target_words, found.attention)

    def translate_frozen(self, text: str) -> str:
        return self._scheduler.run(lambda: self._model.translate_frozen(text))

    def complete(self, profile: str, source: str, prefix: str) -> str:
        searched = self._searched(profile, [source])
        return self._with(profile, lambda own: own.complete(source, prefix, searched))

    def with_terms(self, profile: str, look: Callable[[TermFinder], _Result]) -> _Result:
        return self._with(profile, lambda own: look(own.pipeline.terms_of(own.whole_memory)))

    def with_memory(self, profile: str, look: Callable[[Memory], _Result]) -> _Result:
        return self._with(profile, lambda own: look(own.whole_memory))

    def teach(self, profile: str, records: Sequence[NewRecord], once: bool = False) -> list[int]:
        """They are on disk when this returns their ids. `once` skips a place taught before.

        If nothing would learn one of them, none is stored. A segment that is confirmed on the page
        is stored all the same, for its document's download: `warning` says so.
        """
        records = list(map(self._checked, records))

        def is_new(record: NewRecord) -> bool:
            return not (once and self.journal.has_place(profile, record.place or ""))

        def store() -> list[int]:
            ids = self.journal.append(profile, list(filter(is_new, records)))
            self._follow(profile)
            return ids

        records = [self._with_shown(profile, record) for record in records if is_new(record)]
        if not any(record.trains for record in records):
            return self._scheduler.run(store) if records else []
        is_on_the_page = all(record.origin == "page" for record in records)
        if is_on_the_page and self._profiles.is_at_hand(profile) and self.behind(profile) < 2:
            ids = self.journal.append(profile, records)  # Without a wait for the model
            self._scheduler.start(lambda: self._follow(profile))
            return ids
        return self._with(profile, lambda _: store())  # So that teaching cannot outrun learning.

    def import_file(self, profile: str, name: str, records: Sequence[NewRecord]) -> list[int]:
        """All of them take effect, or none. Returns their ids."""
        records = list(map(self._checked, records))
        with self.journal.importing(profile, name, records) as (import_id, ids):

            def finish() -> None:
                self.journal.finish_import(profile, import_id, ids[0])
                if self._profiles.next_id(profile) > ids[0]:  # It has passed them by.
                    self._profiles.put_away(profile)
                with self._after_the_journal(profile):
                    self._training.plan_anew(profile)

            self._scheduler.run(finish)
        return ids

    def loading(self, profile: str, ids: Sequence[int]) -> Iterator[int]:
        """If the profile is in use, reads these rows into its memory, and yields how many are."""
        step = functools.partial(self._profiles.load_further, profile)
        while self._profiles.is_at_hand(profile) and self._scheduler.run(step):
            if (done := bisect.bisect_left(ids, self._profiles.next_id(profile))) < len(ids):
                yield done
        yield len(ids)

    def warning(self, source: str, target: str) -> str | None:
        """What to tell whoever taught this post-edit, if it is not learned in full."""
        if reason := self._why_unlearned(source, target):
            return f"This translation is kept for the download, but not learned. {reason}"
        if self._is_too_long(source, target):
            return "Only the memory learns this post-edit: it is too long for the model's weights"
        return None

    def undo(self, profile: str, first: int, last: int) -> int:
        """Returns how many post-edits were undone."""
        return self._scheduler.run(
            lambda: self._revise(profile, self.journal.undo(profile, first, last))
        )

    def redo(self, profile: str, first: int, last: int) -> int:
        """Returns how many post-edits are back, each in its old place in the order."""
        return self._scheduler.run(
            lambda: self._revise(profile, self.journal.redo(profile, first, last))
        )

    def delete_profile(self, profile: str) -> None:
        def work() -> None:
            self._training.forget(profile)
            self._profiles.forget(profile)
            erase_profile(self.journal.database, profile)

        self._scheduler.run(work)

    def behind(self, profile: str) -> int:
        return self._profiles.behind(profile)

    def training(self, profile: str) -> Progress | None:
        """How far the adapter is with the profile's imports, while it learns them."""
        return self._training.progress(profile)

    def open_document(self, profile: str, sources: Sequence[str]) -> None:
        """Imported pairs that are like these are learned first."""
        self._scheduler.start(lambda: self._training.open(profile, sources))

    def checkpoint(self, profile: str) -> bytes:
        """An ordinary checkpoint with the profile's weights, memory and terms."""

        def written(own: Profile) -> bytes:
            if own.behind:
                raise InputError(
                    f"{profile} has {own.behind} updates to make: export it after them"
                )
            return self._profiles.checkpoint(profile)

        return self._with(profile, written)

    def close(self) -> None:
        with self._warm_up.stopping():
            self._scheduler.close(self._profiles.close)

    def _revise(self, profile: str, changed: Sequence[Record]) -> int:
        if changed:
            with self._after_the_journal(profile):
                self._training.plan_anew(profile)
                self._profiles.rebuild(profile, changed)
        return len(changed)

    def _checked(self, record: NewRecord) -> NewRecord:
        if record.origin == "term":  # A glossary needs neither the memory nor the weights.
            return record
        source, target = (
            unicodedata.normalize("NFC", text).strip() for text in (record.source, record.target)
        )
        if not (source and target):
            raise InputError("A post-edit needs text in both its source and its target")
        if not (record.trains or self.has_memory):
            raise InputError("An import goes into the memory, but this server has MEMORY=False")
        if record.origin != "page" and (reason := self._why_unlearned(source, target)):
            raise InputError(reason)
        return record._replace(source=source, target=target)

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

    def _with_shown(self, profile: str, record: NewRecord) -> NewRecord:
        if record.trains and record.shown is None:
            return record._replace(shown=self.translate(profile, [record.source])[0])
        return record

    def _follow(self, profile: str) -> None:
        with self._after_the_journal(profile):
            self._profiles.follow(profile)

    def _translate_part(self, name: str, texts: list[str]) -> list[str]:
        searched = self._searched(name, texts)
        if len(texts) == 1:
            found = [self._with(name, lambda own: own.suggest(texts[0], searched))]
        else:
            found = self._with(name, lambda own: own.translate(texts, searched))
        self._warm_up.begin()
        return found

    def _searched(self, name: str, texts: Sequence[str], n: int = 1) -> Options:
        """A long request's sentences, a few in each job. Another job then puts them together."""
        searched: Options = {}
        if _is_long(texts):
            groups = self._model.pipeline.sentence_groups
            for group in self._with(name, lambda own: groups(texts, n, own.whole_memory)):
                search = functools.partial(Profile.search, sentences=group, n=n)
                searched |= self._with(name, search)
        return searched

    def _with(self, name: str, work: Callable[[Profile], _Result]) -> _Result:
        """Loading the profile and catching up take many short jobs, so that others get theirs."""
        learned = 0

        def job() -> list[_Result]:
            nonlocal learned
            if self._profiles.load_further(name):
                return []
            if 1 < self._profiles.use(name).behind <= AWAITED_UPDATES - learned:
                learned += 1
                self._learn(name, 1)
                return []
            return [work(self._caught_up(name))]

        while not (done := self._scheduler.run(job)):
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
                f"The profile {name} could not learn a post-edit ({one_line(error)}). None is "
                "lost: try again, or undo the newest"
            ) from error

    @contextmanager
    def _after_the_journal(self, profile: str) -> Iterator[None]:
        """The journal has the change, so it has been made, whatever fails now."""
        try:
            yield
        except Exception as error:
            _log.warning(f"the profile {profile} will be read again: {one_line(error)}")

    def _background_step(self) -> bool:
        if not (behind := self._profiles.names_behind()):
            return False
        try:
            if not self._profiles.load_further(behind[-1]):
                self._learn(behind[-1], 1)
        except Exception as error:  # No request is waiting to be told.
            _log.warning(str(error))
        return True

    def _training_step(self) -> bool:
        try:
            return self._model.has_adapter and self._training.step()
        except Exception as error:  # No request is waiting to be told.
            _log.warning(f"an import is in the memory, but its training stopped: {one_line(error)}")
            return True


def _is_long(texts: Sequence[str]) -> bool:
    return sum(map(len, texts)) > _SHORT_CHARACTERS


def _parts(texts: Sequence[str]) -> Iterator[list[str]]:
    """Each is soon put together, once its sentences have been searched."""
    part: list[str] = []
    for text in texts:
        part.append(text)
        if len(part) == _PART_TEXTS or sum(map(len, part)) >= _PART_CHARACTERS:
            yield part
            part = []
    if part:
        yield part


def one_line(error: Exception) -> str:
    return " ".join(str(error).split())[:300] or type(error).__name__
