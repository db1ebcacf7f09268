"""The article that a post-edit gave a term. A model can only guess a rare word's gender."""

from nmt_keras_ol.adaptation.terms.evidence import are_forms
from nmt_keras_ol.adaptation.terms.links import WordLinks
from nmt_keras_ol.adaptation.terms.slots import Slot
from nmt_keras_ol.adaptation.terms.words import Key, is_function_word, key_of

_LONGEST = 3  # As in "de l'"


def with_taught_article(slot: Slot, form: str, links: WordLinks) -> tuple[Slot, str]:
    """Both take in the article, where the draft repeats the very words that were corrected."""
    evidence, language = slot.candidate.evidence, links.languages[1]
    if evidence is None or not slot.rival or are_forms(*evidence.corrections[0][1:]):
        return slot, form
    _, rejected, chosen = map(key_of, evidence.corrections[0])
    keys = tuple(word.key for word in links.target_words)
    old = _words_before(rejected, evidence.shown, language)
    new = _words_before(chosen, evidence.edited, language)
    while len(old) > 1 and len(new) > 1 and old[0] == new[0] and "'" not in (old[1], new[1]):
        old, new = old[1:], new[1:]
    place = range(slot.rival.start - len(old), slot.rival.stop)
    is_repeated = keys[place.start : place.stop] in (old + rejected, old + chosen)
    if not (old and new and is_repeated and key_of(form) == chosen) or "'" in (old[0], new[0]):
        return slot, form
    # The post-edit may only have reworded what leads up to the term.
    if old != new and not evidence.may_disagree(old[-1]):
        return slot, form
    article = (" ".join(new) + " ").replace(" ' ", "'")
    if links.target_text(place)[0].isupper():
        article = article.capitalize()
    return slot._replace(rival=place), article + form


def _words_before(phrase: Key, text: Key, language: str) -> Key:
    """The function words just before its first place."""
    end = next((n for n in range(len(text)) if text[n : n + len(phrase)] == phrase), 0)
    start = end
    while start > max(end - _LONGEST, 0) and _is_slight(text[start - 1], language):
        start -= 1
    return text[start:end]


def _is_slight(key: str, language: str) -> bool:
    return key == "'" or is_function_word(key, language)
