"""A word's part of speech, number and dictionary form, in a source and in a translation.

The term for "a file" is none for "file the report". In a source, only English is analysed.
"""

import re
from collections.abc import Sequence
from typing import Literal

from nmt_keras_ol.adaptation.terms.term import Term
from nmt_keras_ol.adaptation.terms.words import Key, is_function_word, key_of, word_set
from nmt_keras_ol.text.dictionary import (
    english_readings,
    has_dictionary,
    is_infinitive,
    lemma,
    lemmas,
    stop_words,
)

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
_ARTICLES = {
    "en": DETERMINERS,
    "fr": word_set("le la les un une des du au aux ce cet cette ces"),
}
_TWO_FORMS_TO_A_NOUN = frozenset({"ca", "es", "fr", "gl", "it", "pt"})


def role_in(text: Key, run: range, language: str) -> Role:
    """That of a single word in an English sentence, by the words beside it."""
    if language != "en" or len(run) != 1:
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
    if language != "en" or len(run) != 1 or not run.start:
        return False
    words = text[run.start - 1 : run.stop + 1]
    is_a_preposition = words[1] == "using" and words[0] not in ("is", "are", "be", "when", "before")
    return is_a_preposition or " ".join(words[:2]) in _IDIOMS or " ".join(words) in _IDIOMS


def is_a_product(text: str) -> bool:
    """Whether it begins with the name of one that is a common word too, as "Windows" is."""
    return bool(_PRODUCT.match(text))


def can_be_a_term(word: str, language: str) -> bool:
    """A noun, a verb, an adjective or a name."""
    if language != "en" or is_function_word(word, language):
        return not is_function_word(word, language)
    kinds = english_readings(word).keys()
    if word not in stop_words(language):
        return word[0].isalpha() and set(kinds) != {"ADV"}
    return bool(kinds & {"NOUN", "VERB"}) and "AUX" not in kinds and word not in _GRAMMATICAL


def is_a_modifier(text: Key, run: range, language: str) -> bool:
    """Whether an English noun follows it, as in "line break"."""
    if language != "en" or run.stop == len(text):
        return False
    after, next_one = text[run.stop], range(run.stop, run.stop + 1)
    is_telling = "NOUN" in english_readings(after) and not is_function_word(after, "en")
    return is_telling and after not in _OBJECTS and role_in(text, next_one, "en") != "verb"


def is_a_plural(word: str, language: str) -> bool | None:
    """None unless it is an English noun."""
    if language != "en":
        return None
    if singulars := english_readings(word).get("NOUN"):
        return word not in singulars
    is_new = not english_readings(word) and lemma(word, "en")  # Such as "macros"
    return lemma(word, "en") == word[:-1] if is_new else None


def conflict(one: Role, other: Role) -> bool:
    return {one, other} == {"noun", "verb"}


def role_of(term: Term, language: str) -> Role:
    """That of a glossary's term, which is in its dictionary form."""
    if language == "de":
        last = term.target.replace("-", " ").split()[-1]
        if last[0].isupper():  # Unless a cell's capital hides an infinitive, as in "Speichern".
            is_either = term.source[0].isupper() and is_infinitive(last.lower(), language)
            return None if is_either else "noun"
        return "verb" if is_infinitive(last, language) else None
    if language in _TWO_FORMS_TO_A_NOUN and has_dictionary(language):
        first = next((w for w in key_of(term.target) if not is_function_word(w, language)), "")
        return "verb" if first and is_infinitive(first, language) else "noun"
    return None


def looks_like_a_noun(words: str, translation: str, language: str) -> bool | None:
    """Whether these words of a translation are one. None in a language that gives no sign."""
    first = (*key_of(words), "")[0]
    if language == "de":
        last = words.replace("-", " ").split()[-1]
        is_inside = translation.find(last) > 0
        return last[0].isupper() and (is_inside or not is_infinitive(last.lower(), language))
    if language not in _ARTICLES:
        return None
    before = ("", *key_of(translation[: max(translation.find(words), 0)]))[-1]
    has_an_article = before in _ARTICLES[language]
    return has_an_article or not lemma(first, language) or is_a_noun_form(first, language)


def has_a_meaning(word: str, language: str) -> bool:
    """The lists of stop words have a few nouns too, such as "nom" and "Zeit"."""
    return word.lower() not in stop_words(language) or is_a_noun_form(word, language)


def is_a_noun_form(word: str, language: str) -> bool:
    """Whether the dictionary shows it to be one: by a German capital, or by a plural."""
    if language == "de":
        return word[0].isupper() and (lemma(word.lower(), language) or "")[:1].isupper()
    word = word.lower()
    base = word.removesuffix("s")
    return len(base) > 2 and lemma(f"{base}s", language) == base == lemma(base, language)


def is_a_verb(words: Sequence[str], language: str) -> bool:
    """Whether one of them is a form of a verb, in a language whose infinitives `role_of` knows."""
    bases = (base for word in words for base in lemmas(word, language))
    return any(is_infinitive(base, language) for base in bases)


def singular(noun: str, language: str, is_plural: bool | None = None) -> str:
    """A noun as a dictionary has it."""
    if is_plural is False and language == "de" and not noun.endswith(("s", "n")):
        return noun  # "Spalte" is a word of its own, though it is also the plural of "Spalt".
    if language == "en":
        singulars = english_readings(noun.lower()).get("NOUN", (noun.lower(),))
        return noun if noun.lower() in singulars else _with_its_capital(noun, singulars[0])
    found = lemma(noun, language) or noun
    if len(found) < len(noun) or (len(found) == len(noun) and found[0].isupper()):
        return _with_its_capital(noun, found)
    is_taken_for_a_verb = len(noun) > 1 and noun[-1] == "s" and found.lower() != noun.lower()
    return noun[:-1] if is_taken_for_a_verb else noun


def infinitive(verb: str, language: str) -> str | None:
    if language == "en":
        return next(iter(english_readings(verb.lower()).get("VERB", ())), None)
    found = sorted(base for base in lemmas(verb, language) if is_infinitive(base, language))
    return min(found, key=lambda base: (lemma(base, language) != base, len(base)), default=None)


def _with_its_capital(word: str, form: str) -> str:
    return (form[0].upper() if word[0].isupper() else form[0].lower()) + form[1:]
