"""Where a translation lacks a term, and which of its words stand in the term's place."""

from collections.abc import Sequence
from typing import NamedTuple

from nmt_keras_ol.adaptation.terms.grammar import (
    has_a_meaning,
    is_a_modifier,
    is_a_noun_form,
    is_a_plural,
    is_a_verb,
    role_of,
)
from nmt_keras_ol.adaptation.terms.learned import TermMatch
from nmt_keras_ol.adaptation.terms.links import WordLinks
from nmt_keras_ol.adaptation.terms.matching import (
    are_one_phrase,
    is_a_particle,
    places_of,
    verb_and_rest,
)
from nmt_keras_ol.adaptation.terms.words import is_function_word, key_of
from nmt_keras_ol.text.dictionary import (
    COMPOUNDING,
    english_readings,
    forms,
    has_dictionary,
    is_infinitive,
    lemma,
    stop_words,
)
from nmt_keras_ol.text.languages import Languages
from nmt_keras_ol.text.spans import without_overlaps

_NOUN_LINK, _OTHER_LINK = 0.35, 0.45  # Of a word's attention


class Slot(NamedTuple):
    """The place for a term in a translation."""

    match: TermMatch
    rival: range  # The words that are there now


class Needs(NamedTuple):
    """The terms that a translation lacks."""

    slots: list[Slot]  # In its order
    unplaced: list[TermMatch]  # No word of it can simply give way to them.


def needs_work(matches: Sequence[TermMatch], translation: str, language: str) -> bool:
    """False spares the alignment."""
    return any(
        not each.term.is_in(translation, language)
        or _after_a_wrong_word(each, translation, language)
        for each in matches
    )


def needs_of(
    links: WordLinks, matches: Sequence[TermMatch], in_doubt: Sequence[TermMatch] = ()
) -> Needs:
    """The terms `in_doubt` were copied from the source, and may not agree with their neighbours."""
    language, keys = links.languages[1], key_of(links.target)
    places = [places_of(key_of(each.term.target), keys, language) for each in matches]
    taken = {index for own in places for place in own for index in place.run}
    needs, joins_words = Needs([], []), language in COMPOUNDING
    for match, own in zip(matches, places, strict=True):
        if own:
            runs = _after_a_wrong_word(match, links.target, language)
            runs = [own[0].run] if match in in_doubt and not own[0].particle else runs
            needs.slots.extend(Slot(match, run) for run in runs)
            continue
        evidence = match.evidence
        if not _can_be_inflected(match, language):
            continue
        if lacks_its_plural(links.source, match, links.languages):
            needs.unplaced.append(match)
            continue
        rival = _rival(links, match, taken)
        if evidence and rival and evidence.was_accepted(links.target_text(rival)):
            continue  # The source's words have another sense here.
        if not (rival and _can_give_way(links, Slot(match, rival))):
            rival = _corrected_before(links, match, taken)
        if rival:
            needs.slots.append(Slot(match, rival))
            taken.update(rival)
        elif is_a_noun(match, language) and (evidence is None or joins_words):
            # For a learned term, only a compound is worth the risk of a new translation.
            needs.unplaced.append(match)
    in_order = sorted(needs.slots, key=lambda slot: slot.rival.start)
    return needs._replace(slots=without_overlaps(in_order, lambda s: (s.rival.start, s.rival.stop)))


def is_a_noun(match: TermMatch, language: str) -> bool:
    _, term, evidence = match
    if evidence:
        return evidence.is_noun
    kinds = english_readings(key_of(term.source)[-1]).keys()
    return role_of(term, language) == "noun" and ("NOUN" in kinds or "ADJ" not in kinds)


def lacks_its_plural(source: str, match: TermMatch, languages: Languages) -> bool:
    """Whether the source has a plural, and the dictionary none, as for many a loanword."""
    target, word = match.term.target, key_of(source)[match.run[-1]]
    is_one_word = target.isalpha() and has_dictionary(languages[1]) and target != match.term.source
    return (
        is_one_word
        and bool(is_a_plural(word, languages[0]))
        and not is_a_plural(key_of(match.term.source)[-1], languages[0])
        and is_a_noun(match, languages[1])
        and len(forms(target, languages[1])) == 1
        and not target.endswith(("s", "x", "z", "er", "el", "en"))
    )


