"""Writing files so that a kill never leaves half of one."""

import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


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
