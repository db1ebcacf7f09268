"""Dictionaries and pretrained word vectors, as text or as NMT-Keras stored them."""

import pickle
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.text.corpus import iterate_lines


def read_dictionary(path: Path) -> dict[str, str]:
    """A `.pkl` dict, or lines of `word<TAB>translation`."""
    if path.suffix == ".pkl":
        entries = _unpickle(path)
        if not all(isinstance(text, str) for entry in entries.items() for text in entry):
            raise InputError(f"{path} must map each word to one translation")
        return entries
    entries = {}
    for number, line in enumerate(iterate_lines(path), 1):
        fields = [field.strip() for field in line.strip().split("\t")]
        if len(fields) == 2:
            entries[fields[0]] = fields[1]
        elif line.strip():
            raise InputError(f"{path}, line {number}: expected a word, a tab and a translation")
    return entries


def read_vectors(
    path: Path, wanted: Collection[str] | None, size: int, encoding: str = "utf-8"
) -> Iterator[tuple[str, NDArray[np.float32]]]:
    """The vectors of the `wanted` words (None: all), from GloVe or word2vec text or `.npy`."""
    if path.suffix == ".npy":
        entries: Iterator[Any] = ((f"word {w!r}", w, v) for w, v in _unpickle(path).items())
    else:
        entries = _text_vectors(path, encoding)
    for place, word, numbers in entries:
        if wanted is None or word in wanted:
            try:
                vector = np.asarray_chkfinite(numbers, np.float32).reshape(size)
            except ValueError:
                raise InputError(
                    f"{path}, {place}: expected {size} numbers, the embedding size"
                ) from None
            yield word, vector


def _text_vectors(path: Path, encoding: str) -> Iterator[tuple[str, str, list[str]]]:
    for number, line in enumerate(iterate_lines(path, encoding), 1):
        word, *numbers = line.strip().replace("\t", " ").split(" ")
        is_word2vec_header = number == 1 and len(numbers) == 1 and word.isdigit()
        if word and not is_word2vec_header:
            yield f"line {number}", word, numbers


class _DataOnly(pickle.Unpickler):
    """An unpickler of strings, containers and arrays. It runs no other code that a file names."""

    _ALLOWED = frozenset(
        {("numpy", "ndarray"), ("numpy", "dtype"), ("_codecs", "encode")}
        | {(f"numpy.{core}.multiarray", "_reconstruct") for core in ("core", "_core")}
    )

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in self._ALLOWED:
            raise pickle.UnpicklingError(f"it holds {module}.{name}, which is not plain data")
        return super().find_class(module.replace(".core.", "._core."), name)


def _unpickle(path: Path) -> dict[Any, Any]:
    try:
        with path.open("rb") as file:
            if path.suffix == ".npy":  # A header, and then a pickled array that holds one dict.
                np.lib.format.read_magic(file)
                np.lib.format.read_array_header_1_0(file)
            content = _DataOnly(file, encoding="latin1").load()
        return dict(content.item() if isinstance(content, np.ndarray) else content)
    except (OSError, EOFError, TypeError, ValueError, pickle.UnpicklingError) as error:
        raise InputError(f"Cannot read {path} as a dict of words: {error}") from error
