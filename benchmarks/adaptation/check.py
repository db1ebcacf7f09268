"""The check on people's translations, and on errors planted in them.

python -m benchmarks.adaptation.check CORPUS/test.de CORPUS/test.fr --lines 300
python -m benchmarks.adaptation.check CORPUS/dev.de --list references
python -m benchmarks.adaptation.check CORPUS/dev.de CORPUS/dev.fr --fit

Each file holds translations, and has its English source beside it, ending in `.en`.
"""

import argparse
import random
import re
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from nmt_keras_ol.adaptation.checks import coverage
from nmt_keras_ol.adaptation.checks.check import findings
from nmt_keras_ol.adaptation.checks.coverage import paired
from nmt_keras_ol.adaptation.checks.passage import Passage
from nmt_keras_ol.adaptation.checks.vocabulary import Length
from nmt_keras_ol.text.corpus import iterate_lines

Pair = tuple[str, str]
Plant = Callable[[list[Pair], random.Random], Iterator[Pair]]


def references(pairs: list[Pair], chance: random.Random) -> Iterator[Pair]:
    return iter(pairs)


def number_changed(pairs: list[Pair], chance: random.Random) -> Iterator[Pair]:
    """One digit, in each line that has any."""
    for source, target in pairs:
        if digits := list(re.finditer("[0-9]", target)):
            digit = chance.choice(digits)
            new = chance.choice([each for each in "0123456789" if each != digit[0]])
            yield source, target[: digit.start()] + new + target[digit.end() :]


def joined(pairs: list[Pair], chance: random.Random) -> Iterator[list[Pair]]:
    """From each line on, two to four of those that end as sentences do."""
    sentences = [pair for pair in pairs if pair[0].endswith((".", "?", "!"))]
    for start in range(len(sentences) - 3):
        yield sentences[start : start + chance.randint(2, 4)]


def paragraphs(pairs: list[Pair], chance: random.Random) -> Iterator[Pair]:
    for lines in joined(pairs, chance):
        yield " ".join(source for source, _ in lines), " ".join(target for _, target in lines)


def sentences_merged(pairs: list[Pair], chance: random.Random) -> Iterator[Pair]:
    """Two sentences as one, which is no error."""
    for (first, start), (second, end), *_ in joined(pairs, chance):
        yield f"{first} {second}", f"{start.rstrip('.!? ')}, {end[:1].lower()}{end[1:]}"


def brackets_dropped(pairs: list[Pair], chance: random.Random) -> Iterator[Pair]:
    """With their text, in each line that has three words in brackets."""
    for source, target in pairs:
        if (rest := re.sub(r" \((?:[^() ]+ ){2,}[^()]+\)", "", target, count=1)) != target:
            yield source, rest


def sentence_dropped(pairs: list[Pair], chance: random.Random) -> Iterator[Pair]:
    for lines in joined(pairs, chance):
        targets = [target for _, target in lines]
        del targets[chance.randrange(len(targets))]
        yield " ".join(source for source, _ in lines), " ".join(targets)


def third_dropped(pairs: list[Pair], chance: random.Random) -> Iterator[Pair]:
    """The last third of the words, in each line that has three."""
    for source, target in pairs:
        if len(words := target.split()) >= 3:
            yield source, " ".join(words[: round(len(words) * 2 / 3)])


def third_dropped_and_closed(pairs: list[Pair], chance: random.Random) -> Iterator[Pair]:
    """With the line's final punctuation put back."""
    for pair in pairs:
        for source, target in third_dropped([pair], chance):
            end = pair[1][len(pair[1].rstrip(".!?:… \u00a0")) :]
            yield source, target.rstrip(".,;: ") + end


def source_copied(pairs: list[Pair], chance: random.Random) -> Iterator[Pair]:
    """In each line that the translator did not copy too."""
    return ((source, source) for source, target in pairs if source != target)


def phrase_repeated(pairs: list[Pair], chance: random.Random) -> Iterator[Pair]:
    """Two to five words, in each line that has two."""
    for source, target in pairs:
        if len(words := target.split()) >= 2:
            length = chance.randint(2, min(5, len(words)))
            end = chance.randint(length, len(words))
            yield source, " ".join(words[:end] + words[end - length :])


# With the kind of finding that counts. On a right translation, any does.
ROWS: dict[Plant, tuple[str, str | None]] = {
    references: ("References", None),
    paragraphs: ("References, two to four joined", None),
    sentences_merged: ("References, two made one sentence", None),
    number_changed: ("A number changed", "number"),
    sentence_dropped: ("A sentence dropped, of two to four", "omitted"),
    third_dropped: ("The last third dropped", "omitted"),
    third_dropped_and_closed: ("The same, with the full stop put back", "omitted"),
    brackets_dropped: ("Words in brackets dropped", "omitted"),
    source_copied: ("The source copied", "untranslated"),
    phrase_repeated: ("A phrase repeated", "repeated"),
}
# How much a case of each kind counts in the fit. Most translations are right.
FITTED: dict[Plant, int] = {
    references: 6,
    sentences_merged: 1,
    sentence_dropped: 1,
    third_dropped: 1,
    third_dropped_and_closed: 1,
    brackets_dropped: 4,
}
FALSE_ALARMS = 0.012  # The share of references that may seem to leave something out
RIDGE = 3


