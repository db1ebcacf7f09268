"""The forms of a verb or an adjective among which the network chooses.

One will mostly end as the word does that it replaces, so another ending has a cost.
"""

import itertools
import re
from collections.abc import Sequence

from rapidfuzz.distance import Postfix

from nmt_keras_ol.adaptation.terms.links import WordLinks
from nmt_keras_ol.adaptation.terms.matching import ends_a_clause, particles_after, verb_parts
from nmt_keras_ol.adaptation.terms.words import Key, key_of, word_set
from nmt_keras_ol.adaptation.terms.writing.inflections import forms_for, in_a_sentence, recased
from nmt_keras_ol.adaptation.terms.writing.lattice import Choice
from nmt_keras_ol.adaptation.terms.writing.slots import Slot
from nmt_keras_ol.text.dictionary import forms, lemma, lemmas
from nmt_keras_ol.text.languages import language_code

_SEPARATING = ("de", "nl")
_PARTICIPLE = re.compile(r"ge\w{3,}(t|t?e[mnrs]?|[dt])$")
_AUXILIARIES = word_set(
    "habe hast hat haben habt hatte hatten ist sind war waren sein wird werden wurde wurden worden"
)
_MOST_OPTIONS = 10
_UNLIKE, _LETTER = 14.0, 1.5  # Nats
_BY_SHARED_LETTERS = _UNLIKE, 6.0, 4.0, 0.0


def verb_shapes(links: WordLinks, slot: Slot) -> list[list[Choice]]:
    """Each way to write it: a separable verb may stay whole, or leave its particle behind."""
    keys, language = key_of(links.target), links.languages[1]
    (start, end), rival = links.span(slot.rival), links.target_text(slot.rival)
    whole = Choice(start, end, _by_likeness(forms_for(links, slot), rival, language))
    target = in_a_sentence(slot.candidate, language)
    if language_code(language) not in _SEPARATING or not target.islower():
        return [[whole]]
    parts = verb_parts(key_of(target), language)
    if language_code(language) == "de" and _needs_zu(keys, slot.rival.start):
        infinitive = next((f for f in forms(target, language) if _is_plain(f, language)), target)
        has_zu = links.target[:start].endswith(" zu ")
        if parts:
            return [[Choice(start - len("zu ") * has_zu, end, {f"{parts[1]}zu{parts[0]}": 0.0})]]
        return [[Choice(start, end, {infinitive if has_zu else f"zu {infinitive}": 0.0})]]
    if language_code(language) == "de" and _follows_an_auxiliary(keys, slot.rival.start):
        participles = [each for each in forms(target, language) if _can_be_a_participle(each)]
        return [[Choice(start, end, dict.fromkeys(participles, 0.0))] if participles else []]
    if _is_a_participle(rival.lower(), language) or _is_an_attribute(links, slot):
        return [[whole]]
    old = _old_particle(links, slot, is_any=bool(parts))
    if not parts:
        return [[whole, old] if old else [whole]]
    stem, particle = parts
    finite = recased([each for each in forms(stem, language) if each[0] == stem[0]], links, slot)
    verb = Choice(start, end, _by_likeness(finite, rival, language))
    if old:
        return [[verb, old._replace(options={f" {particle}": 0.0})]]
    after = next(n for n in itertools.count(slot.rival.stop) if ends_a_clause(n, keys, language))
    last = links.target_words[after - 1].end
    separated = [verb, Choice(last, last, {f" {particle}": 0.0})]
    is_an_order = keys[slot.rival.stop : slot.rival.stop + 1] == ("sie",)
    is_finite = rival.endswith("t") and not ends_a_clause(slot.rival.stop, keys, language)
    is_first = slot.rival.start == 0 and rival.endswith("t")
    if is_an_order or is_first or is_finite:
        return [separated]
    return [[whole]] if after == slot.rival.stop else [[whole], separated]


