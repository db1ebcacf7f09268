"""The picture of how an adapting system moves away from its baseline along a document."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from nmt_keras_ol.evaluation.report import Comparison
from nmt_keras_ol.storage.replacing import replacing

_PANELS = {"bleu": "BLEU so far (higher is better)", "ter": "TER so far (lower is better)"}


def draw_learning_curve(comparison: Comparison, rule: str, title: str, path: Path) -> None:
    figure = Figure(figsize=(10, 4), layout="constrained")
    figure.suptitle(title, parse_math=False)
    for axes, (metric, label) in zip(figure.subplots(1, 2), _PANELS.items(), strict=True):
        frozen, adapted = (
            side[metric].running_scores() for side in (comparison.baseline, comparison.system)
        )
        # The score of the first few sentences swings widely, and would flatten the rest.
        first = len(frozen) // 20
        lines = range(first + 1, len(frozen) + 1)
        marker = "o" if len(lines) < 10 else None
        for name, scores, colour in ((rule, adapted, "#0072B2"), ("Frozen", frozen, "#777777")):
            axes.plot(
                lines,
                scores[first:],
                color=colour,
                marker=marker,
                label=f"{name}: {scores[-1]:.1f}",
            )
        axes.fill_between(lines, frozen[first:], adapted[first:], color="#0072B2", alpha=0.1, lw=0)
        axes.set(xlabel="Sentences post-edited", ylabel=label)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        axes.legend()
    with replacing(path) as temporary:
        figure.savefig(temporary, dpi=130)
