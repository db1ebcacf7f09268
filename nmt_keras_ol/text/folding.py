"""Folding a text's capitals, spaces and apostrophes, so that a look-up ignores them."""

import re
import unicodedata

_APOSTROPHES = re.compile("[’‘ʼ`´′＇]")


def folded(text: str) -> str:
    """The same whatever its capitals, its spaces and its kind of apostrophe."""
    text = unicodedata.normalize("NFC", text.casefold())
    return " ".join(_APOSTROPHES.sub("'", text).split())
