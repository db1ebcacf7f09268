"""Building profiles from the journal, and keeping the ones in use at hand."""

import logging
import sqlite3
import tempfile
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nmt_keras_ol.adaptation.memory.post_edits import Memory
from nmt_keras_ol.server.engine.profile import Profile, remember
from nmt_keras_ol.server.engine.shared_model import SharedModel
from nmt_keras_ol.server.engine.snapshots import (
    SnapshotFolder,
    SnapshotWriter,
    WeightsVersion,
    forget_other_models,
    lineage_of,
)
from nmt_keras_ol.server.store.journal import Journal
from nmt_keras_ol.server.store.layout import profile_digest
from nmt_keras_ol.server.store.migrations import add_snapshot_digests
from nmt_keras_ol.server.store.records import Record
from nmt_keras_ol.server.store.trained_imports import TrainedPair

_log = logging.getLogger(__name__)
SNAPSHOT_UPDATES = 32
IDLE_BYTES = 2**30
_LOADED_ROWS = 256  # In one step
_REWOUND_ROWS = 4096  # After a larger change, the memory is loaded anew, in steps.
_CHEAP_UPDATES = 8  # Weights that an undo takes back further are saved for its redo.


class Profiles:
    """For one thread. A profile is kept only while it is whole: one that fails is dropped, and is
    built again from the journal when it is next asked for.

    Args:
        folder: For the snapshots. Its name is that of the model and the rule.
        most: Profiles whose memories are kept.
        idle_bytes: Room in RAM for the weights that are not in the model. Others wait on disk.
    """

    def __init__(
        self,
        model: SharedModel,
        journal: Journal,
        folder: Path,
        most: int,
        idle_bytes: int = IDLE_BYTES,
    ) -> None:
        self._model = model
        self._journal = journal
        self._folder = folder
        self._most = most
        self._most_idle = idle_bytes // model.bytes if model.bytes else most
        self._loaded: OrderedDict[str, Profile] = OrderedDict()  # The last used comes last.
        self._idle_weights: OrderedDict[str, list[Any]] = OrderedDict()
        self._loading: dict[str, tuple[Memory, int]] = {}  # With the id of its next row
        self._in_model: Profile | None = None
        self._writer = SnapshotWriter()
        forget_other_models(journal, folder)

    def use(self, name: str) -> Profile:
        """That profile, with its weights in the model until another is asked for."""
        profile = self._in_model
        if profile is None or profile.name != name:
            profile = self._admit(self._brought_into_model(name))
        while self.follow(name):
            pass
        return profile

    def load_further(self, name: str) -> bool:
        """Read a few more rows into its memory. False if that was the last of them."""
        if name in self._loaded:
            return self.follow(name)
        memory, first = self._loaded_so_far(name)
        end = self._journal.first_without_hypothesis(name)
        records = self._journal.between(name, first, end, _LOADED_ROWS)
        remember(self._model, records, memory)
        self._loading[name] = memory, records[-1].id + 1 if records else first
        return len(records) == _LOADED_ROWS

    def next_id(self, name: str) -> int:
        """Its memory has read the journal up to there."""
        profile = self._loaded.get(name)
        return profile.next_id if profile else self._loading.get(name, (None, 0))[1]

    def is_at_hand(self, name: str) -> bool:
        """Any thread may ask."""
        return name in self._loaded

    def behind(self, name: str) -> int:
        """Updates that a profile in use has yet to make. Any thread may ask."""
        profile = self._loaded.get(name)
        return profile.behind if profile else 0

    def names(self) -> list[str]:
        """Those in use, the last used last."""
        return list(self._loaded)

    def memory(self, name: str) -> Memory:
        """That of a profile in use."""
        return self._loaded[name].whole_memory

    def names_behind(self) -> list[str]:
        return [name for name, profile in self._loaded.items() if profile.behind]

    def follow(self, name: str) -> bool:
        """Take in a few of the journal's new rows. False if that was the last of them."""
        if not (profile := self._loaded.get(name)):
            return False
        with self._dropped_on_failure(name):
            if records := self._journal.between(name, profile.next_id, count=_LOADED_ROWS):
                profile.take_in(records)
        return len(records) == _LOADED_ROWS

    def rebuild(self, name: str, changed: Sequence[Record]) -> None:
        """After these were undone or redone in the journal."""
        if name not in self._loaded or len(changed) > _REWOUND_ROWS:
            self.put_away(name)
        else:
            self._admit(self._build(name, *self._taken_out(name), changed))
            self.follow(name)

    def put_away(self, name: str) -> None:
        """It is loaded anew when it is next asked for."""
        self._loading.pop(name, None)
        profile, weights = self._taken_out(name)
        if profile and weights:
            self._save(profile, weights)

    def forget(self, name: str) -> None:
        """It is no longer loaded, and nothing more of it is written."""
        self._drop(name)
        self._loading.pop(name, None)
        self._writer.wait()

    def learn(self, name: str, updates: int) -> None:
        profile = self.use(name)
        for _ in range(min(updates, profile.behind)):
            with self._dropped_on_failure(name):
                profile.learn_next(self._keep_hypothesis)
            self._save_if_due(profile)

    def learn_imported(self, name: str, record: Record) -> bool:
        """False if the profile has other updates to make first."""
        if (profile := self.use(name)).behind:
            return False
        with self._dropped_on_failure(name):
            profile.train_on(record)  # First, so that a pair that fails is never replayed.
            self._journal.trained_imports.add(name, record, profile.next_id)
        self._save_if_due(profile)
        return True

    def checkpoint(self, name: str) -> bytes:
        """It is written among the profile's snapshots, where a deletion finds what a kill left."""
        profile, folder = self.use(name), self._folder / profile_digest(name)
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as temporary:
            profile.pipeline.save(path := Path(temporary, "model.keras"), profile.whole_memory)
            return path.read_bytes()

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

    def _taken_out(self, name: str) -> tuple[Profile | None, list[Any] | None]:
        """The profile, with its weights unless they are on disk or the base model's."""
        profile, weights = self._loaded.get(name), self._idle_weights.get(name)
        if profile and profile is self._in_model and profile.version.updates:
            weights = self._model.values()
        return self._drop(name), weights

    def _brought_into_model(self, name: str) -> Profile:
        profile, weights = self._taken_out(name)
        if not (profile and weights is not None):
            return self._build(name, profile)
        self._vacate_model()
        self._model.assign(weights)
        return profile

    def _build(
        self,
        name: str,
        old: Profile | None,
        weights: list[Any] | None = None,
        changed: Sequence[Record] = (),
    ) -> Profile:
        """From the journal and the snapshots. To save time, it takes over what it can of `old`."""
        self._vacate_model()
        start = self._journal.first_without_hypothesis(name)
        earlier = [record for record in self._journal.to_train(name) if record.id < start]
        pairs = self._journal.trained_imports.of(name) if self._model.has_adapter else []
        learned = _in_order(earlier, [pair for pair in pairs if pair.after < start])
        later_pairs = [pair for pair in pairs if pair.after >= start]
        if old:
            start, memory = min(start, max([old.next_id, *(r.id + 1 for r in earlier)])), old.memory
            touched = [*changed, *(r for r in earlier if changed and r.id > changed[0].id)]
            touched += self._journal.between(
                name, min(start, old.first_unlearned_id), max(start, old.next_id)
            )
            self._rewind(name, memory, touched, start)
        else:
            memory, first = self._loaded_so_far(name)
            remember(self._model, self._journal.between(name, first, start), memory)
        lineage = lineage_of(learned if self._model.variables else [])
        self._writer.wait()
        add_snapshot_digests(self._folder / profile_digest(name), learned, lineage)
        updates = self._restore_weights(name, lineage, old, weights)
        to_repeat = learned[updates:] if self._model.variables else []
        lineage = lineage[: updates + 1]
        return Profile(name, self._model, memory, lineage, to_repeat, start, later_pairs)

    def _rewind(self, name: str, memory: Memory, records: Sequence[Record], start: int) -> None:
        """For these records' sources, hold what the journal has before `start`."""
        if any(record.origin == "term" for record in records):
            memory.glossary = self._model.base_memory.glossary.copy()
            remember(self._model, self._journal.term_changes(name, before=start), memory)
        for source in {record.source for record in records if record.origin != "term"}:
            memory.revert(source, self._model.base_memory)
            if older := self._journal.in_force(name, source, before=start):
                remember(self._model, [older], memory)

    def _restore_weights(
        self,
        name: str,
        lineage: list[WeightsVersion],
        old: Profile | None,
        weights: list[Any] | None,
    ) -> int:
        """Puts the latest version that is to be had into the model, and returns its updates."""
        shared = set(lineage).intersection(old.lineage if old else [])
        if old and weights and len(old.lineage) - len(shared) > _CHEAP_UPDATES:
            self._save(old, weights)
            self._writer.wait()
        at_hand = old.version.updates if old and weights and old.version in shared else 0
        if version := self._snapshots(name).restore(self._model.variables, lineage[at_hand + 1 :]):
            return version.updates
        if at_hand and weights:
            self._model.assign(weights)
        else:
            self._model.reset()
        return at_hand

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
        if profile and profile.version.updates:  # Otherwise its weights are the base model's.
            self._idle_weights[profile.name] = self._model.values()
        while len(self._idle_weights) > self._most_idle:
            self._move_to_disk(next(iter(self._idle_weights)))

    def _move_to_disk(self, name: str) -> None:
        if weights := self._idle_weights.pop(name, None):
            self._save(self._loaded[name], weights)

    def _save_if_due(self, profile: Profile) -> None:
        is_due = profile.version.updates >= profile.saved_updates + SNAPSHOT_UPDATES
        if is_due and not self._writer.is_busy:
            self._save(profile, self._model.values())

    def _save(self, profile: Profile, weights: list[Any]) -> None:
        profile.saved_updates = profile.version.updates
        if weights:
            self._writer.start(self._snapshots(profile.name), profile.lineage.copy(), weights)
        if not self._most_idle:  # Going on meanwhile would take a copy, for which there is no room.
            self._writer.wait()

    def _snapshots(self, name: str) -> SnapshotFolder:
        return SnapshotFolder(self._folder / profile_digest(name))

    def _keep_hypothesis(self, record: Record) -> None:
        try:
            self._journal.hypotheses.keep(record)
        except sqlite3.Error as error:  # It can be made again, and a full disk must not stop work.
            _log.warning(f"the journal cannot be written, but no post-edit is lost: {error}")


def _in_order(post_edits: Sequence[Record], pairs: Sequence[TrainedPair]) -> list[Record]:
    """As the weights learned them."""
    places = [*((record.id, record) for record in post_edits), *pairs]
    return [record for _, record in sorted(places, key=lambda place: place[0])]
