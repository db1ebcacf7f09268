"""The ways to write a term in a slot, and a draft with its slots filled."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from nmt_keras_ol.adaptation.terms.evidence import are_forms
from nmt_keras_ol.adaptation.terms.links import Span, WordLinks
from nmt_keras_ol.adaptation.terms.plurals import Plurals, plurals_of
from nmt_keras_ol.adaptation.terms.slots import Slot
from nmt_keras_ol.adaptation.terms.words import is_function_word, key_of, words_of

_MOST_FORMS = 5
_DOUBT = 2.0  # Nats, for each sign that the number is the other one.


class Form(NamedTuple):
    text: str
    doubt: float  # How much likelier the model must find it than a form without doubt.


class Filled(NamedTuple):
    text: str
    terms: list[Span]


def forms_of(slot: Slot, links: WordLinks) -> list[Form]:
    """The least doubted first. The model chooses among them."""
    best: dict[str, float] = {}
    for text, doubt in _inflections(slot, links):
        text = _recased(text, slot, links)
        best[text] = min(doubt, best.get(text, doubt))
    forms = sorted((Form(*each) for each in best.items()), key=lambda form: form.doubt)
    return [form for form in forms if form.doubt <= forms[0].doubt + _DOUBT][:_MOST_FORMS]


def filled(links: WordLinks, slots: Sequence[Slot], forms: Sequence[str]) -> Filled:
    text, terms, position, words = "", [], 0, links.target_words
    for slot, form in zip(slots, forms, strict=True):
        start = max(words[slot.rival.start].start, position)
        text += links.target[position:start]
        if not (slot.rival or words[slot.rival.start].has_letters) and text[-1:].isalnum():
            text += " "
        terms.append((len(text), len(text) + len(form)))
        position = words[slot.rival[-1]].end if slot.rival else start
        needs_a_space = not slot.rival and _continues_a_word(links.target[position])
        text += f"{form} " if needs_a_space else form
    return Filled(text + links.target[position:], terms)


def _continues_a_word(character: str) -> bool:
    """Never in a script with no spaces, where each character is a word."""
    return character.isalnum() and key_of(f"a{character}")[-1] != character.lower()


def source_with(links: WordLinks, slots: Sequence[Slot], forms: Sequence[str]) -> str:
    """The source, with each term's translation in its place."""
    text, words = links.source, links.source_words
    places = [(slot.candidate.run[0], slot.candidate.run[-1]) for slot in slots]
    for (first, last), form in sorted(zip(places, forms, strict=True), reverse=True):
        text = text[: words[first].start] + form + text[words[last].end :]
    return text


def _inflections(slot: Slot, links: WordLinks) -> Iterator[tuple[str, float]]:
    (run, term, evidence), rival = slot.candidate, links.target_text(slot.rival)
    source_plurals, plurals = map(plurals_of, links.languages)
    found, taught = key_of(links.source_text(run)), key_of(term.source)
    more = any(a in source_plurals.plurals(b) for a, b in zip(found, taught, strict=False))
    fewer = found != taught and not more
    is_plural = _looks_plural(rival, plurals)
    if (
        evidence
        and term.is_in(rival, plurals.language)
        and len(slot.rival) == len(key_of(term.target))
    ):
        yield rival, 0.0  # Only its article is in doubt.
        return
    if term.source == term.target:  # A name is copied as it stands.
        yield links.source_text(run), 0.0
        return
    if _looks_plural(term.target, plurals) and not (more and _takes_a_plural(term.target, plurals)):
        yield term.target, _DOUBT * (fewer + (not is_plural))
    else:
        yield term.target, _DOUBT * (more + is_plural)
        for rank, text in _each_ending(term.target, plurals, to_plural=True):
            yield text, _DOUBT * ((not more) + (not is_plural)) + rank
    if evidence:
        rejected = evidence.corrections[0].rejected
        # Without a sign that it was taught in the plural, its last letter may be its own.
        if fewer or (_looks_plural(rejected, plurals) and not is_plural):
            for rank, text in _each_ending(term.target, plurals, to_plural=False):
                yield text, _DOUBT * ((not fewer) + is_plural) + rank
        yield from _by_analogy(rejected, rival, term.target)


def _looks_plural(text: str, plurals: Plurals) -> bool:
    keys = [key for key in key_of(text) if not is_function_word(key, plurals.language)]
    return any(plurals.looks_plural(key) for key in keys)


def _takes_a_plural(text: str, plurals: Plurals) -> bool:
    """Not if it has the commonest ending already. "Walze" does, and "vis" does not."""
    word = key_of(text)[-1]
    return any(form != word + word[-1] for form in plurals.plurals(word)[:1])


def _each_ending(text: str, plurals: Plurals, to_plural: bool) -> Iterator[tuple[float, str]]:
    """The first word changes, or the last, or all. Rarer endings have a higher rank."""
    words = [word for word in words_of(text) if word.has_letters]
    words = [w for w in words if not is_function_word(w.key, plurals.language)] or words[-1:]
    change = plurals.plurals if to_plural else plurals.singulars
    for rank in range(3):
        for chosen in (words[:1], words[-1:], words):
            changed = text
            for word in reversed(chosen):
                if forms := change(word.key):
                    form = forms[min(rank, len(forms) - 1)]
                    kept = Prefix.similarity(word.key, form)
                    changed = changed[: word.start + kept] + form[kept:] + changed[word.end :]
            if changed != text:
                yield 0.25 * rank, changed


def _by_analogy(rejected: str, rival: str, chosen: str) -> Iterator[tuple[str, float]]:
    """As "choisi" became "choisie", "retenu" becomes "retenue"."""
    shared = Prefix.similarity(rejected.lower(), rival.lower())
    old, new = rejected[shared:], rival[shared:]
    is_an_ending = are_forms(rejected, rival) and max(len(old), len(new)) <= 2
    if is_an_ending and chosen.endswith(old) and " " not in chosen + rival:
        yield chosen.removesuffix(old) + new, _DOUBT / 2


def _recased(text: str, slot: Slot, links: WordLinks) -> str:
    run, term, evidence = slot.candidate
    source, rival = links.source_text(run), links.target_text(slot.rival)
    is_first = not any(word.has_letters for word in links.target_words[: slot.rival.start])
    if term.source == term.target or not text[1:].partition(" ")[0].islower():
        return text
    if len(source) > 1 and source.isupper() and rival.isupper() and not term.source.isupper():
        return text.upper()
    if rival[:1].isupper() or (is_first and links.target[:1].isupper()):
        return text[0].upper() + text[1:]
    # Its capital came from the start of a sentence or of a glossary's cell.
    was_capitalised = evidence.corrections[0].rejected if evidence else term.source
    if was_capitalised[:1].isupper() and rival[:1].islower() and (evidence or source.islower()):
        return text[0].lower() + text[1:]
    return text
