"""How often the article follows a glossary's term that has another gender or first letter.

python benchmarks/term_agreement.py MODEL.keras CORPUS/shift-dev

It takes the lines in which the model itself writes one of the usual words after an article.
"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from online_runs import OnlineRun

from nmt_keras_ol import Translator
from nmt_keras_ol.adaptation.terms.words import key_of

MASCULINE, FEMININE, MASCULINE_VOWEL, FEMININE_VOWEL = range(4)
ARTICLES = [  # The longer first, so that "de la" is not taken for "la".
    ("du ", "de la ", "de l'", "de l'"),
    ("au ", "à la ", "à l'", "à l'"),
    ("d'un ", "d'une ", "d'un ", "d'une "),
    ("le ", "la ", "l'", "l'"),
    ("un ", "une ", "un ", "une "),
    ("ce ", "cette ", "cet ", "cette "),
]


class Swap(NamedTuple):
    english: str
    usual: str
    usual_kind: int
    new: str
    new_kind: int


SWAPS = [
    Swap("button", "bouton", MASCULINE, "touche", FEMININE),
    Swap("file", "fichier", MASCULINE, "archive", FEMININE_VOWEL),
    Swap("cell", "cellule", FEMININE, "compartiment", MASCULINE),
    Swap("function", "fonction", FEMININE, "outil", MASCULINE_VOWEL),
    Swap("text", "texte", MASCULINE, "mention", FEMININE),
    Swap("value", "valeur", FEMININE, "montant", MASCULINE),
    Swap("document", "document", MASCULINE, "pièce", FEMININE),
    Swap("object", "objet", MASCULINE_VOWEL, "forme", FEMININE),
    Swap("page", "page", FEMININE, "feuillet", MASCULINE),
    Swap("name", "nom", MASCULINE, "libellé", MASCULINE),
    Swap("list", "liste", FEMININE, "série", FEMININE),
]


def has(phrase: str, text: str) -> bool:
    return bool(re.search(rf"(?<!\w){phrase}(?!\w)", text.replace("’", "'"), re.IGNORECASE))


def wanted_phrases(source: str, draft: str) -> Iterator[str]:
    for swap in SWAPS:
        fitting = (a for a in ARTICLES if has(a[swap.usual_kind] + swap.usual, draft))
        if has(swap.english, source) and (article := next(fitting, None)):
            yield article[swap.new_kind] + swap.new


def other_words_lost(draft: str, found: str) -> set[str]:
    """Those that are no article, no usual word, and did not merely change their ending."""
    expected = set(
        key_of(" ".join([*(a for row in ARTICLES for a in row), *(s.usual for s in SWAPS)]))
    )
    stems = {word[:3] for word in key_of(found)}
    lost = {word for word in key_of(draft) if word[:3] not in stems}
    return {word for word in lost if expected.isdisjoint({word, word.removesuffix("s")})}


def report(sources: list[str], drafts: list[str], found: list[str]) -> None:
    agreeing, harmed = [], 0
    for source, draft, text in zip(sources, drafts, found, strict=True):
        agreeing += [has(phrase, text) for phrase in wanted_phrases(source, draft)]
        harmed += bool(other_words_lost(draft, text))
    print(f"Articles that agree: {sum(agreeing)} of {len(agreeing)}")
    print(f"Lines that lost another word: {harmed} of {len(sources)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("document", type=Path, help="the file's name without .en")
    options = parser.parse_args()
    translator, lines = Translator.load(options.model), OnlineRun("", options.document).lines("en")
    lines = [line for line in lines if any(has(swap.english, line) for swap in SWAPS)]
    pairs = zip(lines, translator.translate(lines), strict=True)
    drafts = {source: draft for source, draft in pairs if any(wanted_phrases(source, draft))}
    translator.add_terms((swap.english, swap.new) for swap in SWAPS)
    report([*drafts], [*drafts.values()], translator.translate([*drafts]))


if __name__ == "__main__":
    main()
