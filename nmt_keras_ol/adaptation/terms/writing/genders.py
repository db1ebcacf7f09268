"""Which article a noun takes, by the network's guess, the dictionary and the translator's use."""

import functools
from collections.abc import Callable, Sequence

import numpy as np

from nmt_keras_ol.adaptation.terms.words import Key, key_of
from nmt_keras_ol.text.dictionary import forms, last_part, lemma

# For each source, the log-probability of the end of a translation, given its beginning
Scorer = Callable[[Sequence[tuple[str, str, str]]], list[float]]

_GERMAN_ENDINGS = {
    "dies jed welch solch": "er/e/es en/e/es em/er/em es/er/es",
    "ein kein ihr sein mein dein unser": "/e/ en/e/ em/er/em es/er/es",
}
# A row has one case of the singular, for each gender. `|` leads to the form before a vowel.
_ARTICLES = {
    "de": "der/die/das, den/die/das, dem/der/dem, des/der/des, im/in der/im, am/an der/am"
    ", zum/zur/zum, vom/von der/vom, beim/bei der/beim, in den/in die/ins"
    ", derselbe/dieselbe/dasselbe, denselben/dieselbe/dasselbe, demselben/derselben/demselben"
    ", desselben/derselben/desselben, "
    + ", ".join(
        "/".join(stem + ending for ending in row.split("/"))
        for stems, rows in _GERMAN_ENDINGS.items()
        for stem in stems.split()
        for row in rows.split()
    ),
    "fr": "le|l'/la|l', du|de l'/de la|de l', au|à l'/à la|à l', un/une, ce|cet/cette, de|d'/de|d'"
    ", son/sa|son, mon/ma|mon, aucun/aucune, quel/quelle, tous les/toutes les",
    "es": "el/la, del/de la, al/a la, un/una, este/esta, los/las",
    "it": "il|l'/la|l', del|dell'/della|dell', al|all'/alla|all', un/una|un', questo/questa",
}
# A source, and how its translation begins for each gender. No plural can follow these.
_PROBES = {
    "de": {"for a": "für einen/für eine/für ein", "this": "dieser/diese/dieses"},
    "fr": {"for a": "pour un/pour une", "with a": "avec un/avec une"},
    "es": {"for a": "para un/para una", "with a": "con un/con una"},
    "it": {"this": "questo/questa", "with a": "con un/con una"},
}
_TRUST = 2.0  # In a search the source suggests the old word's article, which this must outweigh.
_MOST_DOUBT = 8.0  # Nats
_TAUGHT = 20.0


@functools.cache
def article_rows(language: str) -> list[list[list[str]]]:
    """By row and gender: the article, and its form before a vowel if it has one."""
    rows = _ARTICLES.get(language, "").split(", ")
    return [[cell.split("|") for cell in row.split("/")] for row in rows if row]


@functools.cache
def article_keys(language: str) -> frozenset[Key]:
    rows = article_rows(language)
    return frozenset(key_of(article) for row in rows for cell in row for article in cell)


class Genders:
    """The gender of some singular nouns, as a cost in nats for each gender."""

    def __init__(self, nouns: Sequence[str], language: str, score: Scorer) -> None:
        self._language = language
        probes = _PROBES.get(language, {})
        nouns = list(dict.fromkeys(nouns)) if probes else []
        asked = [
            (source, beginning, last_part(noun, language))
            for noun in nouns
            for source, beginnings in probes.items()
            for beginning in beginnings.split("/")
        ]
        scores = np.reshape(score(asked), (len(nouns), len(probes), -1 if asked else 0))
        self._scores = {noun: own.sum(axis=0) for noun, own in zip(nouns, scores, strict=True)}

    def doubts(self, noun: str, taught_articles: frozenset[str] = frozenset()) -> np.ndarray:
        """A post-edit knows a rare word's gender, which a model can only guess."""
        scores = self._scores[noun] + self._by_its_forms(noun)
        for gender in range(len(scores)):
            cells = (row[gender] for row in article_rows(self._language))
            own = {key_of(article)[-1] for cell in cells for article in cell}
            scores[gender] += _TAUGHT * len(own & taught_articles)
        return np.minimum(_TRUST * (scores.max() - scores), _MOST_DOUBT)

    def _by_its_forms(self, noun: str) -> np.ndarray | float:
        """A German feminine has no genitive in -s, and nearly always a plural in -n."""
        if self._language != "de":
            return 0.0
        word, *others = forms(noun.split()[-1], "de")
        if lemma(noun, "de") != noun:  # "Spalte" is given the forms of "Spalt" too.
            others = [form for form in others if form.startswith(word) and form != f"{word}s"]
        if any(form.endswith("s") for form in others):
            return np.array([0, -3 if len(others) == 1 else -6, 0])
        return np.array([-3, 0, -6]) if others else 0.0
