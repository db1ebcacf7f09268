"""A translator with a dictionary in place of attention, who takes the cheapest of any choice."""

import numpy as np

from nmt_keras_ol.adaptation.memory.post_edits import Memory
from nmt_keras_ol.adaptation.terms.corrections import corrections_between
from nmt_keras_ol.adaptation.terms.links import WordLinks
from nmt_keras_ol.adaptation.terms.words import words_of
from nmt_keras_ol.adaptation.terms.writing.choices import choices_for, nouns_of
from nmt_keras_ol.adaptation.terms.writing.genders import Genders
from nmt_keras_ol.adaptation.terms.writing.slots import needs_of

GENDERS = {
    "pour un,avec un": "tambour fût cylindre bac magasin écran bouton câble",
    "pour une,avec une": "porte trappe cuve touche clé",
    "für einen,dieser": "Ordner Knopf Kunde Käufer",
    "für eine,diese": "Trommel Walze Tür Spalte",
    "für ein,dieses": "Verzeichnis Gerät Kabel",
}
MEANINGS = {
    "the": "le la les l ' die der den",
    "and": "et und",
    "is": "est",
    "open": "ouvrez ouvrir öffne",
    "check": "vérifiez contrôlez examinez prüfe",
    "drum": "druckertrommel tambour tambours fût fûts cylindre cuve t trommel walze",
    "drums": "tambours fûts cylindres trommeln walzen",
    "door": "porte trappe tür",
    "paper": "papier feuilles",
    "tray": "bac magasin",
    "empty": "vide",
    "often": "souvent régulièrement",
    "light": "lumière",
    "studio": "atelier",
    "folder": "ordner ordners verzeichnis",
    "folders": "ordner ordnern",
    "button": "knopf",
    "buyer": "käufer",
    "select": "wählen auswählen auszuwählen",
    "selected": "ausgewählten ausgewählt",
    "deletes": "löscht",
    "use": "verwenden",
    "printer": "druckerordner",
    "file": "déposez dossier",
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


def gender_scores(asked):
    """Only the nouns of GENDERS are known."""
    nouns = {article: own.split() for key, own in GENDERS.items() for article in key.split(",")}
    return [2.0 * (noun.split()[0] in nouns[article]) for _, article, noun in asked]


class Desk:
    def __init__(self, languages=("en", "fr")):
        self.memory, self.languages = Memory(), languages

    def confirm(self, source, shown, target):
        both = (links(source, text, self.languages) for text in (shown, target))
        self.memory.add(source, target, shown, corrections_between(*both))

    def suggest(self, source, draft):
        found = links(source, draft, self.languages)
        slots = needs_of(found, self.finder.terms_in(source)).slots
        genders = Genders(nouns_of(found, slots), self.languages[1], gender_scores)
        for start, end, options in reversed(choices_for(found, slots, genders)[0]):
            draft = draft[:start] + min(options, key=options.get) + draft[end:]
        return draft

    @property
    def finder(self):
        return self.memory.finder(self.languages)
