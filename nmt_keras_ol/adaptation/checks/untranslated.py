"""Whether a translation has text that is still in the source's language."""

import regex

from nmt_keras_ol.adaptation.checks.finding import Finding
from nmt_keras_ol.adaptation.checks.passage import Passage, quoted
from nmt_keras_ol.adaptation.checks.vocabulary import are_known, is_only_a_name
from nmt_keras_ol.markup.numbers import locale_of
from nmt_keras_ol.text.dictionary import lemma, stop_words
from nmt_keras_ol.text.languages import Languages

_SHORTEST_RUN = 5  # Words, inside a sentence that is otherwise translated
_QUOTATION = regex.compile(r'"[^"]{1,300}"|“[^“”]{1,300}”|„[^“”]{1,300}[“”]|«[^«»]{1,300}»')
_COMMAND = regex.compile(r"[a-z][^.]*? --?[a-z]")
# A word of prose stands between spaces. One of a program touches a sign: a.b, f(x), --all.
_PROSE = regex.compile(
    r"""(?<!\S)[("“'‘]?\K\p{L}\p{Ll}++(?:['’]\p{L}++)?(?=[.,;:!?…)"”'’]*+(?:\s|$))"""
)


def untranslated_findings(source: Passage, target: Passage) -> list[Finding]:
    languages = source.language, target.language
    if source.language == target.language or not all(map(locale_of, languages)):
        return []
    if source.keys == target.keys or _is_a_respelling(source, target):
        left = source.text if _needs_translating(source, languages) else ""
    else:
        left = _copied_sentence(source, target) or _copied_run(source, target)
    return [Finding("untranslated", f"Not translated: {quoted(left)}")] if left else []


def _is_a_respelling(source: Passage, target: Passage) -> bool:
    """As "Lide" is of "lid": one word with another ending, which no dictionary has."""
    if not (len(source.keys) == len(target.keys) == 1 and are_known(target.language)):
        return False
    [ours], [theirs] = source.keys, target.keys
    is_alike = theirs.startswith(ours[:-1]) and abs(len(theirs) - len(ours)) <= 2
    return is_alike and not lemma(theirs, target.language)


def _needs_translating(source: Passage, languages: Languages) -> bool:
    """A name, a line of code or a word that both languages have is rightly copied."""
    words = _PROSE.findall(source.text)
    foreign = _foreign_stop_words(words, languages)
    if len(foreign) > 1 and len(words) > 2:
        return True
    if not are_known(*languages) or _COMMAND.match(source.text):
        return False
    if all(word[0].isupper() for word in source.words) and any(map(is_only_a_name, words)):
        return False  # Microsoft Word
    return bool(foreign and len(words) > 1) or any(_is_foreign(word, languages) for word in words)


def _is_foreign(word: str, languages: Languages) -> bool:
    """Whether it is a common word of the first language, and none of the second."""
    ours = lemma(word, languages[0])
    if len(word) < 3 or not (ours and (ours.islower() or languages[0] == "de")):
        return False
    theirs = lemma(word, languages[1])
    return not theirs or (word.islower() and not theirs.islower())


def _foreign_stop_words(words: list[str], languages: Languages) -> set[str]:
    """In lower case: those of a title, which may stay as it is, have capitals."""
    return (set(words) & stop_words(languages[0])) - stop_words(languages[1])


def _copied_sentence(source: Passage, target: Passage) -> str:
    if len(target.sentences) < 2:
        return ""
    ours = {sentence.text: sentence for sentence in source.sentences}
    for sentence in target.sentences:
        copied = ours.get(sentence.text)
        is_whole = copied and len(copied.words) > 1 and copied.text[-1] in ".!?"
        if copied and is_whole and _needs_translating(copied, (source.language, target.language)):
            return copied.text
    return ""


def _copied_run(source: Passage, target: Passage) -> str:
    """A quotation may stay in its language."""
    ours = set(source.phrases(_SHORTEST_RUN))
    if ours.isdisjoint(target.phrases(_SHORTEST_RUN)):
        return ""
    rest = Passage(_QUOTATION.sub(" 0 ", target.text), target.language)
    runs: list[list[int]] = []
    for start, phrase in enumerate(rest.phrases(_SHORTEST_RUN)):
        if phrase in ours:
            if not runs or runs[-1][1] < start:
                runs.append([start, start])
            runs[-1][1] = start + _SHORTEST_RUN
    prose = set(_PROSE.findall(rest.text))
    for start, end in runs:
        plain = [word for word in rest.words[start:end] if word.islower() and word in prose]
        foreign = _foreign_stop_words(plain, (source.language, target.language))
        if 2 * len(plain) > end - start and len(foreign) > 1:
            return " ".join(rest.words[start:end])
    return ""
