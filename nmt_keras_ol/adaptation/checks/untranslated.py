"""Whether a translation has text that is still in the source's language."""

import regex

from nmt_keras_ol.adaptation.checks.finding import Finding
from nmt_keras_ol.adaptation.checks.passage import Passage, quoted
from nmt_keras_ol.adaptation.checks.vocabulary import KNOWN, lemma
from nmt_keras_ol.adaptation.terms.words import stop_words

_SHORTEST_RUN = 5  # Words, inside a sentence that is otherwise translated
_QUOTATION = regex.compile(r'"[^"]{1,300}"|“[^“”]{1,300}”|„[^“”]{1,300}[“”]|«[^«»]{1,300}»')
# A word of prose stands between spaces. One of a program touches a sign: a.b, f(x), --all.
_PROSE = regex.compile(
    r"""(?<![^\s("“'‘])\p{L}\p{Ll}*(?:[-'’]\p{L}+)*(?=[.,;:!?…)"”'’]*(?:\s|$))"""
)


def untranslated_findings(source: Passage, target: Passage) -> list[Finding]:
    if source.language == target.language:
        return []
    if source.keys == target.keys:
        left = source.text if _is_prose(source, target.language) else ""
    else:
        left = _copied_run(source, target)
    return [Finding("untranslated", f"Not translated: {quoted(left)}")] if left else []


def _is_prose(source: Passage, target_language: str) -> bool:
    """A name, a line of code or a word that both languages have is rightly copied."""
    words = _PROSE.findall(source.text)
    if 2 * sum(map(len, words)) < source.size and len(words) < 3:
        return sum(map(len, words)) >= 8 and _has_a_word_to_translate(
            words, source.language, target_language
        )
    if (
        len(
            _foreign_stop_words([w for w in words if w.islower()], source.language, target_language)
        )
        > 1
    ):
        return True
    return len(source.words) > 1 and _has_a_word_to_translate(
        words, source.language, target_language
    )


def _has_a_word_to_translate(words: list[str], language: str, target_language: str) -> bool:
    for word in words:
        form = lemma(word, language)
        is_common = form and (form.islower() or language == "de")
        if len(word) > 2 and is_common and not lemma(word, target_language):
            return True
    return False


def _foreign_stop_words(words: list[str], language: str, target_language: str) -> set[str]:
    return {w for w in words if len(w) > 1 and w in stop_words(language)} - stop_words(
        target_language
    )


def _copied_run(source: Passage, target: Passage) -> str:
    """A quotation may stay in its language, and so may a title, whose words have capitals."""
    ours = set(zip(*(source.keys[n:] for n in range(_SHORTEST_RUN)), strict=False))
    if ours.isdisjoint(zip(*(target.keys[n:] for n in range(_SHORTEST_RUN)), strict=False)):
        return ""
    rest = Passage(_QUOTATION.sub(" 0 ", target.text), target.language)
    prose = set(_PROSE.findall(rest.text))
    runs: list[list[int]] = []
    for start in range(len(rest.keys)):
        if tuple(rest.keys[start : start + _SHORTEST_RUN]) in ours:
            if not runs or runs[-1][1] < start:
                runs.append([start, start])
            runs[-1][1] = start + _SHORTEST_RUN
    for start, end in runs:
        words = rest.words[start:end]
        plain = [word for word in words if word.islower() and word in prose]
        if (
            2 * len(plain) > len(words)
            and len(_foreign_stop_words(plain, source.language, target.language)) > 1
        ):
            return " ".join(words)
    return ""