def read(path: Path, lines: int | None, reverse: bool) -> tuple[list[Pair], Pair]:
    paths = [path.with_suffix(".en"), path][:: -1 if reverse else 1]
    pairs = list(zip(*map(iterate_lines, paths), strict=True))
    return pairs[:lines], (paths[0].suffix[1:], paths[1].suffix[1:])


def share_found(plant: Plant, pairs: list[Pair], languages: Pair, lists: bool) -> str:
    """`lists` prints what went wrong: a right translation with a finding, or an error with none."""
    kind, cases, count = ROWS[plant][1], list(plant(pairs, random.Random(1))), 0
    for source, target in cases:
        found = [f for f in findings(source, target, languages) if kind in (None, f.kind)]
        count += bool(found)
        if lists and bool(found) == (kind is None):
            print(source, target, *(f"{f.kind}: {f.message}" for f in found), sep="\n    ")
    return f"{100 * count / max(len(cases), 1):.1f}% ({count} of {len(cases)})"


def milliseconds(pairs: list[Pair], languages: Pair) -> str:
    start = time.process_time()
    for source, target in pairs:
        findings(source, target, languages)
    return f"{1000 * (time.process_time() - start) / len(pairs):.2f}"


def fit(texts: list[tuple[list[Pair], Pair]]) -> None:
    """Prints the constants of `checks/vocabulary.py` and `checks/coverage.py`."""
    cases = []
    for pairs, languages in texts:
        for plant, weight in FITTED.items():
            for pair in plant(pairs, random.Random(1)):
                beads = paired(*map(Passage.of, pair, languages))
                worst = max(
                    (coverage.signs(*bead) for bead in beads), key=lambda s: s.letters_short
                )
                cases.append((worst, ROWS[plant][1] is not None, weight, plant is references))
    signs, is_omitted, weights, is_reference = map(np.array, zip(*cases, strict=True))
    x = np.column_stack([signs, np.ones(len(signs))])
    fitted = np.zeros(x.shape[1])
    for _ in range(15):  # Newton's method, on a logistic loss with a ridge
        p = 1 / (1 + np.exp(-x @ fitted))
        curvature = (x.T * weights * p * (1 - p)) @ x + RIDGE * np.eye(len(fitted))
        fitted -= np.linalg.solve(curvature, x.T @ (weights * (p - is_omitted)) + RIDGE * fitted)
    fitted = fitted[:-1].round(2)
    print("WEIGHTS =", coverage.Signs(*fitted.tolist()))
    print(f"THRESHOLD = {np.quantile(signs[is_reference] @ fitted, 1 - FALSE_ALARMS):.2f}")
    for language in sorted({languages[1] for _, languages in texts}):
        own = [pair for pairs, languages in texts if languages[1] == language for pair in pairs]
        print(language, length_of([(Passage.of(s, "en"), Passage.of(t, language)) for s, t in own]))


def length_of(pairs: list[tuple[Passage, Passage]]) -> Length:
    copied = sum(len(key) for s, t in pairs for key in s.keys if key in t.keys and len(key) > 2)
    letters = [sum(passage.size for passage in side) - copied for side in zip(*pairs, strict=True)]
    words = [sum(len(passage.words) for passage in side) for side in zip(*pairs, strict=True)]
    return Length(round(letters[1] / letters[0], 2), round(words[1] / words[0], 2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--lines", type=int, help="only the first of each file")
    parser.add_argument("--reverse", action="store_true", help="into English")
    parser.add_argument("--list", choices=[plant.__name__ for plant in ROWS])
    parser.add_argument("--fit", action="store_true", help="print the constants of the check")
    options = parser.parse_args()
    texts = [read(path, options.lines, options.reverse) for path in options.files]
    if options.fit:
        return fit(texts)
    rows = [["With a finding", *(f"`{path.parent.name}/{path.name}`" for path in options.files)]]
    rows.append(["---", *["--:"] * len(texts)])
    for plant, (name, _) in ROWS.items():
        if options.list in (None, plant.__name__):
            rows.append([name, *(share_found(plant, *text, bool(options.list)) for text in texts)])
    rows.append(["Milliseconds a line", *(milliseconds(*text) for text in texts)])
    for row in rows:
        print("|", " | ".join(row), "|")


if __name__ == "__main__":
    main()
