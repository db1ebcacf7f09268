"""What the check knows of each language's words."""

from typing import NamedTuple

from nmt_keras_ol.text.dictionary import lemma


class Length(NamedTuple):
    """A translation's usual length, for each letter and each word of its English source."""

    letters: float  # Without the words that are copied
    words: float


# The languages that the check knows. `benchmarks.adaptation.check --fit` measures these.
LENGTHS = {"en": Length(1, 1), "fr": Length(1.19, 1.15), "de": Length(1.28, 0.98)}
# Articles, prepositions and conjunctions, which need a word after them.
_OPENERS = {
    "en": "a an the of and or but if which than when its their your our whose because while",
    "fr": "le la les l un une des du de d à au aux en dans par pour sur avec sans sous entre et ou"
    " mais si que qu qui dont où ce cet cette ces son sa ses leur votre vos notre nos est sont"
    " ne n se s lorsque comme car vers être peut",
    "de": "der die das den dem des eine einen einem einer eines im am zum zur vom beim in für von"
    " und oder aber wenn dass ob als wie bei zwischen ihre ihren ihrer diese dieser dieses diesem"
    " diesen sondern ohne jede jeder jedes alle allen",
}
OPENERS = {language: frozenset(words.split()) for language, words in _OPENERS.items()}
# These may end a label or a clause in English and German.
STRANDED = {"to", "in", "on", "at", "by", "for", "from", "with", "as", "into", "is", "mit", "nach"}
# Small words that a translation nearly always keeps, and that so show how far it has come.
_LINKS = {
    "en": "and, or, if, not no cannot without, with, but, between, all, for, after, before",
    "fr": "et, ou, si, pas non aucun aucune sans, avec, mais, entre, tous toutes, pour, après"
    ", avant",
    "de": "und, oder, wenn ob falls, nicht kein keine keinen ohne, mit, aber, zwischen, alle allen"
    ", für, nach, vor bevor",
}
AND = "#0"
LINKS = {
    language: {word: f"#{n}" for n, words in enumerate(text.split(", ")) for word in words.split()}
    for language, text in _LINKS.items()
}


def are_known(*languages: str) -> bool:
    return all(language in LENGTHS for language in languages)


def length_ratio(source_language: str, target_language: str) -> float:
    """Letters of a translation for each of its source. Both languages must be known."""
    return LENGTHS[target_language].letters / LENGTHS[source_language].letters


def is_only_a_name(word: str) -> bool:
    """In English, as Alice is. Smith and Earth are common words too."""
    return lemma(word, "en") == word == lemma(word.lower(), "en") != word.lower()
