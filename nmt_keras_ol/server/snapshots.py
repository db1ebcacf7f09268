"""One profile's weights on disk, at some points of its journal. Any of them may be deleted."""

import itertools
import re
import shutil
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.fingerprint import fingerprint
from nmt_keras_ol.server.records import Record
from nmt_keras_ol.snapshot_file import SnapshotFile

_NAME = re.compile(r"(\d+)-(\d+)(?:-([0-9a-f]+))?\.zip")
_LEAST_GAP = 16  # Updates between two snapshots that are kept


class Point(NamedTuple):
    """What some weights have learned. The same point always means the same weights."""

    updates: int = 0
    last_id: int = 0
    digest: str = ""  # Of each post-edit and its hypothesis. Release 0.2.0 wrote none.

    def after(self, record: Record) -> "Point":
        digest = fingerprint([self.digest, record.source, record.target, record.hypothesis])
        return Point(self.updates + 1, record.id, digest)


class SnapshotFolder:
    """The journal gives the same weights, only later, so a fault here is never an error."""

    def __init__(self, folder: Path, warn: Callable[[str], None]) -> None:
        self._folder = folder
        self._warn = warn

    def restore(self, variables: Sequence[Any], records: Sequence[Record]) -> Point | None:
        """Load the newest snapshot of these post-edits' first part, and delete those after it.

        With None, the variables may hold a part of a damaged one.
        """
        for leftover in self._folder.glob(".*.partial.zip"):
            _discard(leftover)
        points = list(itertools.accumulate(records, Point.after, initial=Point()))
        for stored, path in reversed(self._paths().items()):
            if _is_true(stored, points, records) and self._read(path, variables):
                return points[stored.updates]
            _discard(path)
        return None

    def holds(self, point: Point) -> bool:
        return not self._files().keys().isdisjoint([point, point._replace(digest="")])

    def write(self, point: Point, values: Sequence[Any]) -> None:
        path = self._folder / f"{point.updates}-{point.last_id}-{point.digest}.zip"
        try:
            SnapshotFile(path, values).write(point._asdict())
            self._thin_out()
        except (MemoryError, OSError) as error:
            self._warn(f"the snapshot {path} was not written, but no post-edit is lost: {error}")

    def delete(self) -> None:
        """Weights can give away a client's text, so here a fault is an error."""
        try:
            if self._folder.exists():
                shutil.rmtree(self._folder)
        except OSError as error:
            raise InputError(f"Cannot delete {self._folder}: {error.strerror or error}") from None

    def _read(self, path: Path, variables: Sequence[Any]) -> bool:
        try:
            if not (path.is_file() and SnapshotFile(path, variables).restore()):
                raise OSError("it is not a snapshot")
        except Exception as error:  # A damaged archive or array raises errors of many kinds.
            reason = error.__cause__ or error
            self._warn(f"cannot read {path} ({reason}), so it is made anew from the journal")
            return False
        return True

    def _thin_out(self) -> None:
        """The gaps grow with age, so that few are kept."""
        files = self._files()
        points = [Point(), *files]
        for place in reversed(range(1, len(points) - 1)):
            older, newer = points[place - 1].updates, points[place + 1].updates
            if newer - older <= max(points[-1].updates - newer, _LEAST_GAP):
                _discard(files[points.pop(place)])

    def _paths(self) -> dict[Point, Path]:
        """Oldest first."""
        found = {}
        for path in self._folder.glob("*.zip"):
            if name := _NAME.fullmatch(path.name):
                found[Point(int(name[1]), int(name[2]), name[3] or "")] = path
        return dict(sorted(found.items()))

    def _files(self) -> dict[Point, Path]:
        found = {}
        with suppress(OSError):
            found = {point: path for point, path in self._paths().items() if path.is_file()}
        return found


class SnapshotWriter:
    """Writes one at a time, beside the model's work."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "snapshots")
        self._writing: Future[None] | None = None
        self._rest_until = 0.0

    @property
    def is_rested(self) -> bool:
        """Waiting for this keeps the writing to a sixth of the time."""
        is_busy = self._writing is not None and not self._writing.done()
        return not is_busy and time.monotonic() >= self._rest_until

    def start(self, folder: SnapshotFolder, point: Point, values: Sequence[Any]) -> None:
        def write() -> None:
            started = time.monotonic()
            folder.write(point, values)
            self._rest_until = time.monotonic() + 5 * (time.monotonic() - started)

        self.wait()
        if not folder.holds(point):
            self._writing = self._thread.submit(write)

    def wait(self) -> None:
        writing, self._writing = self._writing, None
        if writing:
            writing.result()

    def close(self) -> None:
        self._thread.shutdown()


def _is_true(stored: Point, points: Sequence[Point], records: Sequence[Record]) -> bool:
    if stored.updates >= len(points):
        return False
    wanted = points[stored.updates]
    if stored.digest:
        return stored == wanted
    # Release 0.2.0 learned each post-edit against what was shown.
    as_shown = all(record.hypothesis == record.shown for record in records[: stored.updates])
    return as_shown and stored.last_id == wanted.last_id


def _discard(path: Path) -> None:
    """What cannot be deleted does no harm: it is judged again each time."""
    with suppress(OSError):
        if path.is_dir():
            path.rmdir()
        else:
            path.unlink()
