"""Results, as a table for the terminal and as JSON for programs."""

import json
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich import box
from rich.table import Table

from nmt_keras_ol import __version__
from nmt_keras_ol.backends.starting import chosen_backend
from nmt_keras_ol.command.run import Run
from nmt_keras_ol.text.corpus import write_lines

if TYPE_CHECKING:
    from nmt_keras_ol.evaluation.harm import Harm
    from nmt_keras_ol.evaluation.report import Comparison, Evaluation

RESULTS_FORMAT = 1
_LABELS = {"bleu": "BLEU ↑", "ter": "TER ↓", "meteor": "METEOR ↑"}


def versions() -> dict[str, str]:
    return {"nmt-keras-ol": __version__} | {
        name: version(name) for name in ("keras", chosen_backend())
    }


def write_results(path: Path, results: dict[str, Any]) -> None:
    content = {"format_version": RESULTS_FORMAT, **results, "versions": versions()}
    write_lines(path, [json.dumps(content, indent=2, ensure_ascii=False, default=str)])


def learning_settings(run: Run, models: Sequence[Path], source: Path) -> dict[str, Any]:
    """All that the results of simulated post-editing depend on, by key."""
    return {
        "MODEL_PATH": models,
        "MODEL_WEIGHTS": run.files.model_weights,
        "SOURCE_FILE": source,
        "MEMORY_FILES": run.files.memory_files,
        "GLOSSARY_FILES": run.files.glossary_files,
        "SEED": run.settings.run.seed,
        **run.settings.search.model_dump(by_alias=True),
        **run.settings.online.with_tuned_defaults().model_dump(by_alias=True),
    }


def scores_table(evaluation: "Evaluation") -> Table:
    table = _table("Score")
    for name, score in evaluation.scores().items():
        table.add_row(_LABELS[name], f"{score:.2f}")
    return table


def comparison_table(comparison: "Comparison", before: str, after: str) -> Table:
    table = _table(before, after, "Change", "95% interval", "p")
    for name, difference in comparison.differences.items():
        table.add_row(
            _LABELS[name],
            f"{comparison.baseline[name].score:.2f}",
            f"{comparison.system[name].score:.2f}",
            f"{difference.change:+.2f}",
            "{:+.2f} to {:+.2f}".format(*difference.interval),
            f"{difference.p_value:.3f}",
        )
    return table


def harm_table(harm: "Harm") -> Table:
    table = _table("Lines")
    table.add_row("Much better than before ↑", f"{harm.better:.1f}%")
    table.add_row("Much worse than before ↓", f"{harm.worse:.1f}%")
    table.add_row("Newly untranslated ↓", str(harm.untranslated))
    table.add_row("Newly cut short ↓", str(harm.cut_short))
    return table


def figures_table(labels: dict[str, str], before: dict[str, Any], after: dict[str, Any]) -> Table:
    table = _table("Before", "After")
    for name, label in labels.items():
        if None not in (figures := (before[name], after[name])):
            table.add_row(label, *(f"{figure:.1f}" for figure in figures))
    return table


def _table(*columns: str) -> Table:
    table = Table("", box=box.SIMPLE_HEAD)
    for column in columns:
        table.add_column(column, justify="right")
    return table