def _is_an_attribute(links: WordLinks, slot: Slot) -> bool:
    """As in "die zu verwendende Schriftart"."""
    word = links.target_words[slot.rival.start].key
    found = re.fullmatch(r"(.+n)de[mnrs]?", word)
    return bool(found and found[1] in lemmas(word, links.languages[1]))


def _by_likeness(texts: Sequence[str], rival: str, language: str) -> dict[str, float]:
    if _is_a_participle(rival.lower(), language):
        texts = [text for text in texts if _is_a_participle(text.lower(), language)] or texts
    if _is_plain(rival.lower(), language):
        costs = [_UNLIKE * (not _is_plain(text.lower(), language)) for text in texts]
    else:
        longest = 3 if language_code(language) in _SEPARATING else 2  # As in "-ten" and "-ez"
        costs = [_BY_SHARED_LETTERS[min(Postfix.similarity(t, rival), longest)] for t in texts]
    # A long form is a rare one, though a subword model may not know that.
    costs = [cost + _LETTER * len(text) for cost, text in zip(costs, texts, strict=True)]
    ranked = sorted(zip(costs, texts, strict=True), key=lambda pair: pair[0])[:_MOST_OPTIONS]
    return {text: cost - ranked[0][0] for cost, text in ranked}


def _is_a_participle(word: str, language: str) -> bool:
    """One with "ge", which its infinitive lacks."""
    found = _PARTICIPLE.search(word) if language_code(language) in _SEPARATING else None
    rest = word[found.start() + 2 :] if found else ""
    return bool(found and lemma(rest, language) and found.start() != 1)


def _can_be_a_participle(word: str) -> bool:
    """A German past participle declines like an adjective, as no other form of a verb does."""
    if word.endswith("t") and _is_a_participle(word, "de"):
        return True
    is_declined = any(lemma(word + ending, "de") for ending in ("em", "er", "es"))
    return word.endswith(("t", "en")) and is_declined and not word.endswith(("tst", "dst", "est"))


def _follows_an_auxiliary(keys: Key, index: int) -> bool:
    """Whether a word is the participle of a German perfect or passive."""
    start = max((n for n in range(index) if keys[n] in ",.;:"), default=0)
    is_last = ends_a_clause(index + 1, keys, "de") or keys[index + 1] in _AUXILIARIES
    has_one = not _AUXILIARIES.isdisjoint(keys[start : index + 2])
    is_one = _can_be_a_participle(keys[index]) or _is_a_participle(keys[index], "de")
    return is_last and has_one and is_one


def _is_plain(word: str, language: str) -> bool:
    """An infinitive, or an adjective with no ending."""
    parts = verb_parts((word,), language)
    is_a_lemma = (lemma(word, language) or "").lower() == word or bool(
        parts and word == parts[1] + parts[0]
    )
    return is_a_lemma and not _is_a_participle(word, language)


def _old_particle(links: WordLinks, slot: Slot, is_any: bool) -> Choice | None:
    """That of the verb that gives way, which goes with it."""
    keys, language, words = key_of(links.target), links.languages[1], links.target_words
    verb = (lemma(keys[slot.rival.start], language) or "").lower()
    for index in particles_after(slot.rival[-1], keys, language):
        is_near = not any(ends_a_clause(n, keys, language) for n in range(slot.rival.stop, index))
        if verb and (lemma(keys[index] + verb, language) or (is_any and is_near)):
            return Choice(words[index - 1].end, words[index].end, {"": 0.0})
    return None


def _needs_zu(keys: Key, index: int) -> bool:
    """German has it before one infinitive, and inside another."""
    word = keys[index]
    if ("", *keys)[index] == "zu" and ends_a_clause(index + 1, keys, "de"):
        return True
    infinitive = lemma(word, "de") or word
    return len(word) == len(infinitive) + 2 and "".join(word.rsplit("zu", 1)) == infinitive
