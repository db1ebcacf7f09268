"""The experiment's three corpora: where their archives are, and how those become splits."""

import hashlib
import html
import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import lxml.html

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.text.codec import clean
from nmt_keras_ol.text.corpora.archives import Archive, read_members

_SENTENCE_END = re.compile(r"(?<=[a-zé)][.!?]) (?=[A-ZÀÉ])")
_MOST_WORDS = 50
_MOST_LINES = {"train": None, "val": 500, "test": 1000, "shift-dev": 500, "shift-test": 1000}
LANGUAGES = ("en", "fr")
Rows = list[tuple[str, ...]]  # A source, a target, and for `manuals` their page


def build_manuals(english_package: Path, french_package: Path) -> dict[str, Rows]:
    """The corpus `manuals`, from the LibreOffice help (the LibreOffice contributors, MPL-2.0).

    Paragraphs are paired by their HTML id. A split is whole pages, in reading order.
    """
    english, french = _pages(english_package), _pages(french_package)
    pages = sorted(english.keys() & french, key=lambda p: (_split_of(p) != "train", p.split("/")))
    # Pages embed one another's paragraphs. Each sentence is kept once, training's first.
    rows: dict[str, Rows] = defaultdict(list)
    seen = set()
    for page in pages:
        for source, target in _page_pairs(english[page], french[page]):
            if source not in seen:
                seen.add(source)
                rows[_split_of(page)].append((source, target, page))
    if not seen:
        raise InputError(f"{english_package} and {french_package} share no page of help")
    return {split: rows[split][:most] for split, most in _MOST_LINES.items()}


def _pages(package: Path) -> dict[str, str]:
    members = read_members(package, lambda name: "/text/" in name and name.endswith(".html"))
    return {name.partition("/text/")[2]: page for name, page in members.items()}


def _paragraphs(page: str) -> dict[str, str]:
    tree: Any = lxml.html.fromstring(page)
    # A page has hidden variants for each operating system and application.
    for variant in tree.xpath('//span[@hidden and not(starts-with(@id, "default"))]'):
        variant.drop_tree()
    found: dict[str, str] = {}
    for node in tree.xpath('//*[starts-with(@id, "par_id") or starts-with(@id, "hd_id")]'):
        found.setdefault(node.get("id"), re.sub(r"[ \t\r\n]+", " ", node.text_content()).strip())
    return found


def _page_pairs(english_page: str, french_page: str) -> Iterator[tuple[str, str]]:
    translations = _paragraphs(french_page)
    for key, paragraph in _paragraphs(english_page).items():
        whole = paragraph, translations.get(key, "")
        english, french = map(_SENTENCE_END.split, whole)
        aligned = zip(english, french, strict=True) if len(english) == len(french) else [whole]
        yield from (pair for pair in aligned if _is_a_translation(*pair))


def _is_a_translation(english: str, french: str) -> bool:
    if not (english and french) or english == french:
        return False
    longest = max(len(english.split()), len(french.split()))
    return longest <= _MOST_WORDS and 0.4 < len(french) / len(english) < 3


def _split_of(page: str) -> str:
    """A page's split. The programming manual is a new client's text, which training never sees."""
    bucket = int(hashlib.sha256(page.encode()).hexdigest(), 16) % 100
    limits = {"val": 4, "test": 8, "unused": 12, "train": 100}
    if page.startswith("sbasic/"):
        limits = {"shift-dev": 30, "shift-test": 65, "unused": 100}
    return next(split for split, limit in limits.items() if bucket < limit)


class PublicCorpus(NamedTuple):
    """A corpus that can be downloaded. `build` takes the paths of its archives."""

    archives: tuple[Archive, Archive]
    build: Callable[[Path, Path], dict[str, Rows]]
    # For each split: sentences, then the words and the vocabulary of each language.
    in_the_thesis: Mapping[str, str]


def _emea(training: Path, summaries: Path) -> dict[str, Rows]:
    stem = "khresmoi-summary-test-set/khresmoi-summary"
    held_out = (_pairs(summaries, f"{stem}-{split}.{{}}") for split in ("dev", "test"))
    return _without_leaks(_pairs(training, "EMEA.en-fr.{}"), *held_out)


