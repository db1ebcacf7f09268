"""Giving a translation the numbers of its source, whatever the memory and the weights recall."""

import re
from collections import Counter
from collections.abc import Callable

from nmt_keras_ol.markup.marks import find_marks
from nmt_keras_ol.markup.markup import Mark
from nmt_keras_ol.markup.numbers import CODE, NUMBER, Figure, find, find_spelt, value
from nmt_keras_ol.markup.placement import Links, insert
from nmt_keras_ol.markup.substitution import Languages, foreign_numbers, is_in_parts

# 5 pm is rightly 17 h, and 2.5 million is 250万.
_RECKONED_OTHERWISE = re.compile(r"\d\s?(?:[ap]\.?m\b|[万萬億亿만억])", re.IGNORECASE)
_DECIMAL = re.compile(r"\d+([.,])\d{1,2}|0([.,])\d+")


def with_the_sources_figures(
    source: str,
    translation: str,
    languages: Languages,
    links: Callable[[str], Links | None],
    start: int = 0,
) -> str:
    """Both are plain text. The translation up to `start` is the translator's, and stays.

    A code or number that the source lacks becomes the nearest one that the translation lacks, or
    else goes. What is then still missing is put in.
    """
    for address in reversed(find_marks(translation)):
        if address.kind == "address" and address.start >= start and address.text not in source:
            translation = _without(translation, address.start, address.end)
    codes = [code for code in find(CODE, translation) if code.text not in source]
    lost = [code for code in find(CODE, source) if code.text not in translation]
    # A code with the right digits may be a translation, as Feuille1 is of Sheet1.
    wrong = [code for code in codes if not any(_digits(code) == _digits(c) for c in lost)]
    wrong += [code for code in codes if code not in wrong and code.text.isupper()]
    translation = _swapped(source, translation, wrong, lost, start)
    if _RECKONED_OTHERWISE.search(f"{source}\n{translation}"):
        return translation

    wrong = foreign_numbers(source, translation, languages[0])
    translation = _swapped(source, translation, wrong, _lost(source, translation, languages), start)
    for figure in reversed(foreign_numbers(source, translation, languages[0])):
        if figure.start >= start:
            translation = _without(translation, *_with_its_word(figure, translation)[:2])

    present = {value(figure.text) for figure in find(NUMBER, translation)}
    missing = [f for f in _lost(source, translation, languages) if value(f.text) not in present]
    words = dict.fromkeys(_with_its_word(figure, source) for figure in missing)
    marks = [Mark(word.text, word.start, word.text, leans_right=True) for word in words]
    return insert(source, marks, translation, lambda: links(translation), start)


def _lost(source: str, translation: str, languages: Languages) -> list[Figure]:
    """The source's numbers that the translation does not have, or not as often."""
    written, lost = Counter(value(figure.text) for figure in find(NUMBER, translation)), []
    for figure in find(NUMBER, source):
        if written[number := value(figure.text)]:
            written[number] -= 1
        elif number not in written and is_in_parts(figure.text, translation):
            continue
        elif not _is_spelt(figure, source, translation, languages):
            lost.append(figure)
    return lost


def _is_spelt(figure: Figure, source: str, translation: str, languages: Languages) -> bool:
    number = value(figure.text)
    if number == "1":  # In many languages, any article would pass for it.
        return False
    theirs, ours = (
        find_spelt(number, *side) for side in zip((source, translation), languages, strict=True)
    )
    return len(ours) > len(theirs)


def _swapped(
    source: str, translation: str, wrong: list[Figure], lost: list[Figure], start: int
) -> str:
    wrong = sorted(figure for figure in wrong if figure.start >= start)
    if len(wrong) == len(lost):
        swaps = dict(zip(wrong, lost, strict=True))
    else:
        swaps = {}
        distances = (
            (abs(old.start / len(translation) - new.start / len(source)), old, new)
            for old in wrong
            for new in lost
        )
        for _, old, new in sorted(distances):
            if old not in swaps and new not in swaps.values():
                swaps[old] = new
    for old, new in sorted(swaps.items(), reverse=True):
        text = new.text
        if (theirs := _DECIMAL.fullmatch(old.text)) and _DECIMAL.fullmatch(text):
            text = re.sub("[.,]", theirs[1] or theirs[2], text)
        translation = translation[: old.start] + text + translation[old.end :]
    return translation


def _with_its_word(figure: Figure, text: str) -> Figure:
    """The whole code, if the number is part of one."""
    codes = (
        code for code in find(CODE, text) if code.start <= figure.start and figure.end <= code.end
    )
    return next(codes, figure)


def _without(text: str, start: int, end: int) -> str:
    before, after = text[:start], text[end:]
    return before + after[1:] if after[:1] == " " and before[-1:] in " (" else before + after


def _digits(code: Figure) -> list[str]:
    return [match[0] for match in NUMBER.finditer(code.text)]
