"""Compares settings on whole documents, each against the first; prints the manual's tables.

python -m benchmarks.adaptation.compare_memory MODEL.keras CORPUS/shift-test --store FOLDER \\
    --settings ONLINE_OPTIMIZER=Adadelta MEMORY=True "MEMORY=True ONLINE_OPTIMIZER=none"
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from benchmarks.online_runs import OnlineRun, hypotheses
from nmt_keras_ol.evaluation.effort import measure_effort
from nmt_keras_ol.evaluation.harm import measure_harm
from nmt_keras_ol.evaluation.metrics import Bleu, Scoring, measure
from nmt_keras_ol.evaluation.report import compare


def bleu_columns(found: list[str], rival: list[str], cell: OnlineRun) -> list[str]:
    references, bleu = cell.lines(cell.language), Bleu(Scoring(cell.language))
    mine, theirs = (measure(bleu, side, references) for side in (found, rival))
    gain = compare(theirs, mine, seed=1)
    interval = "{:+.1f} to {:+.1f}".format(*gain.interval)
    return [f"{mine.score:.1f}", "" if found == rival else f"{gain.change:+.1f} ({interval})"]


def print_table(cells: Sequence[OnlineRun], found: dict[OnlineRun, list[str]]) -> None:
    first = cells[0]
    sources, references = first.lines("en"), first.lines(first.language)
    own = {cell: found[cell][: len(sources)] for cell in [first.frozen(), *cells]}
    name = f"{first.document.parent.name}/{first.document.name}"
    harms = "Much better | Much worse | Untranslated | Cut short"
    print(f"\n| `{name}` | BLEU | Gain | {harms} | R0 | R1 | Again |\n|---|" + "--:|" * 9)
    for cell, lines in own.items():
        effort = measure_effort(lines, references, first.language)
        harm = measure_harm(sources, references, own[first.frozen()], lines)
        print(
            f"| `{cell.keys}`",
            *bleu_columns(lines, own[first], cell),
            f"{harm.better}% | {harm.worse}% | {harm.untranslated} | {harm.cut_short}",
            f"{effort.r0:.1f} | {effort.r1:.1f} | {effort.repeated_corrections} |",
            sep=" | ",
        )


def print_forgetting(cells: Sequence[OnlineRun], found: dict[OnlineRun, list[str]]) -> None:
    references = cells[0].later_lines(cells[0].language)
    print(f"\n| After `{cells[0].document.name}` | BLEU on the original field |\n|---|--:|")
    for cell in [cells[0].frozen(), *cells]:
        bleu = measure(Bleu(Scoring(cell.language)), found[cell][-len(references) :], references)
        print(f"| `{cell.keys}` | {bleu.score:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("documents", type=Path, nargs="+", help="file names without the language")
    parser.add_argument("--store", type=Path, required=True, help="keeps each finished run")
    parser.add_argument("--settings", nargs="+", required=True, help="KEY=VALUE lists")
    parser.add_argument("--original", type=Path, help="is translated after the first document")
    parser.add_argument("--lines", type=int, help="only so many from the start of each document")
    options = parser.parse_args()
    tables = [
        [
            OnlineRun(keys, document, None if n else options.original, options.lines)
            for keys in options.settings
        ]
        for n, document in enumerate(options.documents)
    ]
    found = hypotheses(options.model, [cell for row in tables for cell in row], options.store)
    for cells in tables:
        print_table(cells, found)
    if options.original:
        print_forgetting(tables[0], found)


if __name__ == "__main__":
    main()
