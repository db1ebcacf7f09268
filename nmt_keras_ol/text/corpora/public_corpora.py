"""EMEA and TED: where their archives are, and how they become six text files."""

import html
import io
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.text.codec import clean

LANGUAGES = ("en", "fr")
Pairs = list[tuple[str, str]]


class Archive(NamedTuple):
    name: str  # On disk and on a mirror. Two publishers' names are the same.
    address: str


class Part(NamedTuple):
    """One split. The thesis's counts are sentences, then words and vocabulary of each language."""

    archive: Archive
    member: str  # With {} for the language.
    in_the_thesis: tuple[str, str, str, str, str]


_OPUS = "https://object.pouta.csc.fi"
_EMEA = Archive("emea-en-fr.zip", f"{_OPUS}/OPUS-EMEA/v3/moses/en-fr.txt.zip")
_TED = Archive("ted2013-en-fr.zip", f"{_OPUS}/OPUS-TED2013/v1.1/moses/en-fr.txt.zip")
_KHRESMOI = Archive(
    "khresmoi-summary-test-set.tgz",
    "http://www.statmt.org/wmt14/medical-task/khresmoi-summary-test-set.tgz",
)
_IWSLT = Archive(
    "iwslt2017-en-fr.tgz",
    "https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-trnted/texts/en/fr/en-fr.tgz",
)
_SUMMARY, _TALKS = "khresmoi-summary-test-set/khresmoi-summary", "en-fr/IWSLT17.TED"
CORPORA: dict[str, dict[str, Part]] = {
    "emea": {
        "train": Part(_EMEA, "EMEA.en-fr.{}", ("319k", "4.2M", "52k", "4.8M", "59.3k")),
        "val": Part(_KHRESMOI, _SUMMARY + "-dev.{}", ("500", "10.3k", "2.8k", "12.3k", "2.9k")),
        "test": Part(_KHRESMOI, _SUMMARY + "-test.{}", ("1k", "21.4k", "4.5k", "25.7k", "4.5k")),
    },
    "ted": {
        "train": Part(_TED, "TED2013.en-fr.{}", ("159k", "2.17M", "46.7k", "2.3M", "58.2k")),
        "val": Part(
            _IWSLT, _TALKS + ".dev2010.en-fr.{}.xml", ("887", "21.3k", "3.4k", "21.8k", "3.9k")
        ),
        "test": Part(
            _IWSLT, _TALKS + ".tst2010.en-fr.{}.xml", ("1.7k", "33.5k", "4.9k", "35.7k", "4.9k")
        ),
    },
}


def split_corpus(parts: Mapping[str, Part], archives: Path) -> dict[str, Pairs]:
    """Training keeps each pair once, and none whose source is in the other splits."""
    splits = {name: _pairs(part, archives / part.archive.name) for name, part in parts.items()}
    held_out = {_letters(source) for name in ("val", "test") for source, _ in splits[name]}
    unique = dict.fromkeys(splits["train"])
    return splits | {"train": [pair for pair in unique if _letters(pair[0]) not in held_out]}


def _letters(sentence: str) -> str:
    """Publishers differ in how they space and case the same sentence."""
    return re.sub(r"\W+", "", sentence.casefold())


def _pairs(part: Part, archive: Path) -> Pairs:
    names = [part.member.format(language) for language in LANGUAGES]
    try:
        sources, targets = (list(_lines(archive, name)) for name in names)
    except KeyError:
        raise InputError(f"{archive} lacks {' or '.join(names)}") from None
    except (EOFError, OSError, UnicodeError, tarfile.TarError, zipfile.BadZipFile, zlib.error):
        raise InputError(f"{archive} is damaged: delete it, and run again") from None
    if len(sources) != len(targets) or not sources:
        raise InputError(
            f"{archive}: {names[0]} has {len(sources)} lines and {names[1]} has {len(targets)}"
        )
    return [pair for pair in zip(sources, targets, strict=True) if all(pair)]


def _lines(archive: Path, member: str) -> Iterator[str]:
    if archive.suffix == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            content = zipped.read(member)
    else:
        with tarfile.open(archive) as tar:
            content = (tar.extractfile(member) or io.BytesIO()).read()
    text = content.decode("utf-8-sig")
    if member.endswith(".xml"):  # Only in name: a bare & is common in such files.
        return map(clean, map(html.unescape, re.findall(r"<seg [^>]*>(.*?)</seg>", text, re.S)))
    return map(clean, io.StringIO(text, newline="\n"))
