"""The dictionary's forms of a term, as they would be written in its slot."""

import itertools
from collections.abc import Sequence

from rapidfuzz.distance import Prefix

from nmt_keras_ol.adaptation.terms.judge import Candidate
from nmt_keras_ol.adaptation.terms.links import WordLinks
from nmt_keras_ol.adaptation.terms.matching import are_one_phrase
from nmt_keras_ol.adaptation.terms.words import is_function_word, key_of, words_of
from nmt_keras_ol.adaptation.terms.writing.slots import Slot
from nmt_keras_ol.text.dictionary import forms, uncapitalised

_MOST_FORMS = 48
_MOST_IN_A_PHRASE = 6  # Of each of its words


def forms_for(links: WordLinks, slot: Slot) -> list[str]:
    term, language = slot.candidate.term, links.languages[1]
    rival = links.target_text(slot.rival)
    if term.source == term.target:  # A name is copied as it stands.
        return [links.source_text(slot.candidate.run)]
    if are_one_phrase(key_of(rival), key_of(term.target), language):
        return inflections(rival, language)
    if term.is_in(rival, language):  # It is in a compound, and only its article is in doubt.
        return [rival]
    return recased(inflections(in_a_sentence(slot.candidate, language), language), links, slot)


def inflections(phrase: str, language: str) -> list[str]:
    """With each of its words in each of its forms. The phrase itself comes first."""
    words = [word for word in words_of(phrase) if word.has_letters]
    words = [word for word in words if phrase[word.end : word.end + 1] != "-"]
    # What follows a preposition, as in "boîte de dialogue", does not inflect.
    words = words[:1] + list(
        itertools.takewhile(lambda word: not is_function_word(word.key, language), words[1:])
    )
    parts, position = list[list[str]](), 0
    for word in words:
        text = phrase[word.start : word.end]
        others = forms(text, language)[1 : _MOST_FORMS if len(words) == 1 else _MOST_IN_A_PHRASE]
        parts += [[phrase[position : word.start]], [text, *(cased_like(text, f) for f in others)]]
        position = word.end
    every = itertools.product(*parts, [phrase[position:]])
    return list(map("".join, itertools.islice(every, _MOST_FORMS)))


def in_a_sentence(candidate: Candidate, language: str) -> str:
    """Its translation, without a capital that came from a glossary's cell or a sentence's start."""
    _, term, evidence = candidate
    pairs = [each.correction[1:] for each in evidence.examples] if evidence else [term[:2]]
    is_its_own = all(new[0].isupper() and not old[:1].isupper() for old, new in pairs)
    return term.target if is_its_own else uncapitalised(term.target, language)


def cased_like(word: str, form: str) -> str:
    if word.isupper() and len(word) > 1:
        return form.upper()
    shared = Prefix.similarity(word.lower(), form)
    return word[:shared] + form[shared:] if shared or word.islower() else form.capitalize()


def recased(texts: Sequence[str], links: WordLinks, slot: Slot) -> list[str]:
    """With the capitals of the words that they replace."""
    source, rival = links.source_text(slot.candidate.run), links.target_text(slot.rival)
    if not texts[0][1:].partition(" ")[0].islower():
        return list(texts)
    is_shouted = len(source) > 1 and source.isupper() and not slot.candidate.term.source.isupper()
    if is_shouted and rival.isupper():
        return [text.upper() for text in texts]
    return [text[0].upper() + text[1:] if rival[0].isupper() else text for text in texts]
