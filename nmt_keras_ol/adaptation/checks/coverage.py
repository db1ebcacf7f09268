"""Whether a translation leaves out part of its source, or has text that the source lacks.

The two are compared sentence by sentence. No one sign tells of an omission, since people's
translations are often a fifth shorter than usual. So a logistic regression weighs several.
`benchmarks.adaptation.check --fit` gives its constants.
"""

import itertools
import math
from typing import NamedTuple

import regex

from nmt_keras_ol.adaptation.checks.finding import Finding
from nmt_keras_ol.adaptation.checks.passage import Passage, quoted
from nmt_keras_ol.adaptation.checks.vocabulary import (
    AND,
    LENGTHS,
    OPENERS,
    STRANDED,
    are_known,
    length_ratio,
)
from nmt_keras_ol.text.languages import likely_script

_FEWEST_WORDS = 3  # Fewer often make one word in another language.
_ALPHABETS = {"latn", "cyrl", "grek"}  # A text is about as long in each.
_ENDED = regex.compile(r"""[\p{Sentence_Terminal}:…][\s"'”“’»)\]]*$""")
_LAST_WORD = regex.compile(r"""(?:\s|\b\w['’])(\p{Ll}+)['’]?[\s\p{Sentence_Terminal}:,…]*$""")
_COMMA = regex.compile(r"[,;:](?!\d)|\s[-–—]\s")
_QUOTE = regex.compile(r'["“”„«»]')
_AWAITS_A_VERB = regex.compile(
    r"(?:, (?:dass|ob|wenn|um|wo|wohin|damit|indem|weil|sobald)|\b(?:kann|können|muss|müssen))"
    r" (?:(?!und |oder )[^,.:;()])*\b\p{Lu}\w*\W*$|\b[a-z]+en Sie\W*$"
)
_ASIDE = regex.compile(r"\((?:[^()\s]++\s++){2,}+[^()]++\)")
_BEADS = {(1, 1): 0.0, (2, 1): 2.0, (1, 2): 2.0, (3, 1): 4.0, (1, 3): 4.0, (2, 2): 4.0, (4, 1): 6.0}
_WIDTH = 8  # Paths that are kept after each sentence of the source
_ANCHOR = 0.7  # What a word that both sides have takes off a pairing's cost

Pairs = list[tuple[Passage, Passage]]


class Signs(NamedTuple):
    """The features of a pair that tell of an omission. A shortfall is in standard deviations."""

    letters_short: float
    share_short: float
    words_short: float
    brevity: float
    sentence_lost: float
    sentences_joined: float  # There is one fewer, but a comma or an "and" more.
    commas_lost: float
    brackets_lost: float
    quotes_lost: float
    stop_lost: float
    word_dangles: float
    anchors_late: float  # What both have stands later in the translation, as when its end is cut.
    end_anchored: float
    late_words_lost: float  # Words that are usually kept, from the source's last third


WEIGHTS = Signs(
    letters_short=0.64,
    share_short=2.69,
    words_short=1.28,
    brevity=2.7,
    sentence_lost=2.0,
    sentences_joined=-1.74,
    commas_lost=0.56,
    brackets_lost=5.54,
    quotes_lost=0.82,
    stop_lost=2.22,
    word_dangles=4.73,
    anchors_late=0.62,
    end_anchored=-1.54,
    late_words_lost=0.83,
)
THRESHOLD = 4.22


def omission_findings(source: Passage, target: Passage) -> list[Finding]:
    if not are_known(source.language, target.language):
        return [_shorter(source)] if _is_far_too_short(source, target) else []
    found = signs(source, target)
    if len(source.words) < _FEWEST_WORDS and not (found.word_dangles and len(source.words) > 1):
        return []
    if sum(weight * sign for weight, sign in zip(WEIGHTS, found, strict=True)) < THRESHOLD:
        return []
    if found.sentence_lost and not found.sentences_joined:
        return [
            Finding("omitted", f"A sentence seems to be missing, from {quoted(source.text)} on")
        ]
    if found.brackets_lost and (aside := _ASIDE.search(source.text)):
        return [Finding("omitted", f"The words in brackets seem to be missing: {quoted(aside[0])}")]
    if found.word_dangles or found.stop_lost:
        return [Finding("omitted", f"It seems to stop too early: {quoted(target.text, True)}")]
    return [_shorter(source)]


def signs(source: Passage, target: Passage) -> Signs:
    """Both languages must be known."""
    ours, theirs = source.key_set, target.key_set
    copied = sum(len(key) for key in source.keys if key in theirs and len(key) > 2)
    expected = copied + length_ratio(source.language, target.language) * (source.size - copied)
    words = len(source.words) * LENGTHS[target.language].words / LENGTHS[source.language].words
    # Each letter of CO2 or EU, and each digit of 96, may stand for a word of the source.
    short = sum(
        len(w)
        for w in target.words
        if w == w.upper() != w.title() or w.isdecimal()
        if w.lower() not in ours
    )
    size, count = target.size + 4 * short, len(target.words) + short / 2
    anchors = _anchors(source, target)
    late = sum(there / target.size - here / source.size for here, there in anchors)
    commas = len(_COMMA.findall(source.text)) - len(_COMMA.findall(target.text))
    ands = [len(passage.stems.get(AND, ())) for passage in (source, target)]
    has_fewer = len(target.sentences) < len(source.sentences)
    has_fewer_brackets = target.text.count(")") < source.text.count(")")
    # People leave the full stop off a short line.
    is_telling = size < 0.9 * expected or len(source.words) > 7
    return Signs(
        letters_short=_within(-2, (expected - size) / math.sqrt(expected + 10), 6),
        share_short=_within(-0.3, math.log((expected + 5) / (size + 5)), 1),
        words_short=_within(-2, (words - count) / math.sqrt(words + 2), 4),
        brevity=1 / math.sqrt(len(source.words) + 1),
        sentence_lost=has_fewer,
        sentences_joined=has_fewer and (commas < 0 or ands[0] < ands[1]),
        commas_lost=_within(-1, commas, 2),
        brackets_lost=has_fewer_brackets and bool(_ASIDE.search(source.text)),
        quotes_lost=len(_QUOTE.findall(target.text)) < len(_QUOTE.findall(source.text)),
        stop_lost=is_telling and _has_ended(source) and not _has_ended(target),
        word_dangles=_dangles(target) and not _is_open_ended(source),
        anchors_late=10 * late / (len(anchors) + 1),
        end_anchored=any(here > 0.85 * source.size for here, _ in anchors),
        late_words_lost=min(2, _late_words_lost(source, target)),
    )


