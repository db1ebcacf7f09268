"""Translating texts that may have several lines."""

from collections.abc import Sequence

from nmt_keras_ol.decoding.translator import Translator
from nmt_keras_ol.text.formats.base import spaced_like


def translate_keeping_lines(translator: Translator, texts: Sequence[str]) -> list[str]:
    """Line by line, each with its outer spaces, unless the memory has the whole text."""
    memory = translator._memory
    known = [memory.exact(text) if memory else None for text in texts]
    unknown = (text for text, whole in zip(texts, known, strict=True) if not whole)
    lines = [line for text in unknown for line in text.split("\n") if line.strip()]
    found = dict(zip(lines, map(spaced_like, lines, translator.translate(lines)), strict=True))
    return [
        spaced_like(text, whole) if whole else "\n".join(found.get(s, s) for s in text.split("\n"))
        for text, whole in zip(texts, known, strict=True)
    ]
