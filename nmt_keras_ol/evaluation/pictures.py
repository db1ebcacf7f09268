"""The pictures that the modes draw: the curves of learning and training, and a pair's attention."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from nmt_keras_ol.evaluation.report import Comparison
from nmt_keras_ol.storage.replacing import replacing

_PANELS = {"bleu": "BLEU so far (higher is better)", "ter": "TER so far (lower is better)"}
_CELL_INCHES, _MOST_INCHES = 0.32, 30.0


def draw_learning_curve(comparison: Comparison, rule: str, title: str, path: Path) -> None:
    """How an adapting system moves away from its baseline along a document."""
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
        axes.legend()
    _save_curves(figure, path)


def draw_training_curve(
    epochs: Sequence[float], losses: Sequence[float], bleus: Sequence[float], path: Path
) -> None:
    figure = Figure(figsize=(10, 4), layout="constrained")
    panels = {"Training loss for each token": losses, "Development BLEU": bleus}
    for axes, (label, values) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        axes.plot(epochs, values, color="#0072B2", marker="o", markersize=4)
        axes.set(xlabel="Epoch", ylabel=label)
    _save_curves(figure, path)


def _save_curves(figure: Figure, path: Path) -> None:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    with replacing(path) as temporary:
        figure.savefig(temporary, dpi=130)


def draw_attention(
    source_words: Sequence[str], target_words: Sequence[str], attention: np.ndarray, path: Path
) -> None:
    """The attention `(target words, source words)` of one sentence pair, as a grid."""
    width, height = (
        min(_MOST_INCHES, 3 + _CELL_INCHES * len(words)) for words in (source_words, target_words)
    )
    figure = Figure(figsize=(width + 1, height), layout="compressed")
    axes = figure.subplots()
    image = axes.imshow(attention if attention.size else [[0]], cmap="Blues", vmin=0, vmax=1)
    axes.xaxis.tick_top()
    axes.set_xticks(
        range(len(source_words)), source_words, rotation=60, ha="left", parse_math=False
    )
    axes.set_yticks(range(len(target_words)), target_words, parse_math=False)
    figure.colorbar(image, label="Share of the target word's attention", shrink=0.8)
    with replacing(path) as temporary:
        figure.savefig(temporary, dpi=110)
