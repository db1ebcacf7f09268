"""Searches each online rule's settings on development text, and prints the manual's table.

python -m benchmarks.rules.tune_rules MODEL.keras CORPUS/shift-dev CORPUS/dev --store FOLDER

Each rule's default, in bold, has the best mean gain of its settings that lose on neither
document; if all lose somewhere, the smallest loss. Outlying settings and variants run on the
first document only. For PAS, PPAS and PAR, see harmless_steps.
"""

import argparse
from pathlib import Path
from statistics import fmean

from benchmarks.online_runs import OnlineRun, hypotheses
from nmt_keras_ol.evaluation.metrics import Bleu, Scoring, measure


def rates(*values: float) -> list[str]:
    return [f"ONLINE_LR={value:g}" for value in values]


GRID = {
    "SoftPPAS": [f"HYPOTHESIS_WEIGHT={w} C={c}" for w in (0, 0.25, 0.5) for c in (0.1, 0.2)],
    "SGD": rates(1e-3, 3e-3),
    "Momentum": rates(3e-5, 5e-5, 1e-4),
    "Adagrad": rates(1e-3, 2e-3, 3e-3),
    "Adadelta": rates(0.3, 1),
    "Adam": rates(1e-4, 3e-4),
}
VARIANTS = {
    "SoftPPAS": [f"HYPOTHESIS_WEIGHT={w} C=0.4" for w in (0, 0.25, 0.5)],
    "SGD": rates(3e-4),
    "Momentum": rates(3e-4),
    "Adagrad": rates(1e-2),
    "Adadelta": rates(0.1, 2),
    "Adam": rates(1e-3),
}


def gains(model: Path, cells: list[OnlineRun], store: Path) -> dict[OnlineRun, float]:
    found = hypotheses(model, cells, store)
    bleu = {
        cell: measure(Bleu(Scoring("fr")), found[cell], cell.lines("fr")).score for cell in found
    }
    return {cell: bleu[cell] - bleu[cell.frozen()] for cell in cells}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "first", "second"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--store", type=Path, required=True, help="keeps each finished run")
    options = parser.parse_args()

    def cell(rule: str, keys: str, document: Path = options.first) -> OnlineRun:
        return OnlineRun(f"ONLINE_OPTIMIZER={rule} {keys}", document)

    documents = (options.first, options.second)
    cells = [cell(rule, keys, each) for rule in GRID for keys in GRID[rule] for each in documents]
    cells += [cell(rule, keys) for rule in VARIANTS for keys in VARIANTS[rule]]
    gain = gains(options.model, cells, options.store)

    print("| Rule | Settings", *(f"`{each.name}`" for each in documents), sep=" | ", end=" |\n")
    print("|---|---|--:|--:|")
    for rule, grid in GRID.items():
        rows = {keys: [gain[cell(rule, keys, each)] for each in documents] for keys in grid}
        merits = {keys: (min(0, *both), fmean(both)) for keys, both in rows.items()}
        for keys, (first, second) in rows.items():
            name = f"**{rule}**" if merits[keys] == max(merits.values()) else rule
            print(f"| {name} | `{keys}` | {first:+.1f} | {second:+.1f} |")
        for keys in VARIANTS.get(rule, []):
            print(f"| {rule} | `{keys}` | {gain[cell(rule, keys)]:+.1f} | |")


if __name__ == "__main__":
    main()
