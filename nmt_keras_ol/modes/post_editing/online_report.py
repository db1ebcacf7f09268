"""What MODE=online leaves for people to read: results, trace, picture and summary."""

import statistics
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from nmt_keras_ol.command.devices import start_device
from nmt_keras_ol.command.results import (
    comparison_table,
    figures_table,
    harm_table,
    write_results,
)
from nmt_keras_ol.command.run import Run
from nmt_keras_ol.command.terminal import results_console
from nmt_keras_ol.evaluation.effort import measure_effort
from nmt_keras_ol.evaluation.harm import Harm, measure_harm, worst_line
from nmt_keras_ol.evaluation.learning_curve import draw_learning_curve
from nmt_keras_ol.evaluation.report import Comparison, evaluate
from nmt_keras_ol.text.corpus import write_lines

if TYPE_CHECKING:
    from nmt_keras_ol.online.simulation import PostEditedLine

TRACE_FORMAT = 1
_EXAMPLES = 3
_EFFORT = {
    "r0": "New words right, % (R0) ↑",
    "r1": "Right the second time, % (R1) ↑",
    "repeated_share": "Corrections made again, % ↓",
    "original_field_bleu": "BLEU on the original field ↑",
}


class SimulatedDocument(NamedTuple):
    path: Path
    sources: list[str]
    post_edits: list[str]
    references: list[str]


class OnlineReport:
    def __init__(
        self,
        run: Run,
        document: SimulatedDocument,
        models: Sequence[Path],
        translations: Path,
        adapted: Path,
    ) -> None:
        self._run = run
        self._document = document
        self._models = models
        self._scoring = run.scoring
        self._rule = run.settings.online.with_tuned_defaults()
        self._files = {
            "translations": translations,
            "adapted_model": adapted,
            "results": run.results_file("online", "online-results.json"),
            "trace": run.output(None, "online-trace.tsv"),
            "learning_curve": run.output(None, "learning-curve.png"),
        }

    def publish(
        self,
        baseline: list[str],
        segments: Sequence["PostEditedLine"],
        own_field_bleu: dict[str, float | None],
        seconds: float,
    ) -> None:
        adapted = [segment.hypothesis for segment in segments]
        before, after = (
            evaluate(lines, self._document.references, self._scoring)
            for lines in (baseline, adapted)
        )
        comparison = Comparison.of(before, after, self._run.settings.run.seed)
        title = f"Post-editing {self._document.path.name}"
        if self._run.reads_the_sample:
            title += " (synthetic sample)"
        write_lines(self._files["trace"], _trace(segments, comparison))
        draw_learning_curve(comparison, self._rule.name, title, self._files["learning_curve"])
        results, language = self._results(comparison, segments, seconds), self._run.languages[1]
        effort = {
            system: asdict(measure_effort(lines, self._document.post_edits, language))
            | {"original_field_bleu": own_field_bleu[system]}
            for system, lines in (("baseline", baseline), ("adapted", adapted))
        }
        harm = measure_harm(self._document.sources, self._document.references, baseline, adapted)
        write_results(self._files["results"], results | {"harm": asdict(harm), "effort": effort})
        self._print(title, comparison, harm, effort, baseline, adapted)

    def _results(
        self, comparison: Comparison, segments: Sequence["PostEditedLine"], seconds: float
    ) -> dict[str, Any]:
        settings = self._run.settings
        updates = [segment.update_seconds for segment in segments if segment.outcome == "updated"]
        return {
            "mode": "online",
            "baseline": comparison.baseline.scores(),
            "adapted": comparison.system.scores(),
            "significance": comparison.significance(),
            "sentences": len(segments),
            "outcomes": Counter(segment.outcome for segment in segments),
            "synthetic": self._run.reads_the_sample,
            "signatures": comparison.system.signatures(),
            "settings": {
                "MODEL_PATH": self._models,
                "MODEL_WEIGHTS": self._run.files.model_weights,
                "SOURCE_FILE": self._document.path,
                "MEMORY_FILES": self._run.files.memory_files,
                "GLOSSARY_FILES": self._run.files.glossary_files,
                "SEED": settings.run.seed,
                **settings.search.model_dump(by_alias=True),
                **self._rule.model_dump(by_alias=True),
            },
            "timings": {
                "device": start_device(self._run.terminal),
                "total_seconds": seconds,
                "median_translate_seconds": statistics.median(
                    segment.translate_seconds for segment in segments
                ),
                "median_update_seconds": statistics.median(updates) if updates else None,
            },
            "files": self._files,
            "trace_format_version": TRACE_FORMAT,
        }

    def _print(
        self,
        title: str,
        comparison: Comparison,
        harm: Harm,
        effort: dict[str, dict[str, Any]],
        baseline: list[str],
        adapted: list[str],
    ) -> None:
        console = results_console(*self._files.values())
        console.print(f"\n{title}: {len(adapted)} lines, {self._rule.name}")
        console.print(comparison_table(comparison, "Before", "After"))
        console.print(harm_table(harm))
        console.print(figures_table(_EFFORT, effort["baseline"], effort["adapted"]))
        examples = dict.fromkeys(sorted(comparison.most_improved(_EXAMPLES)), "improved")
        if (worst := worst_line(self._document.references, baseline, adapted)) is not None:
            examples[worst] = "got worst"
        for line, change in examples.items():
            console.print(f"Line {line + 1} {change}", style="bold")
            for label, texts in (
                ("source", self._document.sources),
                ("before", baseline),
                ("after", adapted),
                ("reference", self._document.references),
            ):
                console.print(f"  {label:<11}{_printable(texts[line])}")
            console.print()
        for name, path in self._files.items():
            console.print(f"{name.replace('_', ' ').capitalize() + ':':<16}{path}")


def _trace(segments: Sequence["PostEditedLine"], comparison: Comparison) -> Iterator[str]:
    """No column holds users' text, so a spreadsheet finds no formula in it."""
    yield "line\toutcome\tactive\tloss\tstep_length\tter\tbaseline_ter\ttranslate_ms\tupdate_ms"
    ters = (side["ter"].sentence_scores() for side in (comparison.system, comparison.baseline))
    for line, (segment, ter, baseline_ter) in enumerate(zip(segments, *ters, strict=True), 1):
        loss = "" if segment.loss is None else f"{segment.loss:.6g}"
        yield (
            f"{line}\t{segment.outcome}\t{int(segment.outcome == 'updated')}\t{loss}\t"
            f"{segment.step_length:.6g}\t{ter:.2f}\t{baseline_ter:.2f}\t"
            f"{1000 * segment.translate_seconds:.1f}\t{1000 * segment.update_seconds:.1f}"
        )


def _printable(text: str) -> str:
    """Control characters in a document must not drive the terminal."""
    return "".join(" " if unicodedata.category(letter) == "Cc" else letter for letter in text)
