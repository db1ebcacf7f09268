"""A segment as a model should see it, and the way back from the model's translation."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace

from nmt_keras_ol.markup import icu
from nmt_keras_ol.markup.accelerators import Accelerator, find_accelerator
from nmt_keras_ol.markup.casing import Recased, Truecaser, in_capitals
from nmt_keras_ol.markup.markup import Markup
from nmt_keras_ol.markup.placement import Links, restore, translated_spans
from nmt_keras_ol.text.codec import Codec, clean
from nmt_keras_ol.text.languages import base_language
from nmt_keras_ol.text.spacing import visible


@dataclass(frozen=True)
class ModelView:
    """A source without its marks and in its usual case. Of an ICU message, one wording."""

    markup: Markup
    casing: Recased
    target_caser: Truecaser | None = None  # None: the model sees all text as it is.
    accelerator: Accelerator | None = None

    @property
    def plain(self) -> str:
        return self.markup.plain

    def hide(self, translation: str) -> str:
        """A translation of this source, as the model should learn it."""
        if self.target_caser is None:
            return translation
        if self.accelerator:
            translation = self.accelerator.removed_from(translation)
        plain = self.markup.hide(icu.usual_wording(translation))
        return self.target_caser.lowered(plain) if self.casing.capitals else plain

    def reveal(self, plain: str, links: Callable[[str, str], Links | None], typed: str = "") -> str:
        """The model's translation with its capitals and marks. It starts with `hide(typed)`."""
        if self.accelerator:
            unmarked = self.accelerator.removed_from(typed)
            text = replace(self, accelerator=None).reveal(plain, links, unmarked)
            return self.accelerator.put_into(typed + text[len(unmarked) :], len(typed))
        if not (self.markup.marks or self.casing.capitals or typed):
            return plain
        found = functools.cache(functools.partial(links, self.plain, plain))
        if self.casing.capitals:
            spans = [(0, len(plain))]
            if not self.casing.is_all_capitals:
                spans = translated_spans(self.plain, self.casing.capitals, plain, found)
            start = len(self.hide(typed))
            untyped = [(max(a, start), max(b, start)) for a, b in spans]
            plain = in_capitals(plain, untyped, self.plain)
        return restore(self.markup, plain, found, typed)


class ModelViews:
    """Makes the view of each source. Unless `protects`, marks and capitals stay."""

    def __init__(self, codec: Codec, protects: bool) -> None:
        self._protects = protects
        self._language = base_language(codec.source_language)
        # A digit that has no subword of its own would only derail the sentence.
        pieces = codec.source_tokenizer.split("2")
        self._knows_numbers = any("2" in piece and "<0x" not in piece for piece in pieces)
        self._source_caser = Truecaser(codec.source_tokenizer, codec.source_language)
        self._target_caser = Truecaser(codec.target_tokenizer, codec.target_language)

    def of(self, source: str, tidied: bool = True) -> ModelView:
        """Unless `tidied`, invisible characters and the sign of an access key stay."""
        source, accelerator = clean(visible(source) if tidied else source), None
        if not self._protects:
            return ModelView(Markup(source), Recased(source))
        if tidied and (accelerator := find_accelerator(source, self._language)):
            source = accelerator.removed_from(source)
        markup = Markup.of(icu.usual_wording(source), self._language, self._knows_numbers)
        casing = self._source_caser.recase(markup.plain)
        markup = replace(markup, plain=casing.text)
        return ModelView(markup, casing, self._target_caser, accelerator)
