"""Figures 6.1 to 6.4. Marks and dashes tell the lines apart in grey print too."""

import io
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nmt_keras_ol.experiments.conclusions import Conclusions
from nmt_keras_ol.experiments.thesis_tables import METRICS, shown, symbol
from nmt_keras_ol.storage.replacing import replacing

_WIDTH = 7.0  # Inches: the text of a printed page.
_COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
_STYLE: dict[Any, Any] = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 8,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "text.parse_math": False,
}


class Picture(NamedTuple):
    name: str
    caption: str
    png: bytes


def draw_figures(tasks: Sequence[Conclusions], folder: Path) -> Iterator[Picture]:
    """Write each as PNG and PDF."""
    with rc_context(_STYLE):
        intervals = "Bars are 95% paired bootstrap intervals. A run that diverged is left out."
        figures = [
            (_settings(tasks), "How each setting moves development BLEU. A cross diverged."),
            (_changes(tasks, "bleu"), f"The change in BLEU on test text. {intervals}"),
            (_changes(tasks, "ter"), f"The change in TER on test text. {intervals}"),
            (_evolution(tasks), "Along the test text: the score so far, minus the baseline's."),
        ]
        for number, (figure, caption) in enumerate(figures, 1):
            name, png = f"figure-6.{number}", io.BytesIO()
            figure.savefig(png, format="png", dpi=220)
            with replacing(folder / f"{name}.png") as temporary:
                temporary.write_bytes(png.getvalue())
            with replacing(folder / f"{name}.pdf") as temporary:
                figure.savefig(temporary, metadata={"CreationDate": None})
            yield Picture(name, f"Figure 6.{number}: {caption}", png.getvalue())


def _task_style(index: int) -> dict[str, Any]:
    return {"color": _COLOURS[index % len(_COLOURS)], "marker": "os^Dv"[index % 5], "ms": 4}


def _zero_line(axes: Axes) -> None:
    axes.axhline(0, color="#777777", linewidth=0.7, zorder=0)
    axes.grid(axis="y", alpha=0.2)


def _legend(figure: Figure) -> None:
    entries = (zip(*axes.get_legend_handles_labels(), strict=True) for axes in figure.axes)
    if handles := {label: handle for handle, label in itertools.chain(*entries)}:
        figure.legend(handles.values(), handles, loc="outside lower center", ncols=5)


def _settings(tasks: Sequence[Conclusions]) -> Figure:
    panels = {
        (name, key): None
        for task in tasks
        for name, search in task.searches.items()
        for key in search.best.keys
        if search.along(key)
    }
    rules = {name: trial.cell.rule for task in tasks for name, trial in task.chosen.items()}
    wanted = {name for name, r in rules.items() if r.is_passive_aggressive or r.own_optimizer}
    chosen = [panel for panel in panels if panel[0] in wanted] or list(panels)
    rows: dict[str, list[str]] = {}
    for rule, key in chosen:
        rows.setdefault(rule, []).append(key)
    figure = Figure(figsize=(_WIDTH, 0.6 + 1.7 * max(len(rows), 1)), layout="constrained")
    if not rows:
        figure.text(0.5, 0.5, "The grid varies no setting", ha="center")
        return figure
    columns = max(map(len, rows.values()))
    widths = [2, *[1] * (columns - 1)]  # A rule's first key is its step, which has the most values.
    grid = figure.subplots(len(rows), columns, sharey="row", squeeze=False, width_ratios=widths)
    for (rule, keys), row in zip(rows.items(), grid, strict=True):
        for key, axes in zip(keys, row, strict=False):
            _setting_panel(axes, tasks, rule, key)
        for axes in row[len(keys) :]:
            axes.set_visible(False)
        row[0].set_ylabel(f"{rule}, Δ BLEU")
    _legend(figure)
    return figure


def _setting_panel(axes: Axes, tasks: Sequence[Conclusions], rule: str, key: str) -> None:
    lines = [task.searches[rule].along(key) if rule in task.searches else [] for task in tasks]
    values = list(dict.fromkeys(trial.keys[key] for line in lines for trial in line))
    if all(isinstance(value, int | float) for value in values):
        values.sort()
    for index, (task, line) in enumerate(zip(tasks, lines, strict=True)):
        places = [values.index(trial.keys[key]) for trial in line]
        gains = [t.merit - task.development_baseline if t.bleu else np.nan for t in line]
        style = _task_style(index)
        axes.plot(places, gains, label=task.name, linewidth=1, **style)
        for place in itertools.compress(places, np.isnan(gains)):
            at_the_foot = axes.get_xaxis_transform()
            axes.plot(place, 0.05 + 0.09 * index, "x", c=style["color"], transform=at_the_foot)
    axes.set_xticks(range(len(values)), map(shown, values))
    if len(values) > 3:
        for label in axes.get_xticklabels():
            label.set(rotation=40, horizontalalignment="right", rotation_mode="anchor")
    axes.set(xlabel=symbol(key), xlim=(-0.3, max(len(values), 1) - 0.7))
    _zero_line(axes)


def _systems(tasks: Sequence[Conclusions]) -> list[str]:
    return list(dict.fromkeys(name for task in tasks for name in task.searches))


def _changes(tasks: Sequence[Conclusions], metric: str) -> Figure:
    figure, systems = Figure(figsize=(_WIDTH, 3), layout="constrained"), _systems(tasks)
    axes = figure.subplots()
    for index, task in enumerate(tasks):
        shift = 0.6 * (index - (len(tasks) - 1) / 2) / len(tasks)
        places = [systems.index(name) + shift for name in task.comparisons]
        changes = [comparison.differences[metric] for comparison in task.comparisons.values()]
        lows, highs = ([change.interval[end] for change in changes] for end in (0, 1))
        style = _task_style(index)
        axes.vlines(places, lows, highs, color=style["color"], linewidth=1)
        axes.plot(places, [c.change for c in changes], linestyle="", label=task.name, **style)
    axes.set_xticks(range(len(systems)), systems)
    axes.set(ylabel=f"Δ {METRICS[metric]}", xlim=(-0.5, len(systems) - 0.5))
    _zero_line(axes)
    _legend(figure)
    return figure


def _evolution(tasks: Sequence[Conclusions]) -> Figure:
    figure = Figure(figsize=(_WIDTH, 0.8 + 1.8 * len(tasks)), layout="constrained")
    grid, systems = figure.subplots(len(tasks), 2, squeeze=False), _systems(tasks)
    for row, task in zip(grid, tasks, strict=True):
        for axes, metric in zip(row, ("bleu", "ter"), strict=True):
            for name, comparison in task.comparisons.items():
                after, before = comparison.system[metric], comparison.baseline[metric]
                gain = np.subtract(after.running_scores(), before.running_scores())
                first = len(gain) // 10  # Earlier scores swing widely, and would flatten the rest.
                lap, colour = divmod(systems.index(name), len(_COLOURS))
                is_dashed = task.chosen[name].cell.rule.is_passive_aggressive
                axes.plot(
                    np.arange(first, len(gain)) + 1,
                    gain[first:],
                    "--" if is_dashed else ":" if lap else "-",
                    color=_COLOURS[colour],
                    linewidth=1,
                    label=name,
                )
            axes.set(title=task.name, ylabel=f"Δ {METRICS[metric]}")
            _zero_line(axes)
    for axes in grid[-1]:
        axes.set_xlabel("Sentences post-edited")
    _legend(figure)
    return figure
