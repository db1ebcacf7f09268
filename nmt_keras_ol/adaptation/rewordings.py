"""Other ways to give a model a sentence that it has got wrong, with the same words in them."""

import itertools
import re
from collections.abc import Callable
from typing import NamedTuple

from text_to_num import alpha2digit

from nmt_keras_ol.text.languages import language_code

# report.txt, max_size and src/main, for which a model is apt to copy the whole sentence
_NAME_OF_CODE = re.compile(r"(?<![\w.])[^\W\d]\w+(?:[._/]\w*[^\W\d]\w+)+")
_SMALLEST_IN_DIGITS = 13


class Rewording(NamedTuple):
    source: str
    undo: Callable[[str], str]  # From its translation to the sentence's; empty if there is none.


def rewordings(sentence: str, language: str) -> list[Rewording]:
    found = _in_digits(sentence, language), _without_code(sentence), _as_a_sentence(sentence)
    return [each for each in found if each.source != sentence]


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
        return text if all(name in text for name in stand_ins) else ""

    return Rewording(_NAME_OF_CODE.sub(lambda name: stand_ins[name[0]], sentence), undo)


def _as_a_sentence(fragment: str) -> Rewording:
    """A model has seen few words that stand alone, and makes up a list or a heading round one."""

    def undo(translation: str) -> str:
        text = translation if fragment.endswith(".") else translation.rstrip(".")
        return text[:1].lower() + text[1:] if fragment[0].islower() and text[1:].islower() else text

    return Rewording(fragment[0].upper() + fragment[1:] + "." * fragment[-1].isalnum(), undo)
