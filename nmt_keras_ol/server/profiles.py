"""Profiles take turns in one compiled model: a switch swaps its memory and its weights."""

import time
import warnings
from collections import OrderedDict, deque
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from nmt_keras_ol.decoding.translator import Translator
from nmt_keras_ol.memory.post_edits import Memory
from nmt_keras_ol.online.weight_learner import WeightLearner
from nmt_keras_ol.server.journal import Journal, Record
from nmt_keras_ol.server.snapshots import Point, SnapshotFolder
from nmt_keras_ol.storage import fingerprint

SNAPSHOT_UPDATES = 32


@dataclass
class Profile:
    name: str
    memory: Memory
    snapshots: SnapshotFolder
    values: list[Any] = field(default_factory=list)  # Its weights, while another has the model.
    point: Point = field(default_factory=Point)
    saved_updates: int = 0
    backlog: deque[Record] = field(default_factory=deque)  # What the weights have yet to learn.


class Profiles:
    """For one thread. All but `use` act on the profile that has the model."""

    def __init__(
        self,
        translator: Translator,
        learner: WeightLearner | None,
        journal: Journal,
        folder: Path,
        most: int,
    ) -> None:
        self._learner = learner
        self._journal = journal
        self._folder = folder
        self._most = most
        self._variables = [*translator.model.weights, *learner.state] if learner else []
        self._base_values, self._base_memory = self._values(), translator.memory
        self._loaded: OrderedDict[str, Profile] = OrderedDict()
        self._writer = ThreadPoolExecutor(1, "snapshots")
        self._writing: Future[None] = self._writer.submit(lambda: None)
        self._rest_until = 0.0

    @property
    def current(self) -> Profile:
        return next(reversed(self._loaded.values()))

    def names_behind(self) -> list[str]:
        return [name for name, profile in self._loaded.items() if profile.backlog]

    def use(self, name: str) -> None:
        if self._loaded and self.current.name == name:
            return
        if self._loaded:
            self.current.values = self._values()
        if name in self._loaded:
            self._loaded.move_to_end(name)
            self._assign(self.current.values)
            self.current.values = []
        else:
            self._load(name)

    def warm_up(self) -> None:
        """Compile the update, and take it back."""
        if self._learner:
            values = self._values()
            self._learner.step("a", "b", "c")
            self._assign(values)

    def take_in(self) -> None:
        """After the journal has grown: the weights are to follow it."""
        profile = self.current
        last = profile.backlog[-1].id if profile.backlog else profile.point.last_id
        profile.backlog += self._journal.to_train(profile.name, last) if self._learner else []

    def remember(self, post_edit_id: int, source: str, target: str, shown: str | None) -> None:
        self.current.memory.add(source, target, shown, self._base_memory.next_number + post_edit_id)

    def take_out(self, undone: list[Record]) -> None:
        profile = self.current
        for source in {record.source for record in undone}:
            profile.memory.revert(source, self._base_memory)
            if older := self._journal.newest_of(profile.name, source):
                self.remember(*older[:4])
        if any(record.trains for record in undone):
            self._rewind()

    def learn(self, steps: int) -> None:
        profile = self.current
        while self._learner and profile.backlog and (steps := steps - 1) >= 0:
            record = profile.backlog.popleft()
            profile.point = Point(profile.point.updates + 1, record.id)
            self._learner.step(record.source, record.target, record.shown)
            is_due = profile.point.updates >= profile.saved_updates + SNAPSHOT_UPDATES
            if is_due and self._writing.done() and time.monotonic() >= self._rest_until:
                self._save(profile, self._values())

    def close(self) -> None:
        for profile in self._loaded.values():
            self._save(profile, profile.values or self._values())
        self._writer.shutdown()

    def _load(self, name: str) -> None:
        # Named by a digest, since some file systems take two names for one.
        snapshots = SnapshotFolder(self._folder / fingerprint([name]))
        records = self._journal.everything(name)
        self._loaded[name] = Profile(name, self._base_memory.copy(), snapshots)
        for record in records:
            self.remember(*record[:4])
        self._rewind()
        while len(self._loaded) > self._most:
            _, oldest = self._loaded.popitem(last=False)
            self._save(oldest, oldest.values)

    def _rewind(self) -> None:
        """Go back to the newest weights that the journal still bears out."""
        profile = self.current
        self._writing.result()
        count_up_to = partial(self._journal.trained_count, profile.name)
        if not (point := profile.snapshots.restore(self._variables, count_up_to)):
            self._assign(self._base_values)
        profile.point = point or Point()
        profile.saved_updates = profile.point.updates
        profile.backlog.clear()
        self.take_in()

    def _save(self, profile: Profile, values: list[Any]) -> None:
        def write(point: Point) -> None:
            started = time.monotonic()
            try:
                profile.snapshots.write(point, values)
            except OSError as error:
                warnings.warn(f"a snapshot was not written: {error}", stacklevel=1)
            self._rest_until = time.monotonic() + 5 * (time.monotonic() - started)

        if profile.point.updates > profile.saved_updates:
            profile.saved_updates = profile.point.updates
            self._writing = self._writer.submit(write, profile.point)

    def _values(self) -> list[Any]:
        """TensorFlow copies a variable's memory only when it is next changed."""
        return [variable.value.read_value() for variable in self._variables]

    def _assign(self, values: list[Any]) -> None:
        for variable, value in zip(self._variables, values, strict=True):
            variable.value.assign(value, read_value=False)
