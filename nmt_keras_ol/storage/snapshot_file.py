"""Keras variables and a position in one file: how a run resumes, and how a profile is kept."""

import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.storage.replacing import replacing

SNAPSHOT_FORMAT = 1
_LEAST_SECONDS_BETWEEN_SNAPSHOTS = 5.0


class SnapshotFile:
    """A run's progress and its Keras variables in one file, so that the two always agree."""

    def __init__(self, path: Path, variables: Sequence[Any]) -> None:
        self._path = path
        self._variables = variables
        self._next = time.monotonic() + _LEAST_SECONDS_BETWEEN_SNAPSHOTS

    @property
    def due(self) -> bool:
        """True every few seconds, and seldom enough that writing takes about 1% of the run."""
        return time.monotonic() >= self._next

    def write(self, progress: dict[str, Any]) -> None:
        started = time.monotonic()
        header = json.dumps({"format_version": SNAPSHOT_FORMAT, "progress": progress})
        # One array at a time, so that the model is never in memory twice.
        with replacing(self._path, rescue=False) as temporary, ZipFile(temporary, "w") as archive:
            archive.writestr("header.json", header)
            for index, variable in enumerate(self._variables):
                with archive.open(f"{index}.npy", "w", force_zip64=True) as member:
                    np.save(member, np.asarray(variable))
        cost = time.monotonic() - started
        self._next = time.monotonic() + max(_LEAST_SECONDS_BETWEEN_SNAPSHOTS, 100 * cost)

    def restore(self) -> dict[str, Any] | None:
        """Put the stored values back into the variables; return the progress, if any is stored."""
        if not self._path.exists():
            return None
        try:
            with ZipFile(self._path) as archive:
                header = json.loads(archive.read("header.json"))
                if header["format_version"] > SNAPSHOT_FORMAT:
                    raise ValueError("it was written by a newer version of nmt-keras-ol")
                for index, variable in enumerate(self._variables):
                    with archive.open(f"{index}.npy") as member:
                        variable.assign(np.load(member))
        except (BadZipFile, EOFError, KeyError, ValueError) as error:
            raise InputError(
                f"{self._path}: cannot resume from it ({error}). Set RESUME=False to start again"
            ) from error
        return dict(header["progress"])
