"""What an English word is in its sentence: the term for "a file" is none for "file the report"."""

import re
from typing import Literal

from nmt_keras_ol.adaptation.terms.words import Key, is_function_word, stop_words, word_set
from nmt_keras_ol.text.dictionary import (
    english_readings,
    lemma,
)
from nmt_keras_ol.text.languages import language_code

Role = Literal["noun", "verb"] | None  # None: it may be either, or neither.
DETERMINERS = word_set("the a an my your his its our their each every any no another")
_PREPOSITIONS = word_set("of in on for with from by at into per between")
_BEFORE_A_VERB = word_set(
    "i you we they he she can cannot could must may might shall should will would please not"
    " t never"
)
_OBJECTS = DETERMINERS | word_set("it them this these those all me us him")
# The dictionary lists them as nouns or verbs.
_GRAMMATICAL = word_set(
    "i you he she it we they me him her us them your his its our their this that these those"
    " which what who while itself one other others all any some each both either such first"
    " last next above below given following like"
)
_PRODUCT = re.compile(r"(Windows(?! are\b)|Excel|Apple|Android)\b")
_IDIOMS = {
    *("for example", "for instance", "in addition", "in fact", "in particular", "of course"),
    *("in order to", "in case of", "in front of", "by means of", "on account of", "in terms of"),
}


def role_in(text: Key, run: range, language: str) -> Role:
    """That of a single word in an English sentence, by the words beside it."""
    if language_code(language) != "en" or len(run) != 1:
        return None
    readings = english_readings(text[run.start])
    if "NOUN" not in readings:
        return "verb" if "VERB" in readings else None
    if "VERB" not in readings:
        return "noun" if len(readings) == 1 else None
    *_, earlier, before = ("", "", *text[: run.start])
    after = text[run.stop] if run.stop < len(text) else ""
    if before in DETERMINERS or (before in _PREPOSITIONS and after not in _OBJECTS):
        return "noun"
    is_an_object = after in _OBJECTS or is_a_plural(after, "en")
    if before in _BEFORE_A_VERB or (before == "to" and is_an_object):
        return "verb"
    if earlier in DETERMINERS and "ADJ" in english_readings(before):
        return "noun"
    if after in _OBJECTS and earlier not in DETERMINERS:
        return "verb"
    return "noun" if after in ("of", "is", "are") else None


def is_in_an_idiom(text: Key, run: range, language: str) -> bool:
    """As "example" is in "for example", which no term is meant for."""
    if language_code(language) != "en" or len(run) != 1 or not run.start:
        return False
    words = text[run.start - 1 : run.stop + 1]
    is_a_preposition = words[1] == "using" and words[0] not in ("is", "are", "be", "when", "before")
    return is_a_preposition or " ".join(words[:2]) in _IDIOMS or " ".join(words) in _IDIOMS


def is_a_product(text: str) -> bool:
    """Whether it begins with the name of one that is a common word too, as "Windows" is."""
    return bool(_PRODUCT.match(text))


def can_be_a_term(word: str, language: str) -> bool:
    """A noun, a verb, an adjective or a name."""
    if language_code(language) != "en" or is_function_word(word, language):
        return not is_function_word(word, language)
    kinds = english_readings(word).keys()
    if word not in stop_words(language):
        return word[0].isalpha() and set(kinds) != {"ADV"}
    return bool(kinds & {"NOUN", "VERB"}) and "AUX" not in kinds and word not in _GRAMMATICAL


def is_a_modifier(text: Key, run: range, language: str) -> bool:
    """Whether an English noun follows it, as in "line break"."""
    if language_code(language) != "en" or run.stop == len(text):
        return False
    after, next_one = text[run.stop], range(run.stop, run.stop + 1)
    is_telling = "NOUN" in english_readings(after) and not is_function_word(after, "en")
    return is_telling and after not in _OBJECTS and role_in(text, next_one, "en") != "verb"


def is_a_plural(word: str, language: str) -> bool | None:
    """None unless it is an English noun."""
    if language_code(language) != "en":
        return None
    if singulars := english_readings(word).get("NOUN"):
        return word not in singulars
    is_new = not english_readings(word) and lemma(word, "en")  # Such as "macros"
    return lemma(word, "en") == word[:-1] if is_new else None


def conflict(one: Role, other: Role) -> bool:
    return {one, other} == {"noun", "verb"}
