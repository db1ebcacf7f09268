"""The forms of a noun among which the network chooses.

A network that did not expect a noun is careless of its number, so the other number has a cost.
"""

from collections.abc import Sequence

from nmt_keras_ol.adaptation.terms.english import is_a_plural
from nmt_keras_ol.adaptation.terms.links import WordLinks
from nmt_keras_ol.adaptation.terms.term import Term
from nmt_keras_ol.adaptation.terms.words import key_of, word_set
from nmt_keras_ol.adaptation.terms.writing.inflections import forms_for, inflections
from nmt_keras_ol.adaptation.terms.writing.lattice import Choice
from nmt_keras_ol.adaptation.terms.writing.slots import Slot
from nmt_keras_ol.text.dictionary import lemma
from nmt_keras_ol.text.languages import language_code

# Nats
_WRONG_NUMBER = 6.0
_OTHER_CASE = 3.0
_GENITIVE_ARTICLES = word_set("der einer dieser jeder keiner ihrer seiner unserer derselben")
_GENITIVE_PREPOSITIONS = word_set(
    "anhand aufgrund außerhalb innerhalb mithilfe statt während wegen"
)
_MASCULINE_ARTICLES = word_set("den dem des einen einem eines im am zum vom beim diesem ihrem")
_LONGEST_PHRASE = 4


def noun_choice(links: WordLinks, slot: Slot) -> Choice:
    texts, language = forms_for(links, slot), links.languages[1]
    plain, (start, end) = uninflected(texts, language), links.span(slot.rival)
    if plain != texts[0] and _is_a_base_form(slot.candidate.term, texts[0], links.languages):
        plain, texts = texts[0], [text for text in texts if text.startswith(texts[0])]
    if links.target[end : end + 1] == "-":  # It begins a compound, whose end inflects.
        joined = f"{plain}n" if plain.endswith("e") and f"{plain}n" in texts else plain
        return Choice(start, end, {joined: 0.0})
    plural = is_plural(links, slot)
    if plural is None or len(texts) == 1:
        costs = dict.fromkeys(texts, 0.0)
    elif language_code(language) == "de":
        costs = _german_costs(texts, plain, plural, is_genitive(links, slot))
    else:
        costs = {text: _WRONG_NUMBER * (plural == (text == plain)) for text in texts}
        if len(texts) > 2:  # A singular may have an ending too.
            costs = {text: cost / 3 for text, cost in costs.items()}
    return Choice(start, end, dict(sorted(costs.items(), key=lambda item: item[1])))


def is_plural(links: WordLinks, slot: Slot) -> bool | None:
    """As the word shows that the term replaces, or else the source. None if neither does."""
    rival, language = links.target_text(slot.rival), links.languages[1]
    in_source = is_a_plural(links.source_words[slot.candidate.run[-1]].key, links.languages[0])
    is_a_guess = slot.candidate.term.is_in(rival, language) or (
        in_source is False and rival[-1] == "e"
    )
    if not is_a_guess and " " not in rival and lemma(rival, language):
        texts = inflections(rival, language)
        plain = uninflected(texts, language)
        if language_code(language) == "de":
            plurals = _german_plurals(texts, plain)
            # "Namen" and "Kunden" may be singulars.
            may_be_weak = plain.endswith("e") and _follows_a_singular_article(links, slot)
            is_unclear = rival != plain and (rival.endswith("s") or may_be_weak)
            if plain not in plurals and not is_unclear:
                return rival != plain
        elif len(texts) == 2:
            return rival != plain
    return in_source


def _is_a_base_form(term: Term, text: str, languages: tuple[str, str]) -> bool:
    """Whether `text` is the term in the singular, whatever else the dictionary takes it for."""
    is_one_word = key_of(text) == key_of(term.target) and len(key_of(text)) == 1
    return is_one_word and not is_a_plural(key_of(term.source)[-1], languages[0])


def is_genitive(links: WordLinks, slot: Slot) -> bool:
    """In German, by the old noun's ending, or by a feminine article after another noun."""
    rival, words = links.target_text(slot.rival), links.target_words
    if rival.endswith("s") and not (lemma(rival, "de") or rival[:-1]).endswith("s"):
        return True
    for index in reversed(range(max(slot.rival.start - _LONGEST_PHRASE, 0), slot.rival.start)):
        word = words[index]
        if word.key in ("des", "eines"):
            return True
        if word.key in _GENITIVE_ARTICLES:
            before = links.target_text(range(index - 1, index)) if index else ""
            if before in ("und", "oder"):  # As in "des Dialogs oder der Liste"
                return any(each.key == "des" for each in words[max(index - 4, 0) : index])
            is_a_noun = index > 1 and before[:1].isupper() and before != "Sie"
            return is_a_noun or before.lower() in _GENITIVE_PREPOSITIONS
        is_a_modifier = links.target[word.end] == "-" or word.key.endswith("en")
        if not is_a_modifier:
            break
    return False


def uninflected(texts: Sequence[str], language: str) -> str:
    """Of a noun's forms the first, unless that has an ending."""

    def is_plain(word: str) -> bool:
        found = lemma(word, language) or (word[:-1] if word[:-1] in texts else word)
        return len(found) >= len(word) and not (word[-1] == "s" and found[-1] != "s")

    shorter = (text for text in texts if len(text) <= len(texts[0]))
    # Only the words in which the forms differ can tell.
    fixed = set.intersection(*(set(text.replace("-", " ").split()) for text in texts))
    plain = (t for t in shorter if all(map(is_plain, set(t.replace("-", " ").split()) - fixed)))
    return next(plain, texts[0])


def _follows_a_singular_article(links: WordLinks, slot: Slot) -> bool:
    before = links.target_words[max(slot.rival.start - 2, 0) : slot.rival.start]
    return any(word.key in _MASCULINE_ARTICLES for word in before)


def _german_plurals(texts: Sequence[str], plain: str) -> list[str]:
    """With `plain`, where the plural has no ending."""
    others = [text for text in texts if text != plain]
    has_a_genitive = any(text.endswith("s") for text in others)
    plurals = [text for text in others if not text.endswith("s")]
    if has_a_genitive and plain.endswith(("er", "el", "en")) and plurals in ([], [f"{plain}n"]):
        return [plain, *plurals]
    return plurals or others or [plain]


def _german_costs(
    texts: Sequence[str], plain: str, plural: bool, genitive: bool
) -> dict[str, float]:
    if plural:
        return dict.fromkeys(_german_plurals(texts, plain), 0.0)
    genitives = [text for text in texts if text != plain and text.endswith("s")]
    if genitive and genitives:
        return {min(genitives, key=len): 0.0}
    # A weak noun, as in "dem Kunden" or "den Namen"
    weak = [t for t in texts if t != plain and t.endswith("n") and t.startswith(plain)]
    weak = weak if all(text.endswith("ns") for text in genitives) else []
    return {plain: 0.0} | dict.fromkeys(weak, _OTHER_CASE if plain[-1] == "e" else _WRONG_NUMBER)
