"""The files in which corpora are published: zip and tar archives, and Debian packages."""

import io
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from lzma import LZMAError
from pathlib import Path
from typing import NamedTuple

from nmt_keras_ol.errors import InputError

_DAMAGE = EOFError, OSError, ValueError, LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error


class Archive(NamedTuple):
    """A published file, and the addresses to try for it."""

    name: str  # On disk and on a mirror. Two publishers' names are the same.
    addresses: tuple[str, ...]

    def found_in(self, folder: Path) -> Path | None:
        """The file, also if a version follows its name, as it does in a Debian package's."""
        name = Path(self.name)
        return max(folder.glob(f"{name.stem}*{name.suffix}"), default=None)

    def on_mirror(self, mirror: str) -> str:
        """Its address on a mirror, which is a site or a folder."""
        if "://" in mirror:
            return f"{mirror.rstrip('/')}/{self.name}"
        folder = Path(mirror).expanduser().resolve()
        return (self.found_in(folder) or folder / self.name).as_uri()


def read_members(path: Path, is_wanted: Callable[[str], bool]) -> dict[str, str]:
    """The text of the wanted files in an archive, by their names."""
    try:
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as zipped:
                members = {name: zipped.read(name) for name in zipped.namelist() if is_wanted(name)}
        else:
            content = _data_of_package(path) if path.suffix == ".deb" else path.read_bytes()
            with tarfile.open(fileobj=io.BytesIO(content)) as tar:
                files = ((m.name, tar.extractfile(m)) for m in tar if is_wanted(m.name))
                members = {name: file.read() for name, file in files if file}
        return {name: content.decode("utf-8-sig") for name, content in members.items()}
    except _DAMAGE:
        raise InputError(f"{path} is damaged: delete it, and run again") from None


def _data_of_package(path: Path) -> bytes:
    """A package is an `ar` archive: 8 bytes, then files of even length with headers of 60."""
    with path.open("rb") as file:
        file.seek(8)
        while not (header := file.read(60)).startswith(b"data.tar"):
            size = int(header[48:58])  # At the end of the file, this raises ValueError.
            file.read(size + size % 2)
        return file.read(int(header[48:58]))
