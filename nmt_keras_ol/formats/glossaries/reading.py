"""Reading a glossary. The ending of the name tells the format."""

import os
import warnings
from collections.abc import Iterator
from pathlib import Path, PurePath

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.bilingual.base import Pair
from nmt_keras_ol.formats.glossaries.listing import Concept, GlossaryFile, chosen_terms
from nmt_keras_ol.formats.glossaries.tables import spreadsheet_concepts, text_concepts
from nmt_keras_ol.formats.glossaries.tbx import tbx_concepts
from nmt_keras_ol.formats.pair_files import open_binary
from nmt_keras_ol.text.languages import Languages


def read_glossary(
    path: str | os.PathLike[str],
    source_language: str,
    target_language: str,
    encoding: str = "utf-8",
) -> list[Pair]:
    """The (term, translation) pairs of a CSV, tab-separated, XLSX, XLS, ODS or TBX glossary.

    Each term comes once. A `UserWarning` tells of terms with several translations, or none.
    `encoding` is for CSV and tab-separated text; the other formats state their own.
    """
    glossary = glossary_at(Path(path), (source_language, target_language), encoding)
    for warning in glossary.warnings:
        warnings.warn(warning, stacklevel=2)
    return glossary.terms


def glossary_at(path: Path, languages: Languages, encoding: str) -> GlossaryFile:
    with open_binary(path) as file:
        return glossary_in(file.read(), str(path), languages, encoding)


def glossary_in(content: bytes, name: str, languages: Languages, encoding: str) -> GlossaryFile:
    if not content.strip():
        raise InputError(f"{name} is empty")
    glossary = chosen_terms(_concepts(content, name, languages, encoding), name, languages[1])
    if not glossary.terms:
        why = "".join(f". {warning.removeprefix(f'{name}: ')}" for warning in glossary.warnings)
        raise InputError(
            f"{name} has no {languages[0]} term with a translation into {languages[1]}{why}"
        )
    return glossary


def _concepts(content: bytes, name: str, languages: Languages, encoding: str) -> Iterator[Concept]:
    match PurePath(name).suffix.lower():
        case ".tbx" | ".tbxm" | ".xml":
            return tbx_concepts(content, name, languages)
        case ".xlsx" | ".xlsm" | ".xls" | ".ods":
            return spreadsheet_concepts(content, name, languages)
        case ".csv" | ".tsv" | ".tab" | ".txt" | ".utf8" | "":
            return text_concepts(content, name, languages, encoding)
    raise InputError(f"{name} is not a glossary: save it as .csv, .tsv, .txt, .xlsx or .tbx")
