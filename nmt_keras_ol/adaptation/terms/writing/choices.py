"""What the network may write in a translation that is to have a term. All are a dictionary's words.

That is each form of the term, and of the words that may have to agree with it.
"""

import itertools
from collections.abc import Sequence

from nmt_keras_ol.adaptation.terms.links import WordLinks
from nmt_keras_ol.adaptation.terms.writing.agreement import (
    choices_after,
    choices_before,
    has_a_gender,
    old_and_new,
)
from nmt_keras_ol.adaptation.terms.writing.genders import Genders
from nmt_keras_ol.adaptation.terms.writing.lattice import Choice
from nmt_keras_ol.adaptation.terms.writing.nouns import noun_choice
from nmt_keras_ol.adaptation.terms.writing.slots import Slot, is_a_noun
from nmt_keras_ol.adaptation.terms.writing.verbs import verb_shapes

_MOST_SHAPES = 4


def nouns_of(links: WordLinks, slots: Sequence[Slot]) -> list[str]:
    """Those whose genders `choices_for` needs."""
    agreeing = (slot for slot in slots if has_a_gender(links, slot))
    return [noun for slot in agreeing for noun in old_and_new(links, slot)]


def choices_for(links: WordLinks, slots: Sequence[Slot], genders: Genders) -> list[list[Choice]]:
    """For each shape of the sentence: a separable verb may stay whole, or be separated."""
    own = [
        [[noun_choice(links, slot)]]
        if is_a_noun(slot.candidate, links.languages[1])
        else verb_shapes(links, slot)
        for slot in slots
    ]
    others = [
        choice
        for kind in (choices_before, choices_after)
        for slot in slots
        if has_a_gender(links, slot)
        for choice in kind(links, slot, genders)
    ]
    shapes = itertools.islice(itertools.product(*own), _MOST_SHAPES)
    return [_apart([*itertools.chain(*shape), *others]) for shape in shapes]


def _apart(ranked: Sequence[Choice]) -> list[Choice]:
    kept: list[Choice] = []
    for choice in ranked:
        if all(choice.end <= each.start or each.end <= choice.start for each in kept):
            kept.append(choice)
    return sorted(kept, key=lambda choice: choice[:2])
