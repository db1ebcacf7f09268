"""GLOSSARY_FILES: read and checked at once, and later put into a translator's glossary."""

from collections.abc import Sequence
from pathlib import Path

from nmt_keras_ol.command.terminal import Terminal
from nmt_keras_ol.formats.bilingual.base import Pair
from nmt_keras_ol.formats.glossaries.reading import glossary_at
from nmt_keras_ol.formats.parallel import Reader


def terms_in_files(paths: Sequence[Path], reader: Reader, terminal: Terminal) -> list[Pair]:
    found = []
    for path in paths:
        terms, warnings = glossary_at(path, reader.languages, reader.encoding)
        for warning in warnings:
            terminal.warn(warning)
        # With no header, only the reader of this line can tell that the columns are reversed.
        count = "1 term" if len(terms) == 1 else f"{len(terms):,} terms"
        terminal.log(f"Glossary: {count} in {path}. The first: {' is '.join(terms[0])}")
        found += terms
    return found