def _can_be_inflected(match: TermMatch, language: str) -> bool:
    """Not a verb that moves other words, nor a noun that declines like an adjective."""
    phrase = key_of(match.term.target)
    if split := verb_and_rest(phrase, language):
        return is_a_noun(match, language) or phrase[0] == split[0]
    word = match.term.target.split()[-1]
    if language != "de" or not (word.istitle() and word.endswith("er")):
        return True
    return f"{word.lower()}s" in forms(word, "de") or not lemma(f"{word.lower()[:-1]}m", "de")


def _rival(links: WordLinks, match: TermMatch, taken: set[int]) -> range:
    run, language = match.run, links.languages[1]
    rival = links.translation_of(run, taken) or links.nearest_word(run, taken)
    texts = {index: links.target_text(range(index, index + 1)) for index in rival}
    if telling := [index for index, text in texts.items() if has_a_meaning(text, language)]:
        rival = range(telling[0], telling[-1] + 1)  # The small words round it stay.
    if language == "de" and len(rival) > 1 and not is_a_noun(match, language):
        return rival[:1]  # Its particle is dealt with apart.
    return rival


def _corrected_before(links: WordLinks, match: TermMatch, taken: set[int]) -> range:
    """Where attention is unsure: the very words that the term once replaced, if they are there."""
    keys, language, evidence = key_of(links.target), links.languages[1], match.evidence
    rejected = [key_of(each.correction.rejected) for each in evidence.examples] if evidence else []
    runs = {
        run
        for phrase in rejected
        if not all(word in stop_words(language) and len(word) <= 4 for word in phrase)
        for run, _ in places_of(phrase, keys, language)
        if are_one_phrase(keys[run.start : run.stop], phrase, language) and taken.isdisjoint(run)
    }
    found = [run for run in runs if not links.is_shared(match.run, run)]
    return found[0] if len(found) == 1 and is_a_noun(match, language) else range(0)


def _can_give_way(links: WordLinks, slot: Slot) -> bool:
    """Whether those words translate the term's source alone, and are of the term's kind."""
    run, rival, language = slot.match.run, slot.rival, links.languages[1]
    words = links.target_text(rival).replace("-", " ").split()
    # As in "file(s)" and "n'importe"
    is_a_part = links.target[links.span(rival)[1] :].startswith(("(", "'", "’"))
    if is_a_part or links.is_shared(run, rival):
        return False
    if not any("." in word or (len(word) > 1 and lemma(word, language)) for word in words):
        return True  # It is copied, or is what a model makes of a word that it lacks.
    is_noun = is_a_noun(slot.match, language)
    if links.strength(run, rival) < (_NOUN_LINK if is_noun else _OTHER_LINK):
        return False
    if role_of(slot.match.term, language) == "verb" and not is_a_verb(words, language):
        return False
    if is_noun and language == "fr" and _is_no_french_noun(links, slot):
        return False
    if language != "de":
        return not all(
            is_function_word(w.lower(), language) and not is_a_noun_form(w, language) for w in words
        )
    has_a_capital = words[-1][0].isupper()
    if is_noun:
        return has_a_capital or words[-1] in links.source
    is_slight = is_function_word(words[-1].lower(), language) or is_a_particle(words[-1], language)
    is_first = rival.start == 0 or not links.target_words[rival.start - 1].has_letters
    return (is_first or not has_a_capital) and not is_slight


def _is_no_french_noun(links: WordLinks, slot: Slot) -> bool:
    """An infinitive, or the adjective of "valeur horaire" for "time value"."""
    first = slot.rival.start
    if is_infinitive(links.target_words[first].key, "fr"):
        return True
    before = links.target_words[first - 1].key if first else ""
    follows_a_noun = is_a_noun_form(before, "fr") and links.target_text(slot.rival).islower()
    source = key_of(links.source), slot.match.run, links.languages[0]
    return follows_a_noun and is_a_modifier(*source)


def _after_a_wrong_word(match: TermMatch, translation: str, language: str) -> list[range]:
    """The memory's votes can put a new noun after the article that the model meant for its own."""
    if match.evidence is None or not (wrong := match.evidence.wrong_words_before):
        return []
    keys = key_of(translation)
    runs = (place.run for place in places_of(key_of(match.term.target), keys, language))
    return [run for run in runs if ("", *keys)[run.start] in wrong]
