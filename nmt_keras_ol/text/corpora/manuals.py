"""The corpus `manuals`, built from the LibreOffice help (the LibreOffice contributors, MPL-2.0).

Paragraphs are paired by their HTML id. A split is whole pages, in reading order.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import html

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.text.corpora.archives import read_members

_SENTENCE_END = re.compile(r"(?<=[a-zé)][.!?]) (?=[A-ZÀÉ])")
_MOST_WORDS = 50
_MOST_LINES = {"train": None, "val": 500, "test": 1000, "shift-dev": 500, "shift-test": 1000}


def build_manuals(english_package: Path, french_package: Path) -> dict[str, list[tuple[str, ...]]]:
    """For each split, its rows of a source, a target and the name of their page."""
    english, french = _pages(english_package), _pages(french_package)
    pages = sorted(english.keys() & french, key=lambda p: (_split_of(p) != "train", p.split("/")))
    # Pages embed one another's paragraphs. Each sentence is kept once, training's first.
    rows: dict[str, list[tuple[str, ...]]] = defaultdict(list)
    seen = set()
    for page in pages:
        for source, target in _pairs(english[page], french[page]):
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
    tree: Any = html.fromstring(page)
    # A page has hidden variants for each operating system and application.
    for variant in tree.xpath('//span[@hidden and not(starts-with(@id, "default"))]'):
        variant.drop_tree()
    found: dict[str, str] = {}
    for node in tree.xpath('//*[starts-with(@id, "par_id") or starts-with(@id, "hd_id")]'):
        found.setdefault(node.get("id"), re.sub(r"[ \t\r\n]+", " ", node.text_content()).strip())
    return found


def _pairs(english_page: str, french_page: str) -> Iterator[tuple[str, str]]:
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
