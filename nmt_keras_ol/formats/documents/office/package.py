"""The archive of an Office file. A part that nobody changes is copied as it is."""

import io
import posixpath
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from lxml import etree

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual.safe_xml import Element, parse

UNPACKED_BYTES, XML_BYTES, PARTS = 512 * 2**20, 64 * 2**20, 20_000
_ENCRYPTED = 1  # A bit of a ZIP member's flags
_BLOCK_BYTES = 2**20


class Relation(NamedTuple):
    kind: str  # Such as `slide` or `footnotes`
    part: str


class Package:
    """An Office file's ZIP archive, whose XML parts are parsed when they are asked for."""

    def __init__(self, content: bytes, name: str) -> None:
        self.name = name
        with self._unpacking():
            self._archive = ZipFile(io.BytesIO(content))
        self._members = {info.filename.lower(): info for info in self._archive.infolist()}
        self._roots: dict[str, Element] = {}
        self._changed: set[str] = set()
        self._xml_bytes = 0
        self._check_sizes()
        self._check_members()

    def main_part(self) -> str | None:
        return next(
            (r.part for r in self.relations("").values() if r.kind == "officeDocument"), None
        )

    def relations(self, part: str) -> dict[str, Relation]:
        """By id, the parts of the archive that this one refers to."""
        folder, file = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        found = {}
        for each in self.root(listing).iter("{*}Relationship") if listing in self._members else ():
            path = posixpath.normpath(posixpath.join("/", folder, each.get("Target", "")))
            names = (name for name in (path[1:].lower(), unquote(path[1:]).lower()))
            if target := next(filter(self._members.__contains__, names), None):
                found[each.get("Id")] = Relation(each.get("Type", "").rpartition("/")[2], target)
        return found

    def root(self, part: str) -> Element:
        if part not in self._roots:
            info = self._members[part]
            self._xml_bytes += info.file_size
            if self._xml_bytes > XML_BYTES:
                raise self._too_large(f"has over {XML_BYTES // 2**20} MiB of text and formatting")
            with self._unpacking(), self._archive.open(info) as member:
                content = member.read(info.file_size + 1)  # Its stated size may be a lie.
            self._roots[part] = parse(content, f"{self.name} is damaged: {info.filename}")
        return self._roots[part]

    def changed(self, part: str) -> None:
        self._changed.add(part)

    def saved(self) -> bytes:
        output = io.BytesIO()
        with ZipFile(output, "w") as archive:
            for part, old in self._members.items():
                new = ZipInfo(old.filename, old.date_time)
                new.compress_type, new.external_attr = old.compress_type, old.external_attr
                with archive.open(new, "w") as target:
                    if part in self._changed:
                        tree = etree.ElementTree(self._roots[part])
                        tree.write(target, encoding="UTF-8", xml_declaration=True, standalone=True)
                    else:
                        with self._archive.open(old) as source:
                            shutil.copyfileobj(source, target)
        return output.getvalue()

    def _check_sizes(self) -> None:
        """The archive's directory tells them, so nothing is unpacked for this."""
        members = self._archive.infolist()
        if sum(info.file_size for info in members) > UNPACKED_BYTES:
            raise self._too_large(f"unpacks to over {UNPACKED_BYTES // 2**20} MiB")
        if len(members) > PARTS:
            raise self._too_large(f"has over {PARTS} parts")
        if any(info.flag_bits & _ENCRYPTED for info in members):
            raise InputError(f"{self.name} is encrypted: save a copy without the password")
        if any(info.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for info in members):
            raise InputError(
                f"{self.name} is packed in a way that Office does not use: save it again"
            )

    def _check_members(self) -> None:
        """Find a damaged picture now, and not when the translation is written."""
        with self._unpacking():
            for info in self._archive.infolist():
                with self._archive.open(info) as member:
                    while member.read(_BLOCK_BYTES):
                        pass

    def _too_large(self, reason: str) -> InputError:
        return InputError(f"{self.name} {reason}, which is the limit: split it")

    @contextmanager
    def _unpacking(self) -> Iterator[None]:
        try:
            yield
        except (BadZipFile, EOFError, NotImplementedError, ValueError, zlib.error):
            message = f"{self.name} is cut off or damaged: copy or download it again"
            raise InputError(message) from None
