"""The words that Trados's plugin writes for tags, as the inline tags of an .sdlxliff file."""

import re
from typing import NamedTuple

_SPACED_WORD = re.compile(r"(?:^| )(PLACEHOLDER|TAGPAIRSTART|TAGPAIREND)(?: |$)")
_TAG = re.compile(r'(<x id="\d+"/>|<g id="\d+">|</g>)')


class Runs(NamedTuple):
    """A text cut at its tags. There is one more of `texts`, which may be empty, than of `tags`."""

    texts: list[str]
    tags: list[str]

    @classmethod
    def of_words(cls, text: str) -> "Runs":
        """The plugin has put a space of its own on either side of each word."""
        parts, tags = _SPACED_WORD.split(text), []
        for number, word in enumerate(parts[1::2], 1):
            as_tag = {"PLACEHOLDER": f'<x id="{number}"/>', "TAGPAIRSTART": f'<g id="{number}">'}
            tags.append(as_tag.get(word, "</g>"))
        return cls(parts[::2], tags)

    @classmethod
    def of_tags(cls, text: str) -> "Runs":
        parts = _TAG.split(text)
        return cls(parts[::2], parts[1::2])

    @property
    def tagged(self) -> str:
        return "".join(text + tag for text, tag in zip(self.texts, [*self.tags, ""], strict=True))

    @property
    def names(self) -> list[str]:
        """Of the tags. An end is named by its start, since all ends look alike."""
        names: list[str] = []
        starts: list[str] = []
        for tag in self.tags:
            names.append(f"/{starts.pop()}" if tag == "</g>" and starts else tag)
            if tag.startswith("<g"):
                starts.append(tag)
        return names

    def with_tags_of(self, source: "Runs") -> "Runs":
        """The words say nothing of which tag is which, so those of a kind keep their order."""
        waiting, tags = list(source.tags), []
        for tag in self.tags:
            own = next((each for each in waiting if each[:2] == tag[:2]), None)
            tags.append(waiting.pop(waiting.index(own)) if own else "")
        return Runs(self.texts, tags)
