"""Compares settings on whole documents, each against the first; prints the manual's tables.

python benchmarks/compare_memory.py MODEL.keras CORPUS/shift-test --store FOLDER \\
    --settings ONLINE_OPTIMIZER=Adadelta MEMORY=True "MEMORY=True ONLINE_OPTIMIZER=none"
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from online_runs import OnlineRun, hypotheses

from nmt_keras_ol.evaluation.effort import measure_effort
from nmt_keras_ol.evaluation.metrics import Bleu, Scoring, measure
from nmt_keras_ol.evaluation.significance import compare

BLEU = Bleu(Scoring("fr"))


def bleu_columns(
    found: list[str], rival: list[str], cell: OnlineRun, lines: Sequence[int]
) -> list[str]:
    references = cell.lines("fr")
    mine, theirs = (
        measure(BLEU, [side[n] for n in lines], [references[n] for n in lines])
        for side in (found, rival)
    )
    gain = compare(theirs, mine, seed=1)
    interval = "{:+.1f} to {:+.1f}".format(*gain.interval)
    summary = "" if found is rival else f"{gain.change:+.1f} ({interval}), p {gain.p_value:.3f}"
    return [f"{mine.score:.1f}", summary]


def print_table(cells: Sequence[OnlineRun], found: dict[OnlineRun, list[str]]) -> None:
    first = cells[0]
    sources = first.lines("en")
    unseen = [n for n, source in enumerate(sources) if sources.index(source) == n]
    name = f"{first.document.parent.name}/{first.document.name}"
    print(f"\n| `{name}` | BLEU | Gain | On the {len(unseen)} new lines | Gain | R0 | R1 | Again |")
    print("|---|" + "--:|" * 7)
    for cell in [first.frozen(), *cells]:
        effort = measure_effort(found[cell][: len(sources)], cell.lines("fr"), "fr")
        print(
            f"| `{cell.keys}`",
            *bleu_columns(found[cell], found[first], cell, range(len(sources))),
            *bleu_columns(found[cell], found[first], cell, unseen),
            f"{effort.r0:.1f}",
            f"{effort.r1:.1f}",
            f"{effort.repeated_corrections} ({effort.repeated_share:.1f}%) |",
            sep=" | ",
        )


def print_forgetting(cells: Sequence[OnlineRun], found: dict[OnlineRun, list[str]]) -> None:
    references = cells[0].later_lines("fr")
    print(f"\n| After `{cells[0].document.name}` | BLEU on the original field |\n|---|--:|")
    for cell in [cells[0].frozen(), *cells]:
        bleu = measure(BLEU, found[cell][-len(references) :], references)
        print(f"| `{cell.keys}` | {bleu.score:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("documents", type=Path, nargs="+", help="file names without .en and .fr")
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
