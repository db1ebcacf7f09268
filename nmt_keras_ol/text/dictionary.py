"""What a dictionary says of a word."""

import functools
import itertools

import simplemma

from nmt_keras_ol.text.languages import language_code


@functools.lru_cache(maxsize=4096)
def lemma(word: str, language: str) -> str | None:
    """Its form in the dictionary, which has a capital for a name. None for an unknown word."""
    code = language_code(language)
    try:
        if simplemma.is_known(word, code, low_memory=True):
            return simplemma.lemmatize(word, code, low_memory=True)
    except ValueError:  # It has no dictionary of that language.
        pass
    return None


def uncapitalised(text: str, language: str) -> str:
    """As it stands inside a sentence. A name, an acronym and a German noun keep their capital."""
    word = "".join(itertools.takewhile(lambda letter: letter.isalpha() or letter == "-", text))
    form = lemma(word, language) if word else None
    keeps = word[1:] != word[1:].lower() or (form or "")[:1].isupper()
    if language_code(language) == "de":  # An unknown word is mostly a compound noun.
        keeps = keeps or not form or word == "Sie" or word.startswith(("Ihr", "Ihnen"))
    return text if keeps else text[:1].lower() + text[1:]
