"""The forms of a term among which the network chooses, each with a cost in nats.

A network that did not expect a noun is careless of its number, so the other number has a cost. A
verb or an adjective will mostly end as the word that it replaces, so another ending has one too.
"""

import itertools
import re
from collections.abc import Sequence

from rapidfuzz.distance import Postfix, Prefix

from nmt_keras_ol.adaptation.terms.grammar import is_a_plural
from nmt_keras_ol.adaptation.terms.learned import TermMatch
from nmt_keras_ol.adaptation.terms.links import WordLinks
from nmt_keras_ol.adaptation.terms.matching import (
    are_one_phrase,
    ends_a_clause,
    particles_after,
    verb_parts,
)
from nmt_keras_ol.adaptation.terms.term import Term
from nmt_keras_ol.adaptation.terms.words import Key, is_function_word, key_of, word_set, words_of
from nmt_keras_ol.adaptation.terms.writing.lattice import Choice
from nmt_keras_ol.adaptation.terms.writing.slots import Slot
from nmt_keras_ol.text.dictionary import forms, lemma, lemmas, uncapitalised
from nmt_keras_ol.text.languages import Languages

_MOST_FORMS = 48
_MOST_IN_A_PHRASE = 6  # Of each of its words
# Nats
_WRONG_NUMBER = 6.0
_OTHER_CASE = 3.0
_GENITIVE_ARTICLES = word_set("der einer dieser jeder keiner ihrer seiner unserer derselben")
_GENITIVE_PREPOSITIONS = word_set(
    "anhand aufgrund außerhalb innerhalb mithilfe statt während wegen"
)
_MASCULINE_ARTICLES = word_set("den dem des einen einem eines im am zum vom beim diesem ihrem")
_LONGEST_PHRASE = 4
_SEPARATING = ("de", "nl")
_PARTICIPLE = re.compile(r"ge\w{3,}(t|t?e[mnrs]?|[dt])$")
_AUXILIARIES = word_set(
    "habe hast hat haben habt hatte hatten ist sind war waren sein wird werden wurde wurden worden"
)
_MOST_OPTIONS = 10
_UNLIKE, _LETTER = 14.0, 1.5  # Nats
_BY_SHARED_LETTERS = _UNLIKE, 6.0, 4.0, 0.0


def _forms_for(links: WordLinks, slot: Slot) -> list[str]:
    term, language = slot.match.term, links.languages[1]
    rival = links.target_text(slot.rival)
    if term.source == term.target:  # A name is copied as it stands.
        return [links.source_text(slot.match.run)]
    if are_one_phrase(key_of(rival), key_of(term.target), language):
        return inflections(rival, language)
    if term.is_in(rival, language):  # It is in a compound, and only its article is in doubt.
        return [rival]
    return _recased(inflections(in_a_sentence(slot.match, language), language), links, slot)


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


def in_a_sentence(match: TermMatch, language: str) -> str:
    """Its translation, without a capital that came from a glossary's cell or a sentence's start."""
    _, term, evidence = match
    pairs = [each.correction[1:] for each in evidence.examples] if evidence else [term[:2]]
    is_its_own = all(new[0].isupper() and not old[:1].isupper() for old, new in pairs)
    return term.target if is_its_own else uncapitalised(term.target, language)


def cased_like(word: str, form: str) -> str:
    if word.isupper() and len(word) > 1:
        return form.upper()
    shared = Prefix.similarity(word.lower(), form)
    return word[:shared] + form[shared:] if shared or word.islower() else form.capitalize()


def _recased(texts: Sequence[str], links: WordLinks, slot: Slot) -> list[str]:
    """With the capitals of the words that they replace."""
    source, rival = links.source_text(slot.match.run), links.target_text(slot.rival)
    if not texts[0][1:].partition(" ")[0].islower():
        return list(texts)
    is_shouted = len(source) > 1 and source.isupper() and not slot.match.term.source.isupper()
    if is_shouted and rival.isupper():
        return [text.upper() for text in texts]
    return [text[0].upper() + text[1:] if rival[0].isupper() else text for text in texts]


