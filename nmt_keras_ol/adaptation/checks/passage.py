"""A text as the check reads it."""

import functools
import itertools
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

import regex

from nmt_keras_ol.adaptation.checks.vocabulary import LINKS
from nmt_keras_ol.markup.marks import find_marks, with_letters_spelt
from nmt_keras_ol.markup.segmentation import sentence_spans
from nmt_keras_ol.text.languages import base_language
from nmt_keras_ol.text.spacing import visible
from nmt_keras_ol.text.spans import spliced

MARK = "\ufffc"  # Stands for a placeholder or an address.
WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}_]*")
_WORD_KINDS = ("kept", "address", "placeholder", "weblate")
_INNER_BREAK = regex.compile(r"\n|\p{Sentence_Terminal}\S{0,3}\s|[。！？].")
_ACCENT = regex.compile(r"\p{M}")
_STEM = 4  # Letters
_ALIKE = str.maketrans("kzy", "cci")  # Konzept and concept
_LONGEST_QUOTED = 40  # Characters


@dataclass(frozen=True)
class Passage:
    """A text without its tags, with its words and sentences. Its language has no region."""

    text: str
    language: str

    @classmethod
    def of(cls, text: str, language: str) -> "Passage":
        marks = ((m.start, m.end, MARK if m.kind in _WORD_KINDS else " ") for m in find_marks(text))
        plain = visible(with_letters_spelt(spliced(text, marks)))
        return cls(regex.sub(r"  +", " ", plain).strip(), base_language(language))

    @classmethod
    def joined(cls, parts: "list[Passage]") -> "Passage":
        if len(parts) == 1:
            return parts[0]
        return cls("\n\n".join(part.text for part in parts), parts[0].language)

    @functools.cached_property
    def sentences(self) -> "list[Passage]":
        if not _INNER_BREAK.search(self.text):
            return [self]
        spans = sentence_spans(self.text, self.language)
        return [Passage(self.text[start:end], self.language) for start, end in spans]

    @functools.cached_property
    def stems(self) -> dict[str, list[int]]:
        """By how a word starts, which its cognates share: the letters up to each one's end."""
        found: dict[str, list[int]] = {}
        links = LINKS.get(self.language, {})
        for key, end in zip(self.keys, itertools.accumulate(map(len, self.keys)), strict=True):
            if key in links:
                found.setdefault(links[key], []).append(end)
            elif len(key) >= _STEM or not key.isalpha():
                found.setdefault(unaccented(key).translate(_ALIKE)[:_STEM], []).append(end)
        return found

    @functools.cached_property
    def words(self) -> list[str]:
        return WORD.findall(self.text)

    @functools.cached_property
    def keys(self) -> list[str]:
        """Its words in lower case."""
        return [word.lower() for word in self.words]

    @functools.cached_property
    def key_set(self) -> set[str]:
        return set(self.keys)

    def phrases(self, length: int) -> Iterator[tuple[str, ...]]:
        """Each run of that many keys."""
        return zip(*(self.keys[n:] for n in range(length)), strict=False)

    @functools.cached_property
    def size(self) -> int:
        """Its letters and digits: languages space and punctuate in their own ways."""
        return sum(map(len, self.words)) + self.text.count(MARK)


def unaccented(text: str) -> str:
    """In lower case, and without accents."""
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text.lower()))


def quoted(text: str, from_the_end: bool = False) -> str:
    """Enough of it to find the place, on one line."""
    words = text.replace(MARK, "…").split()
    if len(text := " ".join(words)) <= _LONGEST_QUOTED:
        return f"“{text}”"
    if from_the_end:
        return f"“…{text[-_LONGEST_QUOTED:].split(' ', 1)[-1]}”"
    return f"“{text[:_LONGEST_QUOTED].rsplit(' ', 1)[0]}…”"
