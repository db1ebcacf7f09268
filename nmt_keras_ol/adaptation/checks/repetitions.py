"""Whether a translation says something again that its source says once."""

from collections import Counter
from collections.abc import Sequence

import regex

from nmt_keras_ol.adaptation.checks.finding import Finding
from nmt_keras_ol.adaptation.checks.passage import MARK, WORD, Passage, quoted
from nmt_keras_ol.adaptation.checks.vocabulary import are_known

_TOKEN = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}_]*|[^\s\p{M}]")
_LOOP = regex.compile(r"(\p{L}\S{0,11}?)\1{4}")  # Inside a word, or in a script without spaces
_LONGEST_PHRASE = 40  # Tokens
_SHORTEST_CLAUSE = 7  # Words
_DOUBLED_RIGHTLY = {"nous", "vous", "faire", "that", "sie", "die", "der", "das", "den", "had", "en"}


def repetition_findings(source: Passage, target: Passage) -> list[Finding]:
    phrase = _stutter(source, target) or _clause_said_again(source, target)
    if not phrase and (loop := _LOOP.search(target.text)) and not _LOOP.search(source.text):
        phrase = loop[1]
    return [Finding("repeated", f"Repeated: {quoted(phrase)}")] if phrase else []


def _stutter(source: Passage, target: Passage) -> str:
    """A phrase that follows itself, more often than any does in the source."""
    if not (theirs := _runs(target.text)):
        return ""
    ours = _runs(source.text)
    allowed = max((times for phrase, times in ours if _has_words(phrase)), default=1)
    signs = {phrase for phrase, _ in ours}
    for phrase, times in theirs:
        words = WORD.findall(phrase.lower())
        if not words:
            is_a_fault = times > 3 and phrase[0] not in source.text and phrase not in signs
        elif are_known(target.language):
            is_slight = len(words) == 1 and (
                words[0] in _DOUBLED_RIGHTLY or len(words[0]) == 1 or phrase.lower() != words[0]
            )
            is_a_fault = times > allowed + is_slight
        else:  # Many languages double a word, for a plural or for stress.
            is_a_fault = times > allowed + (len(words) < 3)
        if is_a_fault:
            return phrase
    return ""


def _has_words(phrase: str) -> bool:
    return any(character.isalnum() or character == MARK for character in phrase)


def _runs(text: str) -> list[tuple[str, int]]:
    """Each phrase that follows itself, and how many times it stands there."""
    found = list(_TOKEN.finditer(text))
    tokens = [token[0].lower() for token in found]
    places: dict[str, list[int]] = {}
    runs, done = [], 0
    for index, token in enumerate(tokens):
        earlier = places.setdefault(token, [])
        for start in reversed(earlier):
            length = index - start
            if length > _LONGEST_PHRASE or start < done:
                break
            if (times := _times(tokens, start, length)) > 1:
                runs.append((text[found[start].start() : found[index - 1].end()], times))
                if length > 1 or times > 2:  # The "nous nous" may be part of a longer one.
                    done = start + length * times
                break
        earlier.append(index)
    return runs


def _times(tokens: Sequence[str], start: int, length: int) -> int:
    phrase, times = tokens[start : start + length], 1
    while tokens[start + times * length : start + (times + 1) * length] == phrase:
        times += 1
    return times


def _clause_said_again(source: Passage, target: Passage) -> str:
    """One that comes back later, where not even a short phrase of the source does."""
    again = _repeats(target, _SHORTEST_CLAUSE)
    return " ".join(again[0]) if again and not _repeats(source, 2) else ""


def _repeats(passage: Passage, length: int) -> list[tuple[str, ...]]:
    counts = Counter(passage.phrases(length))
    return [phrase for phrase, count in counts.items() if count > 1]
