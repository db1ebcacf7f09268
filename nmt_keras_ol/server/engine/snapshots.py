"""One profile's weights on disk, at some points of its journal. Any of them may be deleted."""

import itertools
import logging
import os
import re
from collections.abc import Collection, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from nmt_keras_ol.server.store.journal import Journal
from nmt_keras_ol.server.store.layout import weights_folders
from nmt_keras_ol.server.store.records import Record
from nmt_keras_ol.server.store.whole_store import erase_folder
from nmt_keras_ol.storage.fingerprint import fingerprint
from nmt_keras_ol.storage.snapshot_file import SnapshotFile

_log = logging.getLogger(__name__)
_NAME = re.compile(r"(\d+)-(\d+)-([0-9a-f]+)\.zip")
_LEAST_GAP = 16  # Updates between two snapshots that are kept


class WeightsVersion(NamedTuple):
    """What some weights have learned. The same version always means the same weights."""

    updates: int = 0
    last_id: int = 0
    digest: str = ""  # Of each post-edit and its hypothesis

    def after(self, record: Record) -> "WeightsVersion":
        digest = fingerprint([self.digest, record.source, record.target, record.hypothesis])
        return WeightsVersion(self.updates + 1, record.id, digest)


def lineage_of(records: Sequence[Record]) -> list[WeightsVersion]:
    """The base model's version, and then that after each of these post-edits."""
    return list(itertools.accumulate(records, WeightsVersion.after, initial=WeightsVersion()))


def forget_other_models(journal: Journal, folder: Path) -> None:
    """`folder` is named for this model and rule. Another's hypotheses and weights are dropped."""
    folders = weights_folders(folder.parent)
    if (last := journal.hypotheses.model) != folder.name:
        journal.hypotheses.set_model(folder.name, made_these=last is None and folders == [folder])
    for other in set(folders) - {folder}:
        erase_folder(other)


class SnapshotFolder:
    """The journal gives the same weights, only later, so a fault here is never an error."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def restore(
        self, variables: Sequence[Any], lineage: Sequence[WeightsVersion]
    ) -> WeightsVersion | None:
        """Load the newest of these versions that is on disk.

        With None, the variables may hold a part of a damaged one.
        """
        for leftover in self._folder.glob(".*.partial.zip"):
            _discard(leftover)
        paths = self._paths()
        for version in filter(paths.__contains__, reversed(lineage)):
            if self._read(paths[version], variables):
                return version
            _discard(paths[version])
        return None

    def holds(self, version: WeightsVersion) -> bool:
        return os.path.isfile(self._path(version))  # noqa: PTH113  It never raises.

    def write(self, lineage: Sequence[WeightsVersion], values: Sequence[Any]) -> None:
        """`values` are those of the last version."""
        path = self._path(lineage[-1])
        try:
            SnapshotFile(path, values).write(lineage[-1]._asdict())
            self._thin_out(set(lineage), lineage[-1].updates)
        except (MemoryError, OSError) as error:
            _log.warning(f"the snapshot {path} was not written, but no post-edit is lost: {error}")

    def _path(self, version: WeightsVersion) -> Path:
        return self._folder / f"{version.updates}-{version.last_id}-{version.digest}.zip"

    def _read(self, path: Path, variables: Sequence[Any]) -> bool:
        try:
            if not (path.is_file() and SnapshotFile(path, variables).restore()):
                raise OSError("it is not a snapshot")
        except Exception as error:  # A damaged archive or array raises errors of many kinds.
            reason = error.__cause__ or error
            _log.warning(f"cannot read {path} ({reason}), so it is made anew from the journal")
            return False
        return True

    def _thin_out(self, lineage: Collection[WeightsVersion], updates: int) -> None:
        """Those from before an undo serve its redo: the last of them, and any not yet overtaken."""
        files = self._paths()
        undone = [version for version in files if version not in lineage]
        kept = _thinned([version for version in files if version in lineage])
        kept += _thinned([version for version in undone if version.updates > updates])
        kept += sorted(undone, key=lambda version: files[version].lstat().st_mtime_ns)[-1:]
        for version in files.keys() - kept:
            _discard(files[version])

    def _paths(self) -> dict[WeightsVersion, Path]:
        """Oldest first."""
        found = {}
        for path in self._folder.glob("*.zip"):
            if name := _NAME.fullmatch(path.name):
                found[WeightsVersion(int(name[1]), int(name[2]), name[3])] = path
        return dict(sorted(found.items()))


class SnapshotWriter:
    """Writes one at a time, beside the model's work."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "snapshots")
        self._writing: Future[None] | None = None

    @property
    def is_busy(self) -> bool:
        return self._writing is not None and not self._writing.done()

    def start(
        self, folder: SnapshotFolder, lineage: Sequence[WeightsVersion], values: Sequence[Any]
    ) -> None:
        self.wait()
        if not folder.holds(lineage[-1]):
            self._writing = self._thread.submit(folder.write, lineage, values)

    def wait(self) -> None:
        writing, self._writing = self._writing, None
        if writing:
            writing.result()

    def close(self) -> None:
        self._thread.shutdown()


def _thinned(versions: Sequence[WeightsVersion]) -> list[WeightsVersion]:
    """The gaps grow with age, so that few are kept."""
    kept = [WeightsVersion(), *versions]
    for place in reversed(range(1, len(kept) - 1)):
        older, newer = kept[place - 1].updates, kept[place + 1].updates
        if newer - older <= max(kept[-1].updates - newer, _LEAST_GAP):
            del kept[place]
    return kept[1:]


def _discard(path: Path) -> None:
    """What cannot be deleted does no harm: it is judged again each time."""
    with suppress(OSError):
        path.unlink()
