"""A translator with a dictionary in place of attention, and replacement in place of search."""

import numpy as np

from nmt_keras_ol.adaptation.memory.post_edits import Memory
from nmt_keras_ol.adaptation.terms.corrections import corrections_between
from nmt_keras_ol.adaptation.terms.forms import filled, forms_of
from nmt_keras_ol.adaptation.terms.links import WordLinks
from nmt_keras_ol.adaptation.terms.slots import slots_in
from nmt_keras_ol.adaptation.terms.words import words_of

MEANINGS = {
    "the": "le la les l ' die der den",
    "and": "et und",
    "is": "est",
    "open": "ouvrez ouvrir öffne",
    "check": "vérifiez contrôlez examinez prüfe",
    "drum": "tambour tambours fût fûts cylindre cuve t trommel walze",
    "drums": "tambours fûts cylindres trommeln walzen",
    "door": "porte trappe tür",
    "paper": "papier feuilles",
    "tray": "bac magasin",
    "empty": "vide",
    "often": "souvent régulièrement",
    "light": "lumière",
    "studio": "atelier",
}


def links(source, target, languages=("en", "fr")):
    """Where a word comes twice, the first looks at the first."""
    sources = [word.key for word in words_of(source)]
    rows, seen = [], []
    for word in words_of(target):
        meant = [
            index
            for index, key in enumerate(sources)
            if key == word.key or word.key in MEANINGS.get(key, "").split()
        ]
        row = np.zeros(len(sources))
        if meant:
            row[meant[min(seen.count(word.key), len(meant) - 1)]] = 1
        rows.append(row)
        seen.append(word.key)
    return WordLinks(source, target, languages, np.array(rows))


class Desk:
    def __init__(self, languages=("en", "fr")):
        self.memory, self.languages = Memory(), languages

    def confirm(self, source, shown, target):
        both = (links(source, text, self.languages) for text in (shown, target))
        self.memory.add(source, target, shown, corrections_between(*both))

    def suggest(self, source, draft):
        found = links(source, draft, self.languages)
        slots = slots_in(found, self.finder.candidates(source))
        return filled(found, slots, [forms_of(slot, found)[0].text for slot in slots]).text

    @property
    def finder(self):
        return self.memory.finder(self.languages)
