"""What the network may write in a translation that is to have a term.

That is each form of the term, and of the articles and adjectives that may have to agree with it.
All are a dictionary's words.
"""

import itertools
import operator
from collections.abc import Iterator, Sequence

import numpy as np

from nmt_keras_ol.adaptation.terms.grammar import is_a_plural, singular
from nmt_keras_ol.adaptation.terms.links import WordLinks
from nmt_keras_ol.adaptation.terms.words import key_of, word_set
from nmt_keras_ol.adaptation.terms.writing.genders import Genders, article_keys, article_rows
from nmt_keras_ol.adaptation.terms.writing.inflections import (
    cased_like,
    in_a_sentence,
    is_genitive,
    is_plural,
    noun_choice,
    verb_shapes,
)
from nmt_keras_ol.adaptation.terms.writing.lattice import Choice
from nmt_keras_ol.adaptation.terms.writing.slots import Slot, is_a_noun
from nmt_keras_ol.text.dictionary import other_endings
from nmt_keras_ol.text.spans import without_overlaps

_MOST_SHAPES = 4
_WORDS_BEFORE, _WORDS_AFTER = 4, 6
_CHANGE = 1.0  # Nats that another ending must gain
_AGREEMENT = 6.0
_COPULAS = word_set("est sont été être sera seront pas")
# Few French adjectives stand before their noun.
_FRENCH_BEFORE_A_NOUN = word_set(
    "autre même propre simple ancien ancienne anciens anciennes bon bonne bons bonnes grand grande"
    " grands grandes petit petite petits petites nouveau nouvel nouvelle nouveaux nouvelles"
    " premier première premiers premières dernier dernière derniers dernières prochain prochaine"
    " seul seule deuxième second seconde troisième différents différentes certains certaines"
)
# A noun phrase does not reach back beyond these.
_PREPOSITIONS = word_set(
    "an auf aus bei durch für in mit nach ohne über und unter oder von vor zu"
    " à avec dans en et ou par pour sans sur"
)
_VOWELS = "aeiouàâéèêîôûœ"


def nouns_of(links: WordLinks, slots: Sequence[Slot]) -> list[str]:
    """Those whose genders `choices_for` needs."""
    agreeing = (slot for slot in slots if _has_a_gender(links, slot))
    return [noun for slot in agreeing for noun in _old_and_new(links, slot)]


def choices_for(links: WordLinks, slots: Sequence[Slot], genders: Genders) -> list[list[Choice]]:
    """For each shape of the sentence: a separable verb may stay whole, or be separated."""
    own = [
        [[noun_choice(links, slot)]]
        if is_a_noun(slot.match, links.languages[1])
        else verb_shapes(links, slot)
        for slot in slots
    ]
    others = [
        choice
        for kind in (_choices_before, _choices_after)
        for slot in slots
        if _has_a_gender(links, slot)
        for choice in kind(links, slot, genders)
    ]
    shapes = itertools.islice(itertools.product(*own), _MOST_SHAPES)
    span = operator.attrgetter("start", "end")
    return [sorted(without_overlaps(itertools.chain(*s, others), span), key=span) for s in shapes]


def _has_a_gender(links: WordLinks, slot: Slot) -> bool:
    """Whether other words may have to change with it."""
    if not is_a_noun(slot.match, links.languages[1]):
        return False
    return links.languages[1] != "de" or _has_a_german_gender(links, slot)


def _choices_before(links: WordLinks, slot: Slot, genders: Genders) -> Iterator[Choice]:
    """The article, and the adjectives between it and the term."""
    if article := _article_before(links, slot):
        yield from _articles(links, slot, article, genders)
    for index in _words_before(links, slot):
        if not (article and index in article):
            yield from _agreeing(links, slot, index, genders)


def _choices_after(links: WordLinks, slot: Slot, genders: Genders) -> Iterator[Choice]:
    if pronoun := _pronoun(links, slot):
        yield from _articles(links, slot, pronoun, genders)
    elif links.languages[1] != "de":
        end = min(slot.rival.stop + _WORDS_AFTER, len(links.target_words))
        for index in range(slot.rival.stop, end):
            if not _article_at(links, index):
                yield from _agreeing(links, slot, index, genders)


def _agreeing(links: WordLinks, slot: Slot, index: int, genders: Genders) -> Iterator[Choice]:
    """A French adjective changes only with the gender. Beside the term, it is expected to."""
    if links.languages[1] != "fr":
        yield from _endings(links, index)
        return
    old, new = (int(genders.doubts(*each).argmin()) for each in _with_articles(links, slot))
    is_beside = index in (slot.rival.start - 1, slot.rival.stop)
    is_beside = is_beside or links.target_words[index - 1].key in _COPULAS
    for choice in _endings(links, index) if old != new else ():
        first = next(iter(choice.options))
        changed = [text for text in choice.options if _is_french_for(text, new, like=first)]
        if changed and _is_french_for(first, old, like=first):
            kept, other = (_AGREEMENT, 0.0) if is_beside else (0.0, _CHANGE)
            yield choice._replace(options={first: kept} | dict.fromkeys(changed, other))


def _is_french_for(word: str, gender: int, like: str) -> bool:
    """Whether it ends as an adjective of that gender does, in the number of another."""
    return word.endswith(("e", "es")) == bool(gender) and (word[-1] in "sx") == (like[-1] in "sx")