def _ted(training: Path, iwslt: Path) -> dict[str, Rows]:
    held_out = (_pairs(iwslt, f"en-fr/IWSLT17.TED.{s}2010.en-fr.{{}}.xml") for s in ("dev", "tst"))
    return _without_leaks(_pairs(training, "TED2013.en-fr.{}"), *held_out)


def _help_package(language: str, sha1: str) -> Archive:
    """Debian's pool drops a version when the next one comes. Its snapshots keep them all."""
    name, pool = f"libreoffice-help-{language}", "https://deb.debian.org/debian/pool/main"
    current = f"{pool}/libr/libreoffice/{name}_7.4.7-1+deb12u14_all.deb"
    return Archive(f"{name}.deb", (current, f"https://snapshot.debian.org/file/{sha1}"))


_OPUS = "https://object.pouta.csc.fi/OPUS-{}/moses/en-fr.txt.zip"
_KHRESMOI = "http://www.statmt.org/wmt14/medical-task/khresmoi-summary-test-set.tgz"
_IWSLT = "https://raw.githubusercontent.com/hlt-mt/WIT3/master/archive/2017-01-trnted/texts/en/fr/en-fr.tgz"
CORPORA = {
    "manuals": PublicCorpus(
        (
            _help_package("en-us", "d4ccd840972b4de88129de9268cfdde5fa039296"),
            _help_package("fr", "a9443698722e4ab13e1e947466b1ebd5a84247c9"),
        ),
        build_manuals,
        dict(train="52k", val="984", test="994"),  # Of the Xerox manuals
    ),
    "emea": PublicCorpus(
        (
            Archive("emea-en-fr.zip", (_OPUS.format("EMEA/v3"),)),
            Archive("khresmoi-summary-test-set.tgz", (_KHRESMOI,)),
        ),
        _emea,
        dict(
            train="319k 4.2M 52k 4.8M 59.3k",
            val="500 10.3k 2.8k 12.3k 2.9k",
            test="1k 21.4k 4.5k 25.7k 4.5k",
        ),
    ),
    "ted": PublicCorpus(
        (
            Archive("ted2013-en-fr.zip", (_OPUS.format("TED2013/v1.1"),)),
            Archive("iwslt2017-en-fr.tgz", (_IWSLT,)),
        ),
        _ted,
        dict(
            train="159k 2.17M 46.7k 2.3M 58.2k",
            val="887 21.3k 3.4k 21.8k 3.9k",
            test="1.7k 33.5k 4.9k 35.7k 4.9k",
        ),
    ),
}


def _without_leaks(train: Rows, val: Rows, test: Rows) -> dict[str, Rows]:
    """The splits. Training keeps each pair once, and none whose source is in the other two."""
    held_out = {_letters(source) for source, _ in val + test}
    train = [pair for pair in dict.fromkeys(train) if _letters(pair[0]) not in held_out]
    return {"train": train, "val": val, "test": test}


def _letters(sentence: str) -> str:
    """A sentence without its spacing, punctuation and case, in which publishers differ."""
    return re.sub(r"\W+", "", sentence.casefold())


def _pairs(archive: Path, member: str) -> Rows:
    """The pairs of two files in an archive. `member` is their name, with {} for the language."""
    names = [member.format(language) for language in LANGUAGES]
    texts = read_members(archive, names.__contains__)
    if len(texts) < len(names):
        raise InputError(f"{archive} lacks {' or '.join(names)}")
    sources, targets = (_lines(name, texts[name]) for name in names)
    if len(sources) != len(targets) or not sources:
        raise InputError(
            f"{archive}: {names[0]} has {len(sources)} lines and {names[1]} has {len(targets)}"
        )
    return [pair for pair in zip(sources, targets, strict=True) if all(pair)]


def _lines(name: str, text: str) -> list[str]:
    if name.endswith(".xml"):  # Only in name: a bare & is common in such files.
        return [clean(html.unescape(s)) for s in re.findall(r"<seg [^>]*>(.*?)</seg>", text, re.S)]
    return list(map(clean, io.StringIO(text, newline="\n")))
