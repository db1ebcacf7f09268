"""Writing a file whole or not at all. If it cannot be put in place, its content is kept."""

import errno
import itertools
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_ENOUGH_ROOM = 2**30  # Bytes. With less, a file is first written on a disk that has more.


class WriteError(OSError):
    """A file that was not written. `strerror` says why, and where its content is kept."""


@contextmanager
def replacing(path: Path, *, rescue: bool = True) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, and rename it to `path` on success.

    A file that is replaced keeps its mode and, where we may set it, its group. If the disk is full,
    or another program holds `path`, the `WriteError` names another file that has what was written.
    Without `rescue`, nothing is left behind: that suits what can be made again.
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
    old = path.stat() if path.exists() else None
    beside = path.with_name(f".{path.stem}.{os.getpid()}.partial{path.suffix}")
    elsewhere = _roomier_folder(path.parent) if rescue else None
    temporary, is_whole = elsewhere / beside.name if elsewhere else beside, False
    try:
        if old:
            temporary.touch(0o600)  # Private text stays private while it is written.
        yield temporary
        _flush(temporary)
        is_whole = True
        if elsewhere:
            beside.touch(0o600 if old else 0o666)
            _flush(shutil.copyfile(temporary, beside))
        if old:
            _copy_access(old, beside)
        beside.replace(path)
    except OSError as error:
        of_another = isinstance(error, WriteError)
        if not (is_whole or of_another or error.errno in _NO_ROOM):
            raise
        kept = _kept(temporary, path, is_whole) if rescue else ""
        name = error.filename if of_another else str(path)
        raise WriteError(error.errno, f"{error.strerror}{kept}", name) from error
    finally:
        for each in (temporary, beside):
            each.unlink(missing_ok=True)
        if elsewhere and not any(elsewhere.iterdir()):
            elsewhere.rmdir()


def write_each(*writers: Callable[[], object]) -> None:
    """Call all, so that one refusal does not cost the other files. One error names them all."""
    refused = []
    for write in writers:
        try:
            write()
        except WriteError as error:
            refused.append(error)
    if refused:
        first, *others = refused
        rest = "".join(f". {error.filename}: {error.strerror}" for error in others)
        raise WriteError(first.errno, f"{first.strerror}{rest}", first.filename) from first


def _roomier_folder(folder: Path) -> Path | None:
    """A new private folder on another disk, if the disk of `folder` is nearly full."""
    if (room := shutil.disk_usage(folder).free) < _ENOUGH_ROOM:
        for other in (None, "/dev/shm"):  # The usual temporary folder, and Linux's in memory
            with suppress(OSError):
                if shutil.disk_usage(other or tempfile.gettempdir()).free > max(2 * room, 2**20):
                    return Path(tempfile.mkdtemp(prefix="nmt-keras-ol-", dir=other))
    return None


def _flush(path: Path) -> None:
    with path.open("rb+") as written:
        os.fsync(written.fileno())


def _kept(temporary: Path, path: Path, is_whole: bool) -> str:
    """Gives it a name that is free, and says so. Of an unfinished file, only lines are of use."""
    with suppress(OSError):
        with temporary.open("rb") as written:
            start = written.read(4096)
        if is_whole or (b"\n" in start and b"\0" not in start):
            mark = "new" if is_whole else "unfinished"
            marks = itertools.chain([mark], (f"{mark}-{n}" for n in itertools.count(2)))
            names = (temporary.with_name(f"{path.stem}.{each}{path.suffix}") for each in marks)
            kept = temporary.rename(next(name for name in names if not name.exists()))
            what = "The finished file" if is_whole else f"What was written of {path.name}"
            return f". {what} is kept as {kept}"
    return ""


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
