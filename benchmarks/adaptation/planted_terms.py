"""How soon a model uses a client's own words, which are planted in a document's references.

python -m benchmarks.adaptation.planted_terms MODEL.keras CORPUS/shift-test --store FOLDER

A table of terms has three columns: the English, the references' word, and the client's. Slashes
part the forms of a word, in the same order in both. With one form, the plural has an s. The tables
in benchmarks/adaptation/terms suit the programming manual, and their choice of terms is
model-labelled.
"""

import argparse
import csv
import re
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.files.glossary_files import synthetic_terms
from benchmarks.online_runs import OnlineRun, results
from nmt_keras_ol.text.corpus import iterate_lines, write_lines

LINES_FOR_A_TERM = 12
Pairs = Sequence[tuple[str, str]]


class Planted(NamedTuple):
    english: str
    usual: str
    client: str


def pattern(phrase: str) -> re.Pattern[str]:
    """In any form. Planting adds an s, but a model may know that a word takes an x."""
    forms = "|".join(map(re.escape, sorted(phrase.split("/"), key=len, reverse=True)))
    ending = "" if "/" in phrase else "[sx]?"
    return re.compile(rf"\b(?P<form>{forms})(?P<plural>{ending})\b", re.IGNORECASE)


def has(phrase: str, text: str) -> bool:
    return bool(pattern(phrase).search(text.replace("’", "'")))


def names(term: Planted, source: str) -> bool:
    return has(term.english, source) or has(re.sub("y$", "ies", term.english), source)


def belongs(term: Planted, source: str, reference: str) -> bool:
    return names(term, source) or has(term.client, reference)


def with_client_word(reference: str, term: Planted) -> str:
    def replacement(found: re.Match[str]) -> str:
        form = term.client.split("/")[term.usual.lower().split("/").index(found["form"].lower())]
        return (form[0].upper() if found[0][0].isupper() else form[0]) + form[1:] + found["plural"]

    return pattern(term.usual).sub(replacement, reference)


def planted(pairs: Pairs, terms: Sequence[Planted]) -> Pairs:
    """Each term's first lines, and after each such line one with no term."""
    taken, kept, plain_lines_owed = Counter[Planted](), [], 0
    for source, reference in pairs:
        named = [term for term in terms if names(term, source)]
        present = [term for term in named if has(term.usual, reference)]
        if any(taken[term] < LINES_FOR_A_TERM for term in present):
            taken.update(present)
            plain_lines_owed += 1
        elif named or not plain_lines_owed:
            continue
        else:
            plain_lines_owed -= 1
        for term in present:
            reference = with_client_word(reference, term)
        kept.append((source, reference))
    return kept


def fragments(pairs: Pairs, found: Sequence[str], terms: Sequence[Planted]) -> list[str]:
    """Words that begin as a term of their source does, and that no line of the document has."""
    known = set(re.findall(r"\w+", " ".join(side for pair in pairs for side in pair).lower()))
    return [
        word
        for (source, _), text in zip(pairs, found, strict=True)
        for term in terms
        if names(term, source) and not has(term.client, text)
        for word in re.findall(r"\w+", text.lower())
        if word[:3] == term.client[:3].lower() and word not in known
    ]


def print_row(name: str, pairs: Pairs, found: Sequence[str], terms: Sequence[Planted]) -> None:
    lines = [(*pair, text) for pair, text in zip(pairs, found, strict=True)]
    uses = [
        [has(t.client, text) for s, r, text in lines if names(t, s) and has(t.client, r)]
        for t in terms
    ]
    misplaced = [
        any(has(t.client, text) and not belongs(t, s, r) for t in terms) for s, r, text in lines
    ]
    columns = [
        [use for each in uses for use in each[times]]
        for times in (slice(1), slice(1, 2), slice(1, None), slice(None))
    ]
    shares = (f"{sum(c)}/{len(c)} ({100 * sum(c) / len(c):.1f}%)" for c in [*columns, misplaced])
    print("", name, *shares, " ".join(fragments(pairs, found, terms)) or "none", "", sep=" | ")


def print_glossary_rows(model: Path, pairs: Pairs, terms: Sequence[Planted]) -> None:
    from nmt_keras_ol import Translator

    translator, sources = Translator.load(model), [source for source, _ in pairs]
    glossary = [(term.english, term.client.split("/")[0]) for term in terms]
    translator.add_terms(glossary)
    print_row("A glossary, frozen", pairs, translator.translate(sources), terms)

    # Taking turns gives both sides the same machine.
    plain, seconds = Translator.load(model), np.zeros((2, 2))
    translator.add_terms(synthetic_terms(50_000))
    for side in (plain, translator):
        side.translate(sources[:1])
    for source in sources[:60]:
        for side in (plain, translator):
            started = time.process_time()
            side.translate([source])
            taken = time.process_time() - started
            has_term = any(names(term, source) for term in terms)
            seconds[int(has_term), int(side is translator)] += taken
    kinds = ["no term", "a term that the model would not write"]
    for name, ratio in zip(kinds, seconds[:, 1] / seconds[:, 0], strict=True):
        print(f"With 50,000 terms, a line with {name} takes {ratio:.2f} times as long")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("document", type=Path, help="the files' name without the language")
    parser.add_argument("--terms", type=Path, help="by default, the table for its language")
    parser.add_argument("--glossary", action="store_true", help="also give them as a glossary")
    parser.add_argument("--store", type=Path, required=True, help="keeps each finished run")
    parser.add_argument("--settings", nargs="*", default=["MEMORY=True"], help="KEY=VALUE lists")
    options = parser.parse_args()
    run = OnlineRun("", options.document)
    table = options.terms or Path(__file__).with_name("terms") / f"planted-{run.language}.tsv"
    _, *rows = csv.reader(iterate_lines(table), delimiter="\t")
    terms = [Planted(*row) for row in rows]
    pairs = planted(run.pairs(), terms)
    document = options.store / f"{table.stem}-in-{options.document.name}"
    for language, side in zip(("en", run.language), zip(*pairs, strict=True), strict=True):
        write_lines(Path(f"{document}.{language}"), side)
    found = results(
        options.model, [OnlineRun(k, document) for k in options.settings], options.store
    )
    print("| | First time | Second | Every later time | Every time | Misplaced | Fragments |")
    print("|---|" + "--:|" * 5 + "---|")
    for cell, result in found.items():
        print_row(f"`{cell.keys}`", pairs, result["hypotheses"], terms)
    if options.glossary:
        print_glossary_rows(options.model, pairs, terms)


if __name__ == "__main__":
    main()
