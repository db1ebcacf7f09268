"""Builds the corpus `manuals` from the LibreOffice help (the LibreOffice contributors, MPL-2.0).

    apt-get download libreoffice-help-en-us libreoffice-help-fr
    for package in libreoffice-help-*.deb; do dpkg-deb -x "$package" help; done
    python examples/build_manuals.py help/usr/share/libreoffice/help corpora/manuals

Debian 12's packages, version 7.4.7, give the corpus that the manual measures. Paragraphs are paired
by their HTML id. Splits are whole pages in reading order; `.docs` names each line's page.
"""

import argparse
import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import html

from nmt_keras_ol.text.corpus import write_lines

SENTENCE_END = re.compile(r"(?<=[a-zé)][.!?]) (?=[A-ZÀÉ])")
MOST_WORDS = 50
MOST_LINES = {"train": None, "dev": 500, "test": 1000, "shift-dev": 500, "shift-test": 1000}


def paragraphs(page: Path) -> dict[str, str]:
    tree: Any = html.fromstring(page.read_text(encoding="utf-8"))
    # A page has hidden variants for each operating system and application.
    for variant in tree.xpath('//span[@hidden and not(starts-with(@id, "default"))]'):
        variant.drop_tree()
    found: dict[str, str] = {}
    for node in tree.xpath('//*[starts-with(@id, "par_id") or starts-with(@id, "hd_id")]'):
        found.setdefault(node.get("id"), re.sub(r"[ \t\r\n]+", " ", node.text_content()).strip())
    return found


def pairs(english_page: Path, french_page: Path) -> Iterator[tuple[str, str]]:
    translations = paragraphs(french_page)
    for key, paragraph in paragraphs(english_page).items():
        whole = paragraph, translations.get(key, "")
        english, french = map(SENTENCE_END.split, whole)
        aligned = zip(english, french, strict=True) if len(english) == len(french) else [whole]
        yield from (pair for pair in aligned if is_a_translation(*pair))


def is_a_translation(english: str, french: str) -> bool:
    if not (english and french) or english == french:
        return False
    longest = max(len(english.split()), len(french.split()))
    return longest <= MOST_WORDS and 0.4 < len(french) / len(english) < 3


def split_of(page: str) -> str:
    """The programming manual is a new client's text, of which training sees no page."""
    bucket = int(hashlib.sha256(page.encode()).hexdigest(), 16) % 100
    limits = {"dev": 4, "test": 8, "unused": 12, "train": 100}
    if page.startswith("sbasic/"):
        limits = {"shift-dev": 30, "shift-test": 65, "unused": 100}
    return next(split for split, limit in limits.items() if bucket < limit)


def build(help_folder: Path, output: Path) -> None:
    english, french = help_folder / "en-US" / "text", help_folder / "fr" / "text"
    pages = [path.relative_to(english).as_posix() for path in sorted(english.rglob("*.html"))]
    pages = [page for page in pages if (french / page).exists()]
    if not pages:
        raise SystemExit(f"Error: {help_folder} has no page in both en-US/text and fr/text")
    # Pages embed one another's paragraphs. Each sentence is kept once, training's first.
    rows, seen = defaultdict(list), set()
    for page in sorted(pages, key=lambda page: split_of(page) != "train"):
        for source, target in pairs(english / page, french / page):
            if source not in seen:
                seen.add(source)
                rows[split_of(page)].append((source, target, page))
    for split, most in MOST_LINES.items():
        for column, suffix in enumerate(("en", "fr", "docs")):
            write_lines(output / f"{split}.{suffix}", (row[column] for row in rows[split][:most]))
        print(f"{split}: {len(rows[split][:most])} pairs")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("help_folder", type=Path, help="holds en-US/ and fr/")
    parser.add_argument("output", type=Path)
    build(**vars(parser.parse_args()))
