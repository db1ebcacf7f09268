"""Building profiles from the journal, and keeping the ones in use at hand."""

import sqlite3
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nmt_keras_ol.adaptation.memory.post_edits import Memory
from nmt_keras_ol.fingerprint import fingerprint
from nmt_keras_ol.server.journal import Journal
from nmt_keras_ol.server.profile import Profile, remember
from nmt_keras_ol.server.records import Record
from nmt_keras_ol.server.shared_model import SharedModel
from nmt_keras_ol.server.snapshots import Point, SnapshotFolder, SnapshotWriter

SNAPSHOT_UPDATES = 32
IDLE_BYTES = 512 * 2**20
_LOADED_ROWS = 256  # In one step


class Profiles:
    """For one thread. A profile is kept only while it is whole: one that fails is dropped, and is
    built again from the journal when it is next asked for.

    Args:
        most: Profiles whose memories are kept.
        idle_bytes: Room in RAM for the weights that are not in the model. Others wait on disk.
    """

    def __init__(
        self,
        model: SharedModel,
        journal: Journal,
        folder: Path,
        warn: Callable[[str], None],
        most: int,
        idle_bytes: int = IDLE_BYTES,
    ) -> None:
        self._model = model
        self._journal = journal
        self._folder = folder
        self._warn = warn
        self._most = most
        self._most_idle = idle_bytes // model.bytes if model.bytes else most
        self._loaded: OrderedDict[str, Profile] = OrderedDict()  # The last used comes last.
        self._idle_weights: OrderedDict[str, list[Any]] = OrderedDict()
        self._loading: dict[str, tuple[Memory, int]] = {}  # With the id of its next row
        self._is_untouched = True  # No profile's weights have been in the model yet.
        self._fits_two = idle_bytes > 0
        self._in_model: Profile | None = None
        self._writer = SnapshotWriter()

    def use(self, name: str) -> Profile:
        """That profile, with its weights in the model until another is asked for."""
        profile = self._in_model
        if profile is None or profile.name != name:
            profile = self._admit(self._brought_into_model(name))
        self.follow(name)
        return profile

    def load_further(self, name: str) -> bool:
        """Read a few more rows into a memory that is not at hand. False if none were left."""
        if name in self._loaded:
            return False
        memory, first = self._loaded_so_far(name)
        end = self._journal.first_without_hypothesis(name)
        records = self._journal.between(name, first, end, _LOADED_ROWS)
        remember(self._model, records, memory)
        self._loading[name] = memory, records[-1].id + 1 if records else first
        return len(records) == _LOADED_ROWS

    def is_at_hand(self, name: str) -> bool:
        """Any thread may ask."""
        return name in self._loaded

    def behind(self, name: str) -> int:
        """Updates that a profile in use has yet to make. Any thread may ask."""
        profile = self._loaded.get(name)
        return profile.behind if profile else 0

    def names_behind(self) -> list[str]:
        return [name for name, profile in self._loaded.items() if profile.behind]

    def follow(self, name: str) -> None:
        """Take in the journal's new rows."""
        if profile := self._loaded.get(name):
            with self._dropped_on_failure(name):
                if records := self._journal.between(name, profile.next_id):
                    profile.take_in(records)

    def rebuild(self, name: str, changed: Sequence[Record]) -> None:
        """After these were undone or redone in the journal."""
        self._loading.pop(name, None)
        if old := self._drop(name):
            self._vacate_model()
            self._admit(self._build(name, old, changed))
            self.follow(name)

    def delete(self, name: str) -> None:
        """Its snapshots too, and those that were made with another model or rule."""
        self._drop(name)
        self._loading.pop(name, None)
        self._writer.wait()
        for folder in {self._folder, *self._folder.parent.glob("weights-*")}:
            self._snapshots(name, folder).delete()

    def learn(self, name: str, updates: int) -> None:
        profile = self.use(name)
        for _ in range(min(updates, profile.behind)):
            with self._dropped_on_failure(name):
                profile.learn_next(self._keep_hypothesis)
            is_due = profile.point.updates >= profile.saved_updates + SNAPSHOT_UPDATES
            if is_due and self._writer.is_rested:
                self._save(profile, self._model.values())

    def close(self) -> None:
        self._vacate_model()
        for name in list(self._idle_weights):
            self._move_to_disk(name)
        self._writer.close()

    def _loaded_so_far(self, name: str) -> tuple[Memory, int]:
        """It is taken out, so that a failure leaves no half-changed memory."""
        if name in self._loading:
            return self._loading.pop(name)
        return self._model.base_memory.copy(), 0

    def _brought_into_model(self, name: str) -> Profile:
        weights = self._idle_weights.get(name)
        profile = self._drop(name)
        self._vacate_model()
        if profile and weights is not None:
            self._model.assign(weights)
            return profile
        return self._build(name, profile)

    def _build(self, name: str, old: Profile | None, changed: Sequence[Record] = ()) -> Profile:
        """From the journal and the snapshots. It takes over `old`'s memory, which saves time."""
        start = self._journal.first_without_hypothesis(name)
        if old:
            start, memory = min(start, old.first_unlearned_id), old.memory
            self._rewind(name, memory, [*changed, *self._journal.between(name, start)], start)
        else:
            memory, first = self._loaded_so_far(name)
            remember(self._model, self._journal.between(name, first, start), memory)
        earlier = [record for record in self._journal.to_train(name) if record.id < start]
        return Profile(name, self._model, memory, *self._restore_weights(name, earlier), start)

    def _rewind(self, name: str, memory: Memory, records: Sequence[Record], start: int) -> None:
        """For these records' sources, hold what the journal has before `start`."""
        if any(record.origin == "term" for record in records):
            memory.glossary = self._model.base_memory.glossary.copy()
            remember(self._model, self._journal.term_changes(name, before=start), memory)
        for source in {record.source for record in records if record.origin != "term"}:
            memory.revert(source, self._model.base_memory)
            if older := self._journal.in_force(name, source, before=start):
                remember(self._model, [older], memory)

    def _restore_weights(self, name: str, records: list[Record]) -> tuple[Point, list[Record]]:
        """Returns how far into the records the model's weights now are, and the rest of them."""
        if not self._model.variables:
            return Point(), []
        self._writer.wait()
        is_base, self._is_untouched = self._is_untouched and not records, False
        if point := self._snapshots(name).restore(self._model.variables, records):
            return point, records[point.updates :]
        if not is_base:
            self._model.reset()
        return Point(), records

    def _admit(self, profile: Profile) -> Profile:
        self._loaded[profile.name] = self._in_model = profile
        while len(self._loaded) > self._most:
            oldest = next(iter(self._loaded))
            self._move_to_disk(oldest)
            self._drop(oldest)
        return profile

    def _drop(self, name: str) -> Profile | None:
        if self._in_model and self._in_model.name == name:
            self._in_model = None
        self._idle_weights.pop(name, None)
        return self._loaded.pop(name, None)

    @contextmanager
    def _dropped_on_failure(self, name: str) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self._drop(name)
            raise

    def _vacate_model(self) -> None:
        profile, self._in_model = self._in_model, None
        if profile and profile.point.updates:  # Otherwise its weights are the base model's.
            self._idle_weights[profile.name] = self._model.values()
        while len(self._idle_weights) > self._room_for_idle():
            self._move_to_disk(next(iter(self._idle_weights)))

    def _room_for_idle(self) -> int:
        """However large they are, two profiles that take turns do not go through the disk."""
        others = [profile for profile in self._loaded.values() if profile.point.updates]
        return max(self._most_idle, 1) if self._fits_two and len(others) == 1 else self._most_idle

    def _move_to_disk(self, name: str) -> None:
        if weights := self._idle_weights.pop(name, None):
            self._save(self._loaded[name], weights)

    def _save(self, profile: Profile, weights: list[Any]) -> None:
        profile.saved_updates = profile.point.updates
        if weights:
            self._writer.start(self._snapshots(profile.name), profile.point, weights)
        if not self._most_idle:  # Going on meanwhile would take a copy, for which there is no room.
            self._writer.wait()

    def _snapshots(self, name: str, folder: Path | None = None) -> SnapshotFolder:
        # Named by a digest, since some file systems take two names for one.
        return SnapshotFolder((folder or self._folder) / fingerprint([name]), self._warn)

    def _keep_hypothesis(self, record: Record) -> None:
        try:
            self._journal.keep_hypothesis(record)
        except sqlite3.Error as error:  # It can be made again, and a full disk must not stop work.
            self._warn(f"the journal cannot be written, but no post-edit is lost: {error}")
