"""Runs online rules at their defaults on test documents; prints the manual's tables and picture.

python -m benchmarks.rules.compare_rules MODEL.keras CORPUS/shift-test CORPUS/test --store FOLDER
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.online_runs import OnlineRun, hypotheses
from nmt_keras_ol.evaluation.metrics import Scoring
from nmt_keras_ol.evaluation.report import Comparison, evaluate
from nmt_keras_ol.settings.online import TUNED

PA_RULES = ("PAS", "PPAS", "PAR")


def print_table(name: str, comparisons: dict[str, Comparison]) -> None:
    frozen = next(iter(comparisons.values())).baseline.scores().values()
    print(f"\n| `{name}` | BLEU | TER | METEOR | BLEU gain | 95% interval | p |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    print("| Frozen", *(f"{score:.1f}" for score in frozen), "", "", "|", sep=" | ")
    for rule, comparison in comparisons.items():
        gain = comparison.differences["bleu"]
        print(
            f"| {rule}",
            *(f"{score:.1f}" for score in comparison.system.scores().values()),
            f"{gain.change:+.1f}",
            "{:+.1f} to {:+.1f}".format(*gain.interval),
            f"{gain.p_value:.3f} |",
            sep=" | ",
        )


def draw(documents: dict[str, dict[str, Comparison]], path: Path) -> None:
    figure = Figure(figsize=(11, 4.2), layout="constrained")
    panels = figure.subplots(1, len(documents), sharey=True, squeeze=False)[0]
    for axes, (name, comparisons) in zip(panels, documents.items(), strict=True):
        for rule, comparison in comparisons.items():
            sides = (comparison.system, comparison.baseline)
            adapted, frozen = (np.array(side["bleu"].running_scores()) for side in sides)
            gain = adapted - frozen
            lines, first = np.arange(1, len(gain) + 1), len(gain) // 10
            style = {"linewidth": 2.5, "color": "black"} if rule == "SoftPPAS" else {"linewidth": 1}
            dashes = "--" if rule in PA_RULES else "-"
            axes.plot(lines[first:], gain[first:], dashes, label=rule, **style)
        axes.axhline(0, color="#777777", linewidth=0.8)
        axes.set(title=name, xlabel="Sentences post-edited")
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    panels[0].set_ylabel("BLEU so far, minus the frozen model's")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("documents", type=Path, nargs="+", help="file names without .en and .fr")
    parser.add_argument("--store", type=Path, required=True, help="keeps each finished run")
    parser.add_argument("--rules", nargs="+", choices=list(TUNED), default=list(TUNED))
    parser.add_argument("--lines", type=int, help="from the start of each document")
    parser.add_argument("--picture", type=Path)
    options = parser.parse_args()

    cells = {
        (document, rule): OnlineRun(f"ONLINE_OPTIMIZER={rule}", document, limit=options.lines)
        for document in options.documents
        for rule in options.rules
    }
    found = hypotheses(options.model, cells.values(), options.store)
    scored = {
        cell: evaluate(lines, cell.lines("fr"), Scoring("fr")) for cell, lines in found.items()
    }
    documents: dict[str, dict[str, Comparison]] = {}
    for (document, rule), cell in cells.items():
        comparison = Comparison.of(scored[cell.frozen()], scored[cell], seed=1)
        documents.setdefault(f"{document.parent.name}/{document.name}", {})[rule] = comparison
    for name, comparisons in documents.items():
        print_table(name, comparisons)
    if options.picture:
        draw(documents, options.picture)


if __name__ == "__main__":
    main()