def noun_choice(links: WordLinks, slot: Slot) -> Choice:
    texts, language = _forms_for(links, slot), links.languages[1]
    plain, (start, end) = uninflected(texts, language), links.span(slot.rival)
    if plain != texts[0] and _is_a_base_form(slot.match.term, texts[0], links.languages):
        plain, texts = texts[0], [text for text in texts if text.startswith(texts[0])]
    if links.target[end : end + 1] == "-":  # It begins a compound, whose end inflects.
        joined = f"{plain}n" if plain.endswith("e") and f"{plain}n" in texts else plain
        return Choice(start, end, {joined: 0.0})
    plural = is_plural(links, slot)
    if plural is None or len(texts) == 1:
        costs = dict.fromkeys(texts, 0.0)
    elif language == "de":
        costs = _german_costs(texts, plain, plural, is_genitive(links, slot))
    else:
        costs = {text: _WRONG_NUMBER * (plural == (text == plain)) for text in texts}
        if len(texts) > 2:  # A singular may have an ending too.
            costs = {text: cost / 3 for text, cost in costs.items()}
    return Choice(start, end, dict(sorted(costs.items(), key=lambda item: item[1])))


def is_plural(links: WordLinks, slot: Slot) -> bool | None:
    """As the word shows that the term replaces, or else the source. None if neither does."""
    rival, language = links.target_text(slot.rival), links.languages[1]
    in_source = is_a_plural(links.source_words[slot.match.run[-1]].key, links.languages[0])
    is_a_guess = slot.match.term.is_in(rival, language) or (in_source is False and rival[-1] == "e")
    if not is_a_guess and " " not in rival and lemma(rival, language):
        texts = inflections(rival, language)
        plain = uninflected(texts, language)
        if language == "de":
            plurals = _german_plurals(texts, plain)
            # "Namen" and "Kunden" may be singulars.
            may_be_weak = plain.endswith("e") and _follows_a_singular_article(links, slot)
            is_unclear = rival != plain and (rival.endswith("s") or may_be_weak)
            if plain not in plurals and not is_unclear:
                return rival != plain
        elif len(texts) == 2:
            return rival != plain
    return in_source


def _is_a_base_form(term: Term, text: str, languages: Languages) -> bool:
    """Whether `text` is the term in the singular, whatever else the dictionary takes it for."""
    is_one_word = key_of(text) == key_of(term.target) and len(key_of(text)) == 1
    return is_one_word and not is_a_plural(key_of(term.source)[-1], languages[0])


def is_genitive(links: WordLinks, slot: Slot) -> bool:
    """In German, by the old noun's ending, or by a feminine article after another noun."""
    rival, words = links.target_text(slot.rival), links.target_words
    if rival.endswith("s") and not (lemma(rival, "de") or rival[:-1]).endswith("s"):
        return True
    for index in reversed(range(max(slot.rival.start - _LONGEST_PHRASE, 0), slot.rival.start)):
        word = words[index]
        if word.key in ("des", "eines"):
            return True
        if word.key in _GENITIVE_ARTICLES:
            before = links.target_text(range(index - 1, index)) if index else ""
            if before in ("und", "oder"):  # As in "des Dialogs oder der Liste"
                return any(each.key == "des" for each in words[max(index - 4, 0) : index])
            is_a_noun = index > 1 and before[:1].isupper() and before != "Sie"
            return is_a_noun or before.lower() in _GENITIVE_PREPOSITIONS
        is_a_modifier = links.target[word.end] == "-" or word.key.endswith("en")
        if not is_a_modifier:
            break
    return False


def uninflected(texts: Sequence[str], language: str) -> str:
    """Of a noun's forms the first, unless that has an ending."""

    def is_plain(word: str) -> bool:
        found = lemma(word, language) or (word[:-1] if word[:-1] in texts else word)
        return len(found) >= len(word) and not (word[-1] == "s" and found[-1] != "s")

    shorter = (text for text in texts if len(text) <= len(texts[0]))
    # Only the words in which the forms differ can tell.
    fixed = set.intersection(*(set(text.replace("-", " ").split()) for text in texts))
    plain = (t for t in shorter if all(map(is_plain, set(t.replace("-", " ").split()) - fixed)))
    return next(plain, texts[0])


