"""Searches each online rule's settings on development text, and prints the manual's table.

python benchmarks/tune_rules.py MODEL.keras CORPUS/shift-dev CORPUS/dev --store FOLDER

Every setting runs on the first document, and each rule's two best run on the second too. The
default of a rule is the setting with the best mean gain on both.
"""

import argparse
from pathlib import Path
from statistics import fmean

from online_runs import Cell, hypotheses

from nmt_keras_ol.evaluation.metrics import Bleu, measure


def rates(*values: float) -> list[str]:
    return [f"ONLINE_LR={value:g}" for value in values]


NORMALIZED = "ONLINE_NORMALIZE_LOSS=True"
# With K=1, PAS depends only on ONLINE_LR times C, and PPAS only on C.
GRID = {
    "SoftPPAS": [
        *(f"HYPOTHESIS_WEIGHT={w} C={c}" for w in (0, 0.25, 0.5) for c in (0.1, 0.2, 0.4)),
    ],
    "SGD": rates(3e-4, 1e-3, 3e-3),
    "Momentum": rates(3e-5, 1e-4, 3e-4),
    "Adagrad": rates(1e-3, 3e-3, 1e-2),
    "Adadelta": rates(0.1, 0.3, 1),
    "Adam": rates(1e-4, 3e-4, 1e-3),
    "PAS": [f"ONLINE_LR=0.01 C={c}" for c in (0.001, 0.01, 0.1)],
    "PPAS": [f"C={c}" for c in (0.003, 0.01, 0.03, 0.1)],
    "PAR": rates(1e-5, 1e-4, 1e-3),
}
# Tried on the first document, and reported, but not candidates for a default: one key alone
# cannot select them, or they change the search.
VARIANTS: dict[str, list[str]] = {}


def gains(model: Path, cells: list[Cell], store: Path) -> dict[Cell, float]:
    found = hypotheses(model, cells, store)
    bleu = {cell: measure(Bleu("fr"), found[cell], cell.lines("fr")).score for cell in found}
    return {cell: bleu[cell] - bleu[cell.frozen()] for cell in cells}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "first", "second"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--store", type=Path, required=True, help="keeps each finished run")
    options = parser.parse_args()

    def cell(rule: str, keys: str, document: Path = options.first) -> Cell:
        return Cell(f"ONLINE_OPTIMIZER={rule} {keys}", document)

    settings = {rule: GRID[rule] + VARIANTS.get(rule, []) for rule in GRID}
    everything = [cell(rule, keys) for rule in GRID for keys in settings[rule]]
    gain = gains(options.model, everything, options.store)
    finalists = [
        cell(rule, keys, options.second)
        for rule in GRID
        for _, keys in sorted((gain[cell(rule, keys)], keys) for keys in GRID[rule])[-2:]
    ]
    gain |= gains(options.model, finalists, options.store)

    print(
        f"| Rule | Settings | `{options.first.name}` | `{options.second.name}` |\n|---|---|--:|--:|"
    )
    for rule in GRID:
        rows = {
            k: (gain[cell(rule, k)], gain.get(cell(rule, k, options.second)))
            for k in settings[rule]
        }
        means = {keys: fmean([a, b]) for keys, (a, b) in rows.items() if b is not None}
        for keys, (first, second) in rows.items():
            name = f"**{rule}**" if keys == max(means, key=means.__getitem__) else rule
            print(
                f"| {name} | `{keys}` | {first:+.1f} | {'' if second is None else f'{second:+.1f}'} |"
            )


if __name__ == "__main__":
    main()
