"""Writing files so that a kill never leaves half of one."""

import hashlib
import json
import os
import shutil
import stat
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np

from nmt_keras_ol.errors import InputError

SNAPSHOT_FORMAT = 1
_LEAST_SECONDS_BETWEEN_SNAPSHOTS = 5.0


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, and rename it to `path` on success.

    A file that is replaced keeps its mode and, where we may set it, its group.
    """
    if path.exists() and not path.is_file():
        yield path  # A pipe or a device, such as /dev/null, must not be renamed over.
        return
    if path.exists() and (descriptor := _descriptor_named(path)) is not None:
        with _copying_to(descriptor, path.name) as temporary:
            yield temporary
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.stem}.{os.getpid()}.partial{path.suffix}")
    old = path.stat() if path.exists() else None
    try:
        if old:
            temporary.touch(0o600)  # Private text stays private while it is written.
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        if old:
            _copy_access(old, temporary)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def _descriptor_named(path: Path) -> int | None:
    """1 for /dev/stdout, /dev/fd/1 or a link to either."""
    while path.parent.resolve() != Path("/dev/fd").resolve():
        if not path.is_symlink():
            return None
        path = path.parent / path.readlink()
    return int(path.name)


@contextmanager
def _copying_to(descriptor: int, name: str) -> Iterator[Path]:
    """Opening the name anew would empty the file that the shell has opened with `>>`."""
    with tempfile.TemporaryDirectory() as folder:
        yield (temporary := Path(folder, name))
        sys.stdout.flush()
        with temporary.open("rb") as written, open(descriptor, "wb", closefd=False) as stream:
            shutil.copyfileobj(written, stream)


def _copy_access(old: os.stat_result, new: Path) -> None:
    # Some file systems, such as a memory stick's, have neither groups nor modes.
    if new.stat().st_gid != old.st_gid:
        with suppress(OSError):
            os.chown(new, -1, old.st_gid)
    with suppress(OSError):
        new.chmod(stat.S_IMODE(old.st_mode))


def fingerprint(parts: Iterable[Any]) -> str:
    """A short name for everything that a resumable run depends on. A `Path` means its content."""
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, Path):
            with part.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        else:
            digest.update(json.dumps(part, sort_keys=True).encode())
    return digest.hexdigest()[:12]


class Snapshots:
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
        with replacing(self._path) as temporary, ZipFile(temporary, "w") as archive:
            archive.writestr("header.json", header)
            for index, variable in enumerate(self._variables):
                with archive.open(f"{index}.npy", "w", force_zip64=True) as member:
                    np.save(member, variable.numpy())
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
