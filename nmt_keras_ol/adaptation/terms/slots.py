"""Where a draft translation lacks a term, and which of its words must give way."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nmt_keras_ol.adaptation.terms.evidence import Evidence, Rival
from nmt_keras_ol.adaptation.terms.finder import Candidate
from nmt_keras_ol.adaptation.terms.links import WordLinks
from nmt_keras_ol.adaptation.terms.term import places_of
from nmt_keras_ol.adaptation.terms.words import key_of


class Slot(NamedTuple):
    candidate: Candidate
    rival: range  # Of the draft's words. If it is empty, the term goes before its start.
    link: float  # How surely those words translate the term's source, from 0 to 1.

    def rival_in(self, links: WordLinks) -> Rival:
        before = links.target_words[self.rival.start - 1].key if self.rival.start else ""
        return Rival(links.target_text(self.rival), self.link, before)


def may_lack_a_term(candidates: Sequence[Candidate], draft: str, language: str) -> bool:
    """False spares the alignment."""
    keys, needed = key_of(draft), [key_of(each.term.target) for each in candidates]
    for candidate, key in zip(candidates, needed, strict=True):
        places = places_of(key, keys, language)
        if len(places) < needed.count(key) or any(
            _may_disagree(candidate, keys, n) for n in places
        ):
            return True
    return False


def _may_disagree(candidate: Candidate, keys: Sequence[str], place: int) -> bool:
    evidence = candidate.evidence
    return bool(
        place and evidence and evidence.may_disagree(keys[place - 1]) and candidate.odds > 0
    )


def slots_in(links: WordLinks, candidates: Sequence[Candidate]) -> list[Slot]:
    """For the candidates that hold against the draft's own words, in the draft's order."""
    slots, decided = list[Slot](), set[int]()
    taken, keys = _Taken(links, candidates), key_of(links.target)
    for candidate in candidates:
        if not decided.isdisjoint(candidate.run):
            continue
        if place := taken.met.get(candidate.run):
            decided.update(candidate.run)
            is_apart = all(set(place).isdisjoint(slot.rival) for slot in slots)
            if is_apart and _may_disagree(candidate, keys, place.start):
                slots.append(Slot(candidate, place, 1.0))
            continue
        slot = taken.slot_of(candidate)
        evidence = candidate.evidence
        if evidence is None or (slot.rival and _beats(evidence, slot.rival_in(links))):
            slots.append(slot)
            decided.update(candidate.run)
            taken.words.update(slot.rival)
    return sorted(slots, key=lambda slot: (slot.rival.start, slot.rival.stop))


def _beats(evidence: Evidence, rival: Rival) -> bool:
    """A compound that has the term stays: "Knoten" for "Wurzelknoten" would lose the root."""
    term, text = evidence.corrections[0].chosen.lower(), rival.text.lower()
    is_a_compound = text.isalpha() and len(text) > len(term) + 3 and term[:-1] in text
    return not (is_a_compound and len(term) > 3) and evidence.odds(rival) > 0


def unmet_slots(links: WordLinks, candidates: Sequence[Candidate]) -> Iterator[Slot]:
    """The slot that each missing candidate would take, were it alone."""
    taken = _Taken(links, candidates)
    return (taken.slot_of(each) for each in candidates if each.run not in taken.met)


class _Taken:
    """The draft's words that already are a term, or are to become one."""

    def __init__(self, links: WordLinks, candidates: Sequence[Candidate]) -> None:
        self._links = links
        self.met: dict[range, range] = {}  # Where the draft has the term of a run
        self.words: set[int] = set()
        keys, pairs = tuple(word.key for word in links.target_words), []
        for candidate in candidates:
            phrase = key_of(candidate.term.target)
            for start in places_of(phrase, keys, links.languages[1]):
                place = range(start, start + len(phrase))
                pairs.append((links.strength(candidate.run, place), candidate.run, place))
        claims: dict[range, range] = {}  # One place cannot serve a term that comes twice.
        for _, run, place in sorted(pairs, key=lambda pair: -pair[0]):
            if run not in self.met and set(claims.setdefault(place, run)) & set(run):
                self.met[run] = place
                self.words.update(place)
            elif claims.get(place) == run:
                del claims[place]

    def slot_of(self, candidate: Candidate) -> Slot:
        links, run = self._links, candidate.run
        rival = links.translation_of(run, self.words) or links.nearest_word(run, self.words)
        if rival:
            return Slot(candidate, rival, links.strength(run, rival))
        # The draft left it out, or made one word of it and its neighbour.
        place = int(links.attention[:, run].sum(axis=1).argmax())
        while place and place - 1 in self.words and place in self.words:
            place -= 1
        return Slot(candidate, range(place, place), 0.0)
