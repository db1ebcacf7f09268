"""Characters that nobody sees, and that make a model read one word as two."""

import regex

# Soft hyphens, zero-width spaces and marks of direction. The two joiners are part of the spelling
# in Persian, Indic scripts and emoji, so they go only from alphabets that never use them.
_ALPHABET = r"[\p{Latin}\p{Greek}\p{Cyrillic}]"
_INVISIBLE = regex.compile(
    r"[\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]"
    rf"|(?<={_ALPHABET})[\u200c\u200d]+|(?<!\S)[\u200c\u200d]+(?={_ALPHABET})"
)


def visible(text: str) -> str:
    return _INVISIBLE.sub("", text)