def _words_before(links: WordLinks, slot: Slot) -> Iterator[int]:
    """Those that may be of its noun phrase, the nearest first."""
    start = slot.rival.start
    for index in reversed(range(max(start - _WORDS_BEFORE, 0), start)):
        is_an_article = bool(_article_at(links, index))
        if not is_an_article and _ends_the_phrase(links, index):
            return
        yield index
        if is_an_article:
            return


def _ends_the_phrase(links: WordLinks, index: int) -> bool:
    """A sign, a preposition or another noun."""
    word = links.target_words[index]
    if word.key in ",.;:!?(" or word.key in _PREPOSITIONS:
        return True
    if links.languages[1] == "de":
        return links.target[word.start].isupper() and links.target[word.end] != "-"
    is_french = links.languages[1] == "fr"
    return is_french and word.has_letters and word.key not in _FRENCH_BEFORE_A_NOUN


def _has_a_german_gender(links: WordLinks, slot: Slot) -> bool:
    """Only the end of a singular noun has."""
    end = links.span(slot.rival)[1]
    return not is_plural(links, slot) and links.target[end : end + 1] != "-"


def _article_before(links: WordLinks, slot: Slot) -> range | None:
    return next(filter(None, (_article_at(links, n) for n in _words_before(links, slot))), None)


def _pronoun(links: WordLinks, slot: Slot) -> range | None:
    """After a German noun, only a relative pronoun agrees with it."""
    keys, end = key_of(links.target), slot.rival.stop
    if not (links.languages[1] == "de" and keys[end : end + 1] == (",",)):
        return None
    place = end + 1 + (keys[end + 1 : end + 2] in [(each,) for each in _PREPOSITIONS])
    is_one = keys[place : place + 1] in (("der",), ("die",), ("das",), ("den",), ("dem",))
    return range(place, place + 1) if is_one else None


def _endings(links: WordLinks, index: int) -> Iterator[Choice]:
    word = links.target_words[index]
    text = links.target[word.start : word.end]
    is_a_name = index > 0 and text[0].isupper() and not text.startswith("Ihr")
    if (
        word.has_letters
        and not is_a_name
        and (others := other_endings(word.key, links.languages[1]))
    ):
        options = {cased_like(text, each): _CHANGE for each in others}
        yield Choice(word.start, word.end, {text: 0.0} | options)


def _article_at(links: WordLinks, index: int) -> range | None:
    """The longest that ends with this word."""
    keys, known = key_of(links.target), article_keys(links.languages[1])
    runs = (range(first, index + 1) for first in range(max(index - 2, 0), index + 1))
    found = (run for run in runs if keys[run.start : run.stop] in known)
    return next(found, None) if index + 1 < len(keys) else None


def _old_and_new(links: WordLinks, slot: Slot) -> tuple[str, str]:
    old, language = links.target_text(slot.rival), links.languages[1]
    is_there = slot.match.term.is_in(old, language)
    new = old if is_there else in_a_sentence(slot.match, language)
    is_given_in_the_plural = is_a_plural(key_of(slot.match.term.source)[-1], links.languages[0])
    if is_there or is_given_in_the_plural or " " in slot.match.term.source:
        new = singular(new, language, False if is_there else is_given_in_the_plural)
    return singular(old, language, False), new


def _with_articles(links: WordLinks, slot: Slot) -> list[tuple[str, frozenset[str]]]:
    """The old noun and the new, each with the articles that it is known to take."""
    (old, new), evidence = _old_and_new(links, slot), slot.match.evidence
    run = _article_before(links, slot)
    is_telling = run and old != new and links.languages[1] != "de"  # "der" may be of two genders.
    own = frozenset([links.target_words[run[-1]].key] if run and is_telling else [])
    return [(old, own), (new, evidence.articles if evidence else frozenset())]


def _articles(links: WordLinks, slot: Slot, run: range, genders: Genders) -> Iterator[Choice]:
    """Those of the same case, with the space after them, which an elided one lacks."""
    (old, own), (new, taught) = _with_articles(links, slot)
    start, end = links.span(run)
    after = links.target_words[run.stop].start
    if links.target[end:after] not in ("", " "):
        return
    doubts = genders.doubts(new, taught)
    # Where the term is there already, its article is only a guess.
    old_doubts = 0 * doubts if old == new else genders.doubts(old, own)
    initial = (new if run.stop == slot.rival.start else links.target[after:])[0].lower()
    costs: dict[str, float] = {}
    for row in _rows_for(links, slot, run):
        for cell, old_doubt in zip(row, old_doubts, strict=True):
            if key_of(links.target[start:end]) in map(key_of, cell):
                for pair, doubt in zip(row, doubts, strict=True):
                    # Only the network knows whether an h is heard.
                    for each in pair if initial == "h" else [pair[-1 if initial in _VOWELS else 0]]:
                        costs[each] = min(costs.get(each, np.inf), float(old_doubt + doubt))
    apostrophe, options = "’" if "’" in links.target else "'", {}
    for each in sorted(costs, key=costs.__getitem__):
        text = each.replace("'", apostrophe) if each.endswith("'") else f"{each} "
        options[cased_like(links.target[start:end], text)] = costs[each]
    if options:
        yield Choice(start, after, options)


def _rows_for(links: WordLinks, slot: Slot, run: range) -> list[list[list[str]]]:
    rows = article_rows(links.languages[1])
    if links.languages[1] != "de":
        return rows
    genitive = run.start < slot.rival.start and is_genitive(links, slot)
    return [row for row in rows if row[0][0].removesuffix("selben").endswith("es") == genitive]
