"""The check on people's translations, and on errors planted in them.

python benchmarks/check.py CORPUS/test.de CORPUS/test.fr --lines 300
python benchmarks/check.py CORPUS/dev.de --list references

Each file holds translations, and has its English source beside it, ending in `.en`.
"""

import argparse
import random
import re
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from nmt_keras_ol.adaptation.checks.check import findings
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
    number_changed: ("A number changed", "number"),
    sentence_dropped: ("A sentence dropped, of two to four", "omitted"),
    third_dropped: ("The last third dropped", "omitted"),
    third_dropped_and_closed: ("The same, with the full stop put back", "omitted"),
    source_copied: ("The source copied", "untranslated"),
    phrase_repeated: ("A phrase repeated", "repeated"),
}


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--lines", type=int, help="only the first of each file")
    parser.add_argument("--reverse", action="store_true", help="into English")
    parser.add_argument("--list", choices=[plant.__name__ for plant in ROWS])
    options = parser.parse_args()
    texts = [read(path, options.lines, options.reverse) for path in options.files]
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