def _shorter(source: Passage) -> Finding:
    return Finding("omitted", f"Too short: look for what is left out of {quoted(source.text)}")


def _is_far_too_short(source: Passage, target: Passage) -> bool:
    if source.size < 40 or not {likely_script(p.language) for p in (source, target)} <= _ALPHABETS:
        return False
    has_fewer = len(target.sentences) < len(source.sentences)
    return target.size < source.size * (0.65 if has_fewer else 0.5 if source.size > 80 else 0.35)


def _within(lowest: float, value: float, highest: float) -> float:
    return max(lowest, min(value, highest))


def _anchors(source: Passage, target: Passage) -> list[tuple[int, int]]:
    """Where a word ends in the source, and where its cognate or copy does in the translation."""
    return [
        pair
        for stem, ends in source.stems.items()
        for pair in zip(ends, target.stems.get(stem, ()), strict=False)
    ]


def _late_words_lost(source: Passage, target: Passage) -> int:
    """Words such as "or" and "not", figures, and names with an inner capital."""
    links = sum(
        stem[0] == "#"
        and ends[-1] > 0.6 * source.size
        and len(ends) > len(target.stems.get(stem, ()))
        for stem, ends in source.stems.items()
    )
    theirs, last = target.key_set, source.words[len(source.words) * 2 // 3 :]
    return links + any(len(w) > 1 and not w[1:].islower() and w.lower() not in theirs for w in last)


def _has_ended(passage: Passage) -> bool:
    return bool(_ENDED.search(passage.text[-12:]))


def _is_open_ended(source: Passage) -> bool:
    """As "Save As" is, whose translation may end in the same way."""
    return not STRANDED.isdisjoint(source.keys[-1:]) or _dangles(source)


def _dangles(passage: Passage) -> bool:
    """Whether it ends in a word such as "of", in German's "die neue", or before a German verb."""
    last, openers = _LAST_WORD.search(passage.text[-40:]), OPENERS[passage.language]
    if passage.language != "de":
        return bool(last) and last[1] in openers
    if not last:
        return bool(_AWAITS_A_VERB.search(passage.text[-200:]))
    is_inflected = last[1].endswith(("e", "en", "er", "es"))
    return last[1] in openers or (is_inflected and not openers.isdisjoint(passage.keys[-2:]))


def invention_findings(source: Passage, target: Passage) -> list[Finding]:
    if any(map(str.isalpha, source.text)) and not target.size:
        return [Finding("invented", "The translation has no words")]
    if are_known(source.language, target.language):
        expected = source.size * length_ratio(source.language, target.language)
        is_one_word = len(source.words) == 1 and source.words[0][1:].islower()
        is_a_phrase = is_one_word and len(target.words) > 3 and target.size > 3 * expected
        if is_a_phrase or target.size > expected + 15 + 5 * expected**0.5:
            return [Finding("invented", "Much longer than the source: look for added text")]
    return []


def paired(source: Passage, target: Passage) -> Pairs:
    """In order, and with all of both texts.

    A sentence that has no translation goes with a neighbour, and makes that pair lopsided.
    """
    if not are_known(source.language, target.language):
        return [(source, target)]
    ours, theirs = source.sentences, target.sentences
    ratio = length_ratio(source.language, target.language)
    if min(len(ours), len(theirs)) < 2:
        return [(source, target)]
    # For each count of source sentences: by the count of target sentences, cost and last bead
    paths: list[dict[int, tuple[float, tuple[int, int]]]] = [{} for _ in range(len(ours) + 1)]
    paths[0][0] = 0.0, (0, 0)
    for i, row in enumerate(paths[:-1]):
        for j, ((n, m), penalty) in itertools.product(
            sorted(row, key=row.__getitem__)[:_WIDTH], _BEADS.items()
        ):
            if i + n <= len(ours) and j + m <= len(theirs):
                cost = row[j][0] + penalty + _cost(ours[i : i + n], theirs[j : j + m], ratio)
                if cost < paths[i + n].get(j + m, (math.inf,))[0]:
                    paths[i + n][j + m] = cost, (n, m)
    i, j, pairs = len(ours), len(theirs), []
    if j not in paths[i]:
        return [(source, target)]
    while i:
        n, m = paths[i][j][1]
        pairs.append((Passage.joined(ours[i - n : i]), Passage.joined(theirs[j - m : j])))
        i, j = i - n, j - m
    return pairs[::-1]


def _cost(ours: list[Passage], theirs: list[Passage], ratio: float) -> float:
    expected, size = ratio * sum(each.size for each in ours), sum(each.size for each in theirs)
    stems = [set().union(*(each.stems for each in side)) for side in (ours, theirs)]
    return abs(size - expected) / math.sqrt(expected + 10) - _ANCHOR * len(stems[0] & stems[1])
