"""The texts that a reader sees of an ICU message, one for each branch."""

import re
from collections.abc import Iterator

from nmt_keras_ol.adaptation.checks.finding import Finding
from nmt_keras_ol.markup import icu

_MOST = 12  # Branches


def wordings(source: str, translation: str) -> list[tuple[str, str]]:
    """Each of the translation's with the source's. A branch that only it has stands for `other`."""
    selectors = dict.fromkeys(s for choice, _ in _all(translation) for s in choice.selectors)
    pairs = [(_wording(source, s), _wording(translation, s)) for s in list(selectors)[:_MOST]]
    return pairs or [(source, translation)]


def argument_findings(source: str, translation: str) -> list[Finding]:
    """Whether it chooses by the same arguments, and still shows the number."""
    ours, theirs = _arguments(source), _arguments(translation)
    if lost := sorted(ours - theirs):
        return [Finding("mark", f"Missing, or with a broken brace: {' '.join(lost)}")]
    if ours and "#" in _wording(source, "other") and "#" not in _wording(translation, "other"):
        return [Finding("mark", "Missing: #")]
    return []


def _all(message: str) -> Iterator[tuple[icu.Choice, str]]:
    """At any depth, each with the text that it stands in."""
    for choice in icu.choices(message):
        yield choice, message
        for text in choice.texts(message):
            yield from _all(text)


def _arguments(message: str) -> set[str]:
    heads = (text[choice.start : choice.branches[0][0]] for choice, text in _all(message))
    return {"{{{}, {}, …}}".format(*re.findall(r"[\w.]+", head)) for head in heads}


def _wording(message: str, selector: str) -> str:
    def branch(choice: icu.Choice) -> str:
        texts = dict(zip(choice.selectors, choice.texts(message), strict=True))
        text = texts.get(selector, texts.get("other", texts[choice.selectors[-1]]))
        is_one = choice.counts and selector in ("one", "=1")
        return _wording(icu.replace_count(text, "1") if is_one else text, selector)

    return icu.replace_choices(message, branch)