def _follows_a_singular_article(links: WordLinks, slot: Slot) -> bool:
    before = links.target_words[max(slot.rival.start - 2, 0) : slot.rival.start]
    return any(word.key in _MASCULINE_ARTICLES for word in before)


def _german_plurals(texts: Sequence[str], plain: str) -> list[str]:
    """With `plain`, where the plural has no ending."""
    others = [text for text in texts if text != plain]
    has_a_genitive = any(text.endswith("s") for text in others)
    plurals = [text for text in others if not text.endswith("s")]
    if has_a_genitive and plain.endswith(("er", "el", "en")) and plurals in ([], [f"{plain}n"]):
        return [plain, *plurals]
    return plurals or others or [plain]


def _german_costs(
    texts: Sequence[str], plain: str, plural: bool, genitive: bool
) -> dict[str, float]:
    if plural:
        return dict.fromkeys(_german_plurals(texts, plain), 0.0)
    genitives = [text for text in texts if text != plain and text.endswith("s")]
    if genitive and genitives:
        return {min(genitives, key=len): 0.0}
    # A weak noun, as in "dem Kunden" or "den Namen"
    weak = [t for t in texts if t != plain and t.endswith("n") and t.startswith(plain)]
    weak = weak if all(text.endswith("ns") for text in genitives) else []
    return {plain: 0.0} | dict.fromkeys(weak, _OTHER_CASE if plain[-1] == "e" else _WRONG_NUMBER)


def verb_shapes(links: WordLinks, slot: Slot) -> list[list[Choice]]:
    """Each way to write it: a separable verb may stay whole, or leave its particle behind."""
    keys, language = key_of(links.target), links.languages[1]
    (start, end), rival = links.span(slot.rival), links.target_text(slot.rival)
    whole = Choice(start, end, _by_likeness(_forms_for(links, slot), rival, language))
    target = in_a_sentence(slot.match, language)
    if language not in _SEPARATING or not target.islower():
        return [[whole]]
    parts = verb_parts(key_of(target), language)
    if language == "de" and _needs_zu(keys, slot.rival.start):
        infinitive = next((f for f in forms(target, language) if _is_plain(f, language)), target)
        has_zu = links.target[:start].endswith(" zu ")
        if parts:
            return [[Choice(start - len("zu ") * has_zu, end, {f"{parts[1]}zu{parts[0]}": 0.0})]]
        return [[Choice(start, end, {infinitive if has_zu else f"zu {infinitive}": 0.0})]]
    if language == "de" and _follows_an_auxiliary(keys, slot.rival.start):
        participles = [each for each in forms(target, language) if _can_be_a_participle(each)]
        return [[Choice(start, end, dict.fromkeys(participles, 0.0))] if participles else []]
    if _is_a_participle(rival.lower(), language) or _is_an_attribute(links, slot):
        return [[whole]]
    old = _old_particle(links, slot, is_any=bool(parts))
    if not parts:
        return [[whole, old] if old else [whole]]
    stem, particle = parts
    finite = _recased([each for each in forms(stem, language) if each[0] == stem[0]], links, slot)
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
        longest = 3 if language in _SEPARATING else 2  # As in "-ten" and "-ez"
        costs = [_BY_SHARED_LETTERS[min(Postfix.similarity(t, rival), longest)] for t in texts]
    # A long form is a rare one, though a subword model may not know that.
    costs = [cost + _LETTER * len(text) for cost, text in zip(costs, texts, strict=True)]
    ranked = sorted(zip(costs, texts, strict=True), key=lambda pair: pair[0])[:_MOST_OPTIONS]
    return {text: cost - ranked[0][0] for cost, text in ranked}


def _is_a_participle(word: str, language: str) -> bool:
    """One with "ge", which its infinitive lacks."""
    found = _PARTICIPLE.search(word) if language in _SEPARATING else None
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
