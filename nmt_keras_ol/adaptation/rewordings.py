"""Ways to put a sentence to a model, all with the same words in them."""

import itertools
import re
from collections.abc import Callable
from typing import NamedTuple

from text_to_num import alpha2digit

from nmt_keras_ol.markup.numbers import Languages
from nmt_keras_ol.text.dictionary import uncapitalised
from nmt_keras_ol.text.languages import language_code

# report.txt, max_size and src/main, for which a model is apt to copy the whole sentence
_NAME_OF_CODE = re.compile(r"(?<![\w.])[^\W\d]\w+(?:[._/]\w*[^\W\d]\w+)+")
_ADDED_STOP = re.compile(r"(?<=[^.])(?<!\.\w)\.$")  # Not that of "..." or "U.S."
_SMALLEST_IN_DIGITS = 13


class Rewording(NamedTuple):
    source: str
    undo: Callable[[str], str]  # From its translation to the sentence's; empty if there is none.


def first_wording(sentence: str, languages: Languages) -> Rewording:
    """Round one word in lower case, a model makes up a list or a phrase. It knows headings."""
    if sentence.isalpha() and sentence.islower():
        return Rewording(sentence.capitalize(), lambda text: uncapitalised(text, languages[1]))
    return Rewording(sentence, str)


def rewordings(sentence: str, languages: Languages) -> list[Rewording]:
    """Those that differ from the first."""
    found = [
        Rewording(sentence, str),
        _in_digits(sentence, languages[0]),
        _without_code(sentence),
        _as_a_sentence(sentence, languages[1]),
    ]
    first = first_wording(sentence, languages)
    return list({each.source: each for each in found if each.source != first.source}.values())


def _in_digits(sentence: str, language: str) -> Rewording:
    """A model copies 96 more surely than it translates ninety-six."""
    try:
        return Rewording(alpha2digit(sentence, language_code(language), _SMALLEST_IN_DIGITS), str)
    except ValueError:  # It does not know the language.
        return Rewording(sentence, str)


def _without_code(sentence: str) -> Rewording:
    """Each name becomes a number, as a placeholder does."""
    taken = set(re.findall(r"\d+", sentence))
    numbers = (text for text in map(str, itertools.count(2)) if text not in taken)
    stand_ins = dict(zip(dict.fromkeys(_NAME_OF_CODE.findall(sentence)), numbers, strict=False))
    names = {number: name for name, number in stand_ins.items()}

    def undo(translation: str) -> str:
        text = re.sub(r"\b\d+\b", lambda number: names.get(number[0], number[0]), translation)
        return text if all(text.count(name) == sentence.count(name) for name in stand_ins) else ""

    return Rewording(_NAME_OF_CODE.sub(lambda name: stand_ins[name[0]], sentence), undo)


def _as_a_sentence(fragment: str, target_language: str) -> Rewording:
    """With a capital and a full stop, as most of a model's training text has them."""
    sentence = fragment[0].upper() + fragment[1:] + "." * fragment[-1].isalnum()
    return Rewording(sentence, lambda text: shaped_like(fragment, text, target_language))


def shaped_like(fragment: str, translation: str, language: str) -> str:
    """Without the capital and the full stop that make a sentence of what is only part of one."""
    if not fragment.rstrip(",;:").endswith((".", "!", "?", "。", "…")):
        translation = _ADDED_STOP.sub("", translation)
    if fragment[-1] in ",;:" and translation[-1] not in ",;:":
        translation += fragment[-1]
    return uncapitalised(translation, language) if fragment[0].islower() else translation
