"""Which plural form of a language translates a message's singular, and which its plural."""

import gettext
import re
from collections.abc import Callable
from dataclasses import dataclass

from babel.core import Locale, UnknownLocaleError
from babel.messages.plurals import PLURALS

from nmt_keras_ol.text.languages import base_language

_HEADER = re.compile(r"nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]+)")
_SMALL_NUMBERS = range(200)
_NUMBERS = [*_SMALL_NUMBERS, 1_000_000]  # French and Spanish have a form for millions.
_CLDR_ORDER = ("zero", "one", "two", "few", "many", "other")


@dataclass(frozen=True)
class PluralRule:
    """Which of a language's `count` plural forms goes with each number."""

    count: int
    forms: tuple[int, ...]  # Of each of `_NUMBERS`

    @classmethod
    def of_header(cls, plural_forms: str) -> "PluralRule | None":
        """From gettext's Plural-Forms, if it is valid."""
        if not (match := _HEADER.search(plural_forms)):
            return None
        try:
            return cls._of(int(match[1]), gettext.c2py(match[2].strip()))
        except (ArithmeticError, ValueError):
            return None

    @classmethod
    def in_cldr_order(cls, language: str, count: int) -> "PluralRule":
        """For forms that come with no rule. They are in Unicode's order: zero, one, … other."""
        try:
            category = Locale.parse(base_language(language)).plural_form
        except (UnknownLocaleError, ValueError):
            category = Locale("en").plural_form
        used = sorted(set(map(category, _SMALL_NUMBERS)), key=_CLDR_ORDER.index)
        forms = {name: form for form, name in enumerate(used)} | {"other": count - 1}
        return cls._of(count, lambda n: forms.get(category(n), count - 1))

    @classmethod
    def _of(cls, count: int, form_of: Callable[[int], int]) -> "PluralRule":
        return cls(count, tuple(min(max(form_of(n), 0), count - 1) for n in _NUMBERS))

    @property
    def plural_form(self) -> int:
        """The form that is most like an English plural."""
        return next((form for form in self.forms[5:] if form != self.forms[1]), self.forms[5])

    def singular_form(self, singular: str, plural: str) -> int | None:
        """The form for 1, unless it also serves numbers that `singular` cannot express.

        Japanese has one form for all. Russian's first is also for 21, so it translates "%d file"
        but not "One file".
        """
        form = self.forms[1]
        if form in (self.forms[2], self.plural_form):
            return None
        has_the_number = all(singular.count(sign) >= plural.count(sign) for sign in "%{")
        return form if has_the_number or form not in self.forms[2:] else None

    def examples(self, form: int) -> str:
        """Such as "2, 3, 4…"."""
        numbers = [str(n) for n, own in zip(_NUMBERS, self.forms, strict=True) if own == form]
        return ", ".join(numbers) if len(numbers) <= 3 else ", ".join(numbers[:3]) + "…"


def usual_header(language: str) -> str:
    """The Plural-Forms that gettext's catalogues have for a language."""
    region = re.sub(r"[-_](\w\w)\b.*", lambda match: f"_{match[1].upper()}", language.lower())
    known = PLURALS.get(region) or PLURALS.get(base_language(language))
    count, expression = known or (2, "(n != 1)")
    if not known and len(set(PluralRule.in_cldr_order(language, 6).forms)) == 1:
        count, expression = 1, "0"
    return f"nplurals={count}; plural={expression};"
