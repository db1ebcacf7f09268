"""A synthetic English-French corpus: an office printer's manual, from a small seeded grammar.

The test document is a new client's. It has terms that training never shows, and its own French
for some that training does. They recur, so there is something to learn from post-edits.
"""

import random
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from nmt_keras_ol.storage.replacing import replacing

_SEED = 2017
CLIENT_DEV = "client-dev"  # More of that client's text, on which to choose online settings.
_SIZES = {"train": 4000, "dev": 100, "test": 300, CLIENT_DEV: 100}
_CLIENT_TERM_SHARE = 0.5


class _Noun(NamedTuple):
    english: str
    gender: str
    french: str


def _table(text: str) -> list[list[str]]:
    return [entry.split("/") for entry in text.split(", ")]


_NOUNS = [
    _Noun(*entry)
    for entry in _table(
        "cover/m/capot, tray/m/bac, printer/f/imprimante, door/f/porte, cable/m/câble, "
        "screen/m/écran, file/m/fichier, folder/m/dossier, page/f/page, button/m/bouton, "
        "window/f/fenêtre, list/f/liste, report/m/rapport, ticket/m/billet, job/f/tâche, "
        "card/f/carte, key/f/touche, lever/m/levier, roller/m/rouleau, label/f/étiquette, "
        "envelope/f/enveloppe, sheet/f/feuille, driver/m/pilote, server/m/serveur, menu/m/menu, "
        "picture/f/image, drawer/m/tiroir, panel/m/panneau, lamp/f/lampe, filter/m/filtre, "
        "message/m/message, copy/f/copie, box/f/boîte, lid/m/couvercle, template/m/modèle"
    )
]
_CLIENT_NOUNS = [
    _Noun(*entry)
    for entry in _table(
        "ticket/m/dossier, tray/m/tiroir, cover/m/couvercle, "  # Known words, the client's French.
        "drum/m/tambour, fuser/m/four, belt/f/bande"  # New words.
    )
]
# English, imperative, infinitive.
_VERBS = _table(
    "open/ouvrez/ouvrir, close/fermez/fermer, check/vérifiez/vérifier, clean/nettoyez/nettoyer, "
    "remove/retirez/retirer, replace/remplacez/remplacer, select/sélectionnez/sélectionner, "
    "move/déplacez/déplacer, install/installez/installer, lock/verrouillez/verrouiller, "
    "find/cherchez/chercher, use/utilisez/utiliser, change/modifiez/modifier"
)
# English, masculine, feminine.
_ADJECTIVES = _table(
    "green/vert/verte, blue/bleu/bleue, black/noir/noire, main/principal/principale, "
    "upper/supérieur/supérieure, lower/inférieur/inférieure, next/suivant/suivante"
)
_STATES = _table(
    "ready/prêt/prête, empty/vide/vide, missing/absent/absente, dirty/sale/sale, "
    "blocked/bloqué/bloquée, damaged/endommagé/endommagée"
)
# v and w are verbs, a and b are things, and s is a state of a.
_TEMPLATES = _table(
    "{v} {a}./{v} {a}., "
    "{v} {a} and {b}./{v} {a} et {b}., "
    "do not {v} {a}./ne {v} pas {a}., "
    "{v} {a} before you {w} {b}./{v} {a} avant de {w} {b}., "
    "{v} {a} to {w} {b}./{v} {a} pour {w} {b}., "
    "you can now {w} {a}./vous pouvez maintenant {w} {a}., "
    "{a} is {s}./{a} est {s}., "
    "{v} {b} if {a} is {s}./{v} {b} si {a} est {s}., "
    "make sure that {a} is not {s}./assurez-vous que {a} n'est pas {s}."
)


def sample_pairs(split: str) -> list[tuple[str, str]]:
    """The pairs of one split. No sentence occurs twice, within or across them."""
    chance = random.Random(_SEED)
    seen: dict[str, tuple[str, str]] = {}
    for name, size in _SIZES.items():
        first = len(seen)
        while len(seen) < first + size:
            english, french = _sentence(chance, for_client=name in ("test", CLIENT_DEV))
            seen.setdefault(english, (english, french))
        if name == split:
            return list(seen.values())[first:]
    raise KeyError(split)


def write_sample(folder: Path, encoding: str = "utf-8") -> None:
    for split in _SIZES:
        for language, lines in zip(
            ("en", "fr"), zip(*sample_pairs(split), strict=True), strict=True
        ):
            with replacing(folder / f"{split}.{language}") as temporary:
                temporary.write_text("\n".join(lines) + "\n", encoding, newline="\n")


def _sentence(chance: random.Random, for_client: bool) -> tuple[str, str]:
    english, french = chance.choice(_TEMPLATES)
    (v, imperative, _), (w, _, infinitive) = chance.sample(_VERBS, 2)
    nouns = _noun(chance, for_client), _noun(chance, for_client)
    (a, a_french), (b, b_french) = (_phrase(chance, noun) for noun in nouns)
    state = chance.choice(_STATES)
    english = english.format(v=v, w=w, a=a, b=b, s=state[0])
    french = french.format(
        v=imperative, w=infinitive, a=a_french, b=b_french, s=_agreeing(state, nouns[0])
    )
    return english.capitalize(), _elide(french).capitalize()


def _noun(chance: random.Random, for_client: bool) -> _Noun:
    if not for_client:
        return chance.choice(_NOUNS)
    if chance.random() < _CLIENT_TERM_SHARE:
        return chance.choice(_CLIENT_NOUNS)
    renamed = {noun.english for noun in _CLIENT_NOUNS}
    return chance.choice([noun for noun in _NOUNS if noun.english not in renamed])


def _phrase(chance: random.Random, noun: _Noun) -> tuple[str, str]:
    french = f"{'le' if noun.gender == 'm' else 'la'} {noun.french}"
    if chance.random() < 0.6:
        return f"the {noun.english}", french
    adjective = chance.choice(_ADJECTIVES)
    return f"the {adjective[0]} {noun.english}", f"{french} {_agreeing(adjective, noun)}"


def _agreeing(adjective: Sequence[str], noun: _Noun) -> str:
    return adjective[1 if noun.gender == "m" else 2]


def _elide(french: str) -> str:
    return re.sub(r"\b([ldn])[ea] (?=[aeiouéè])", r"\1'", french)
