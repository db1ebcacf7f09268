"""What a dictionary says of a word. Of a language that it lacks, it knows no word."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Iterator, Mapping

import simplemma
from rapidfuzz.distance import Prefix
from simplemma.strategies.dictionaries import LOW_MEMORY_DICTIONARY_FACTORY
from stop_words import safe_get_stop_words

from nmt_keras_ol.text.languages import base_language

# These write a compound as one word, whose last part inflects.
COMPOUNDING = frozenset({"da", "de", "et", "fi", "hu", "is", "lb", "nb", "nl", "nn", "sv"})
_PARTICIPLES = {
    "de": [(r"^([a-zäöü]+t)$", r"\1et"), (r"^([a-zäöü]{2,})ge(\w{3,}en)$", r"\1\2")],
    "fr": [("ée?$", "er")],
}
_SUFFIXES = {"Haft", "Schaft"}  # They are nouns too.
_SHORTEST_HEAD = 4
_LONGEST_ENDING = 5
_MOST_ENDINGS = 6
_MOST_ADJECTIVE_FORMS = 6
_VOWEL = "[aeiouyäöüåæøáéíóúàèìòùâêîôû]"


@functools.cache
def _entries(language: str) -> Mapping[str, str]:
    """The lemma of each form."""
    try:
        return LOW_MEMORY_DICTIONARY_FACTORY.get_dictionary(base_language(language))
    except ValueError:
        return {}


@functools.cache
def stop_words(language: str) -> frozenset[str]:
    """They take in some words with a meaning of their own, such as "value" and "page"."""
    return frozenset(safe_get_stop_words(base_language(language)))


def has_dictionary(language: str) -> bool:
    return bool(_entries(language))


@functools.lru_cache(maxsize=4096)
def lemma(word: str, language: str) -> str | None:
    """Its form in the dictionary, which has a capital for a name. None for an unknown word."""
    code = base_language(language)
    if word and has_dictionary(code) and simplemma.is_known(word, code, low_memory=True):
        return simplemma.lemmatize(word, code, low_memory=True)
    return None


@functools.lru_cache(maxsize=65536)
def lemmas(word: str, language: str) -> frozenset[str]:
    """The word, and each that it may be a form of, in lower case."""
    word, entries = word.lower(), _entries(language)
    if base_language(language) == "en" and (readings := english_readings(word)):
        return frozenset({word}.union(*readings.values()))
    front, head = _split_at_its_head(word, language)
    found = {entries[each] for each in (head, head.capitalize()) if each in entries}
    # A participle leads on to its verb.
    found |= {entries.get(each, each) for each in found if each.islower()}
    finite = {each for base in found for each in _as_finite(base, language)}
    found |= {entries[each] for each in finite if each in entries}
    return frozenset({word, *(front + each.lower() for each in found)})


def _as_finite(participle: str, language: str) -> list[str]:
    """What to look up for its verb, as the dictionary takes some participles for adjectives."""
    changes = _PARTICIPLES.get(base_language(language), ())
    return [re.sub(old, new, participle) for old, new in changes if re.search(old, participle)]


@functools.lru_cache(maxsize=65536)
def english_readings(word: str) -> dict[str, tuple[str, ...]]:
    """Its lemmas by part of speech, such as NOUN and VERB. `simplemma` has only one for a word."""
    import lemminflect

    return lemminflect.getAllLemmas(word)


def _english_forms(readings: dict[str, tuple[str, ...]]) -> Iterator[str]:
    import lemminflect

    for base in itertools.chain(*readings.values()):
        yield from itertools.chain([base], *lemminflect.getAllInflections(base).values())


def is_a_form_of(word: str, base: str, language: str) -> bool:
    """One way only, if `base` is a word in its own right: "light" is no form of "a lighter"."""
    readings = english_readings(base) if base_language(language) == "en" else {}
    if any(base in own for own in readings.values()):
        return base in lemmas(word, language)
    return are_forms(word, base, language)


def is_a_word(word: str, language: str) -> bool:
    """Whether it is in the dictionary, or is a compound of words that are."""
    front, head = _split_at_its_head(word, language)
    if not front:
        return bool(lemma(head, language))
    return any(is_a_word(front.removesuffix(joint), language) for joint in ("", "s", "n"))


def are_forms(one: str, other: str, language: str) -> bool:
    """Whether they are forms of one word. Both are in lower case."""
    is_spelt_alike = _as_in_capitals(one) == _as_in_capitals(other)
    if is_spelt_alike or lemmas(one, language) & lemmas(other, language):
        return True
    # The dictionary lacks the plural of many a loanword, and takes some plurals for a verb's form.
    shorter, longer = sorted((one, other), key=len)
    if longer != f"{shorter}s" or len(shorter) < 3 or not has_dictionary(language):
        return False
    found = lemma(longer, language)
    return found is None or (found != longer and len(found) >= len(longer))


@functools.lru_cache(maxsize=4096)
def forms(word: str, language: str) -> tuple[str, ...]:
    """The word and its other forms in the dictionary, in lower case, the most alike first."""
    if base_language(language) == "en" and (readings := english_readings(word.lower())):
        return tuple(dict.fromkeys([word.lower(), *_english_forms(readings)]))
    front, head = _split_at_its_head(word.lower(), language)
    spellings = {each for base in lemmas(head, language) for each in _spelt_like(base, language)}
    if base_language(language) == "de":  # A noun is no form of the verb with its stem.
        spellings = {each for each in spellings if each[0].isupper() == word[0].isupper()}
    found = {each.lower() for each in spellings} - {head}
    # "ausschalten" has forms of its own, though it is also one of "ausschelten".
    if any(_entries(language).get(each, "").lower() == head for each in spellings):
        own = {each for each in found if head in lemmas(each, language)}
    else:
        own = {each for each in found if are_forms(head, each, language)}
    ranked = sorted(own, key=lambda form: (_unshared(head, form), form))
    return tuple(front + form for form in (head, *ranked))


@functools.lru_cache(maxsize=4096)
def other_endings(word: str, language: str) -> tuple[str, ...]:
    """Its forms that differ only in their last letters, as in agreement."""
    stem = re.escape(word[: max(len(word) - 3, min(len(word) - 1, 3), 2)])
    found = re.findall(rf"\n({stem}\w{{0,5}})(?=\n)", _spellings(language).get(_initial(word), ""))
    most = 2 if base_language(language) == "de" else 5  # From "nouveau" to "nouvelle"
    near = (each for each in found if 0 < _unshared(word, each) <= most)
    ranked = sorted(near, key=lambda each: _unshared(word, each))
    return tuple(each for each in ranked if are_forms(word, each, language))[:_MOST_ENDINGS]


def is_infinitive(word: str, language: str) -> bool:
    """In German and the Romance languages, where a verb has more forms than any other word."""
    if not word.endswith("n" if base_language(language) == "de" else ("r", "re")):
        return False
    return len(forms(word, language)) > _MOST_ADJECTIVE_FORMS and bool(lemma(word, language))


def _as_in_capitals(word: str) -> str:
    """Capitals lose ß, the dot of i, and often the accent of a French initial."""
    return re.sub("^[éè](?=..)", "e", word.casefold().replace("ı", "i"))


def _unshared(one: str, other: str) -> int:
    return len(one) + len(other) - 2 * Prefix.similarity(one, other)


def _split_at_its_head(word: str, language: str) -> tuple[str, str]:
    """A compound that the dictionary lacks, before its longest known end. Else nothing, and it."""
    if base_language(language) in COMPOUNDING:
        for start in (0, *range(3, len(word) - _SHORTEST_HEAD + 1)):
            if lemma(word[start:], language):
                return word[:start], word[start:]
    return "", word


@functools.lru_cache(maxsize=4096)
def last_part(word: str, language: str) -> str:
    """Of a compound, the longest known noun after a known beginning. Of another word, itself."""
    if base_language(language) not in COMPOUNDING:
        return word
    base = lemma(word, language) or word  # "Funktionen" does not end in "Ionen".
    for start in range(_SHORTEST_HEAD, len(base) - _SHORTEST_HEAD + 1):
        front, head = base[:start], base[start:].capitalize()
        readings = front, f"{front}en", front.removesuffix("s"), front.removesuffix("n")
        is_a_noun = lemma(head, language) == head and head not in _SUFFIXES
        if is_a_noun and any(lemma(each, language) for each in readings):
            return head
    return word


def _spelt_like(word: str, language: str) -> Iterator[str]:
    """Entries with the consonants of its stem. Reversing a whole dictionary takes a gigabyte."""
    stem = word[: max(len(word) - 3, min(len(word) - 1, 3), 1)]
    parts = re.findall(f"{_VOWEL}+|.", stem)
    # A participle may have "ge", and an infinitive "zu", even within the word.
    infix = "(?:ge|zu)?" if base_language(language) in ("de", "nl") else ""
    letters = "".join(
        infix + (f"{_VOWEL}+" if re.match(_VOWEL, p) else re.escape(p)) for p in parts
    )
    ending = len(word) - len(stem) + _LONGEST_ENDING
    pattern = re.compile(rf"\n({letters}\w{{0,{ending}}})(?=\n)", re.IGNORECASE)
    for initial in {_initial(word), *("g" if infix else "")}:
        yield from pattern.findall(_spellings(language).get(initial, ""))


@functools.cache
def _spellings(language: str) -> dict[str, str]:
    """By initial, one on each line."""
    found: dict[str, str] = {}
    for first, group in itertools.groupby(_entries(language), lambda spelling: spelling[:1]):
        found[_initial(first)] = found.get(_initial(first), "\n") + "\n".join(group) + "\n"
    return found


def _initial(word: str) -> str:
    return unicodedata.normalize("NFD", word[:1].lower())[:1]


def uncapitalised(text: str, language: str) -> str:
    """As it stands inside a sentence. A name, an acronym and a German noun keep their capital."""
    word = "".join(itertools.takewhile(lambda letter: letter.isalpha() or letter == "-", text))
    form = lemma(word, language) if word else None
    keeps = word[1:] != word[1:].lower() or (form or "")[:1].isupper()
    if base_language(language) == "de":  # An unknown word is mostly a compound noun.
        keeps = keeps or not form or word == "Sie" or word.startswith(("Ihr", "Ihnen"))
    return text if keeps else text[:1].lower() + text[1:]
