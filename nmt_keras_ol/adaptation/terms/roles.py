"""Whether a translation's word is a noun or a verb, and how a dictionary would list it."""

from collections.abc import Sequence

from nmt_keras_ol.adaptation.terms.english import (
    DETERMINERS,
    Role,
)
from nmt_keras_ol.adaptation.terms.term import Term
from nmt_keras_ol.adaptation.terms.words import is_function_word, key_of, stop_words, word_set
from nmt_keras_ol.text.dictionary import (
    english_readings,
    has_dictionary,
    is_infinitive,
    lemma,
    lemmas,
)
from nmt_keras_ol.text.languages import language_code

_ARTICLES = {
    "en": DETERMINERS,
    "fr": word_set("le la les un une des du au aux ce cet cette ces"),
}
_TWO_FORMS_TO_A_NOUN = frozenset({"ca", "es", "fr", "gl", "it", "pt"})


def role_of(term: Term, language: str) -> Role:
    """That of a glossary's term, which is in its dictionary form."""
    code = language_code(language)
    if code == "de":
        last = term.target.replace("-", " ").split()[-1]
        if last[0].isupper():  # Unless a cell's capital hides an infinitive, as in "Speichern".
            is_either = term.source[0].isupper() and is_infinitive(last.lower(), code)
            return None if is_either else "noun"
        return "verb" if is_infinitive(last, code) else None
    if code in _TWO_FORMS_TO_A_NOUN and has_dictionary(code):
        first = next((word for word in key_of(term.target) if not is_function_word(word, code)), "")
        return "verb" if first and is_infinitive(first, code) else "noun"
    return None


def looks_like_a_noun(words: str, translation: str, language: str) -> bool | None:
    """Whether these words of a translation are one. None in a language that gives no sign."""
    code, first = language_code(language), (*key_of(words), "")[0]
    if code == "de":
        last = words.replace("-", " ").split()[-1]
        is_inside = translation.find(last) > 0
        return last[0].isupper() and (is_inside or not is_infinitive(last.lower(), code))
    if code not in _ARTICLES:
        return None
    before = ("", *key_of(translation[: max(translation.find(words), 0)]))[-1]
    return before in _ARTICLES[code] or not lemma(first, code) or is_a_noun_form(first, code)


def has_a_meaning(word: str, language: str) -> bool:
    """The lists of stop words have a few nouns too, such as "nom" and "Zeit"."""
    return word.lower() not in stop_words(language) or is_a_noun_form(word, language)


def is_a_noun_form(word: str, language: str) -> bool:
    """Whether the dictionary shows it to be one: by a German capital, or by a plural."""
    if language_code(language) == "de":
        return word[0].isupper() and (lemma(word.lower(), language) or "")[:1].isupper()
    word = word.lower()
    base = word.removesuffix("s")
    return len(base) > 2 and lemma(f"{base}s", language) == base == lemma(base, language)


def is_a_verb(words: Sequence[str], language: str) -> bool:
    """Whether one of them is a form of a verb, in a language whose infinitives `role_of` knows."""
    bases = (base for word in words for base in lemmas(word, language))
    return any(is_infinitive(base, language_code(language)) for base in bases)


def singular(noun: str, language: str, is_plural: bool | None = None) -> str:
    """A noun as a dictionary has it."""
    if is_plural is False and language_code(language) == "de" and not noun.endswith(("s", "n")):
        return noun  # "Spalte" is a word of its own, though it is also the plural of "Spalt".
    if language_code(language) == "en":
        singulars = english_readings(noun.lower()).get("NOUN", (noun.lower(),))
        return noun if noun.lower() in singulars else _with_its_capital(noun, singulars[0])
    found = lemma(noun, language) or noun
    if len(found) < len(noun) or (len(found) == len(noun) and found[0].isupper()):
        return _with_its_capital(noun, found)
    is_taken_for_a_verb = len(noun) > 1 and noun[-1] == "s" and found.lower() != noun.lower()
    return noun[:-1] if is_taken_for_a_verb else noun


def infinitive(verb: str, language: str) -> str | None:
    code = language_code(language)
    if code == "en":
        return next(iter(english_readings(verb.lower()).get("VERB", ())), None)
    found = sorted(base for base in lemmas(verb, code) if is_infinitive(base, code))
    return min(found, key=lambda base: (lemma(base, code) != base, len(base)), default=None)


def _with_its_capital(word: str, form: str) -> str:
    return (form[0].upper() if word[0].isupper() else form[0].lower()) + form[1:]
