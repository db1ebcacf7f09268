"""Whether a translation has its source's tags, placeholders and ICU arguments, in a valid order."""

import re
from collections import Counter
from collections.abc import Iterator

from nmt_keras_ol.adaptation.checks.finding import Finding
from nmt_keras_ol.markup import icu
from nmt_keras_ol.markup.marks import FoundMark, blanked, find_marks, is_positional
from nmt_keras_ol.markup.numbers import find_spelt
from nmt_keras_ol.text.spans import spliced

_CODES = ("tag", "kept", "placeholder", "weblate")
_COPIED = ("address", "emoji", "syntax")  # A translation may add these, but should lose none.
# Empty elements that start and end a span, in XLIFF and TMX
_SPAN_STARTS = {"ec": "sc", "em": "sm", "ex": "bx", "ept": "bpt"}
_DATE_CODES = {"%Y", "%y", "%m", "%b", "%B", "%H", "%I", "%M"}  # Each says what it stands for.
_NUMBERED = re.compile(r"%\d+\$")
_PRINTF = re.compile(r"%(?:\(\w+\)|\d+\$)?[-+#0-9'.*]*[hljzt]*[sdiufgxXc]")
_ONE = re.compile(r"(?<![\w.,])1(?![\w.,])|^An? ")
_COUNT = re.compile(r"%(?:\(\w+\)|1\$)?'?[ljz]*[diu]|%n\b|\{(?:0|n|count|num\w*)?\}")
_MOST_BRANCHES = 12


def codes_of(source: str) -> list[str]:
    """Its tags and placeholders, in order. The page shows them as chips."""
    return [mark.text for mark in find_marks(source) if mark.kind in _CODES]


def with_the_count_as_one(source: str, target: str, language: str) -> str:
    """`1 fichier` for `%d fichier`, where the source is `One file`: that form may serve 0 too."""
    counts = list(_COUNT.finditer(target))
    if len(counts) != 1 or counts[0][0] in source or _COUNT.search(source):
        return target
    says_one = _ONE.search(source) or find_spelt("1", source, language)
    return _COUNT.sub("1", target) if says_one else target


def mark_findings(source: str, target: str) -> list[Finding]:
    if _NUMBERED.search(source) or _NUMBERED.search(target):
        source, target = _numbered(source), _numbered(target)
    marks = find_marks(source)
    codes = _occurrences([mark for mark in marks if mark.kind in _CODES], source)
    written = _occurrences(codes, target)
    wanted, found = Counter(m.text for m in codes), Counter(m.text for m in written)
    copied = dict.fromkeys(m.text for m in marks if m.kind in _COPIED)
    lost = [text for text in copied if text.strip() not in target]
    faults = {
        "Missing": [*(wanted - found).elements(), *lost],
        "Repeated": list(found - wanted),
        "Not in the source": [code for code in codes_of(target) if code not in source],
    }
    messages = [f"{fault}: {' '.join(texts)}" for fault, texts in faults.items() if texts]
    is_printf = any(_PRINTF.fullmatch(code) for code in wanted)
    if is_printf and blanked(target).count("%") > blanked(source).count("%"):
        messages.append("A lone % breaks the message: write %% for a percent sign")
    if wanted == found:
        if _positional(codes) != _positional(written) and _DATE_CODES.isdisjoint(wanted):
            messages.append(f"The program fills these in order: {' '.join(_positional(codes))}")
        if _are_well_ordered(codes) and not _are_well_ordered(written):
            messages.append("A tag ends before it starts, or two pairs of tags cross")
    return [Finding("mark", message) for message in messages]


def accelerator_findings(sign: str, source: str, target: str) -> list[Finding]:
    """`sign` stands before the source's access key. A doubled one, such as &&, is text."""
    texts = (blanked(text).replace(sign * 2, "") for text in (source, target))
    wanted, count = (len(re.findall(rf"{sign}\w", text)) for text in texts)
    message = f"{'More than one' if count else 'Missing'} {sign} before the access key"
    return [] if count in (1, wanted) else [Finding("mark", message)]


def _numbered(text: str) -> str:
    """`%1$s %2$d` for `%s %d`. A message that mixes the two ways is broken, and stays as it is."""
    if _NUMBERED.search(text):
        return text
    codes = [m for m in find_marks(text) if is_positional(m.text) and m.text[0] == "%"]
    return spliced(text, ((c.start, c.end, f"%{n}${c.text[1:]}") for n, c in enumerate(codes, 1)))


def _occurrences(codes: list[FoundMark], target: str) -> list[FoundMark]:
    by_text = {code.text: code for code in codes}
    pattern = "|".join(map(re.escape, sorted(by_text, key=len, reverse=True)))
    return [by_text[text] for text in re.findall(pattern, target)] if codes else []


def _positional(codes: list[FoundMark]) -> list[str]:
    return [code.text for code in codes if is_positional(code.text)]


def _are_well_ordered(codes: list[FoundMark]) -> bool:
    """Pairs must nest. Spans may overlap, so each need only start before it ends."""
    paired = {code.name for code in codes if code.closes}
    spans = {(code.name, _first_value(code)) for code in codes if code.alone}
    unclosed: list[str] = []
    started = set()
    for code in codes:
        if code.alone:
            started.add((code.name, _first_value(code)))
            if (_SPAN_STARTS.get(code.name), _first_value(code)) in spans - started:
                return False
        elif code.closes:
            if not unclosed or unclosed.pop() != code.name:
                return False
        elif code.name in paired:
            unclosed.append(code.name)
    return True


def _first_value(tag: FoundMark) -> str:
    return tag.text.partition('"')[2].partition('"')[0]


def wordings(source: str, translation: str) -> list[tuple[str, str]]:
    """Each of the translation's with the source's. A branch that only it has stands for `other`."""
    selectors = dict.fromkeys(
        s for choice, _ in _all_choices(translation) for s in choice.selectors
    )
    pairs = [
        (_wording(source, s), _wording(translation, s)) for s in list(selectors)[:_MOST_BRANCHES]
    ]
    return pairs or [(source, translation)]


def argument_findings(source: str, translation: str) -> list[Finding]:
    """Whether it chooses by the same arguments, and still shows the number."""
    ours, theirs = _arguments(source), _arguments(translation)
    if lost := sorted(ours - theirs):
        return [Finding("mark", f"Missing, or with a broken brace: {' '.join(lost)}")]
    if ours and "#" in _wording(source, "other") and "#" not in _wording(translation, "other"):
        return [Finding("mark", "Missing: #")]
    return []


def _all_choices(message: str) -> Iterator[tuple[icu.Choice, str]]:
    """At any depth, each with the text that it stands in."""
    for choice in icu.choices(message):
        yield choice, message
        for text in choice.texts(message):
            yield from _all_choices(text)


def _arguments(message: str) -> set[str]:
    heads = (text[choice.start : choice.branches[0][0]] for choice, text in _all_choices(message))
    return {"{{{}, {}, …}}".format(*re.findall(r"[\w.]+", head)) for head in heads}


def _wording(message: str, selector: str) -> str:
    def branch(choice: icu.Choice) -> str:
        texts = dict(zip(choice.selectors, choice.texts(message), strict=True))
        text = texts.get(selector, texts.get("other", texts[choice.selectors[-1]]))
        is_one = choice.counts and selector in ("one", "=1")
        return _wording(icu.replace_count(text, "1") if is_one else text, selector)

    return icu.replace_choices(message, branch)
