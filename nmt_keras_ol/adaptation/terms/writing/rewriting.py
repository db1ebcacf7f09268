"""A new translation from a source that has the terms in it, which a model will often copy."""

from collections.abc import Sequence

from nmt_keras_ol.adaptation.terms.grammar import can_be_a_term, is_a_modifier, is_a_plural
from nmt_keras_ol.adaptation.terms.learned import TermMatch
from nmt_keras_ol.adaptation.terms.links import WordLinks
from nmt_keras_ol.adaptation.terms.matching import is_form_or_compound, places_of
from nmt_keras_ol.adaptation.terms.words import key_of, words_of
from nmt_keras_ol.adaptation.terms.writing.inflections import in_a_sentence
from nmt_keras_ol.adaptation.terms.writing.slots import lacks_its_plural
from nmt_keras_ol.text.dictionary import (
    COMPOUNDING,
    are_forms,
    english_readings,
    has_dictionary,
    is_a_word,
    stop_words,
)
from nmt_keras_ol.text.languages import Languages


def source_with(source: str, matches: Sequence[TermMatch], languages: Languages) -> str:
    """Each term's translation stands in the place of its source words."""
    words, given = words_of(source), source
    joins = languages[1] in COMPOUNDING
    edits = [
        (each.run[0], each.run[-1], _as_in_english(source, each, languages)) for each in matches
    ]
    edits += [(n, n, "") for each in matches if (n := each.place.particle)]
    for first, last, text in sorted(edits, reverse=True):
        before, after = source[: words[first].start], source[words[last].end :]
        # A hyphen makes the network write a compound.
        if joins and _begins_a_compound(given, last, languages[0]):
            after = f"-{after.lstrip()}"
        elif joins and first and _begins_a_compound(given, first - 1, languages[0]):
            before = f"{before.rstrip()}-"
        source = (before if text else before.rstrip()) + text + after
    return source


def _begins_a_compound(source: str, index: int, language: str) -> bool:
    """Whether this word is a noun, and another follows it after just a space."""
    words = words_of(source)
    if not is_a_modifier(key_of(source), range(index, index + 1), language):
        return False
    word, is_a_space = words[index], source[words[index].end : words[index + 1].start] == " "
    is_a_noun = "NOUN" in english_readings(word.key) and can_be_a_term(word.key, language)
    return is_a_space and is_a_noun and not is_a_plural(word.key, language)


def _as_in_english(source: str, match: TermMatch, languages: Languages) -> str:
    """A word that the dictionary lacks keeps the source's plural, for the network to deal with."""
    ending = "s" if lacks_its_plural(source, match, languages) else ""
    return in_a_sentence(match, languages[1]) + ending


def is_sound(text: str, links: WordLinks, matches: Sequence[TermMatch]) -> bool:
    """Whether it has the terms, has lost no word but those they replace, and has made none up."""
    earlier, language = links.target, links.languages[1]
    if not all(each.term.is_in(text, language) for each in matches):
        return False
    if language in COMPOUNDING and not all(
        _is_in_a_compound(each, text, language)
        or lacks_its_plural(links.source, each, links.languages)
        for each in matches
    ):
        return False  # It has only been put beside its neighbour, as English would.
    old, new = ([w for w in key_of(t) if w.isalpha()] for t in (earlier, text))
    terms = [word for each in matches for word in key_of(each.term.target)]
    added = {
        word
        for word in new
        if word not in old and not any(are_forms(word, t, language) for t in terms)
    }
    if has_dictionary(language) and not all(is_a_word(word, language) for word in added):
        return False

    def missing(words: Sequence[str], others: Sequence[str]) -> set[str]:
        telling = set(words) - stop_words(language)
        return {w for w in telling if not any(is_form_or_compound(o, w, language) for o in others)}

    gained = {
        w for w in missing(new, old) if not any(is_form_or_compound(w, t, language) for t in terms)
    }
    own_words = sum(len(each.run) for each in matches)
    # Where only a plural was wanted, the sentence is as easy as before, and may have a synonym.
    spare = any(lacks_its_plural(links.source, each, links.languages) for each in matches)
    was, now = ([word for word in own if word in stop_words(language)] for own in (old, new))
    is_known = all(any(are_forms(word, each, language) for each in was) for word in now)
    if not spare and not (is_known and len(now) == len(was)):
        return False
    is_copied = not gained.isdisjoint(key_of(links.source))
    return not is_copied and len(gained) <= spare and len(missing(old, new)) <= own_words + spare


def _is_in_a_compound(match: TermMatch, text: str, language: str) -> bool:
    phrase, words = key_of(match.term.target), words_of(text)
    for run, _ in places_of(phrase, key_of(text), language):
        first, last = words[run[0]], words[run[-1]]
        has_a_hyphen = f" {text}"[first.start] == "-" or text[last.end : last.end + 1] == "-"
        if has_a_hyphen or not are_forms(last.key, phrase[-1], language):
            return True
    return False
