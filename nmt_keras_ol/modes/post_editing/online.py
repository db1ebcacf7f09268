"""MODE=online: simulated post-editing of a document, against the frozen model."""

import statistics
import time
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
    learning_settings,
    write_results,
)
from nmt_keras_ol.command.run import ADAPTED_TEXT, BASELINE_TEXT, Run
from nmt_keras_ol.command.terminal import results_console
from nmt_keras_ol.evaluation.effort import measure_effort
from nmt_keras_ol.evaluation.harm import Harm, measure_harm, worst_line
from nmt_keras_ol.evaluation.metrics import Bleu, measure
from nmt_keras_ol.evaluation.pictures import draw_learning_curve
from nmt_keras_ol.evaluation.report import Comparison, evaluate
from nmt_keras_ol.modes.translation.translate import search_in_chunks
from nmt_keras_ol.storage.fingerprint import fingerprint
from nmt_keras_ol.storage.migrations import as_in_snapshot_names
from nmt_keras_ol.storage.replacing import write_each
from nmt_keras_ol.text.corpus import write_lines

if TYPE_CHECKING:
    from nmt_keras_ol.online.simulation import PostEditedLine
    from nmt_keras_ol.translator import Translator

_NOT_LEARNED = {
    "too_long": "longer than the model's limits",
    "not_finite": "the gradient was not finite",
}
TRACE_FORMAT = 1
_EXAMPLES = 3
_EFFORT = {
    "r0": "New words right, % (R0) ↑",
    "r1": "Right the second time, % (R1) ↑",
    "repeated_share": "Corrections made again, % ↓",
    "original_field_bleu": "BLEU on the original field ↑",
}


class Online:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._models = run.needed_models()
        reference = run.reference_file()
        paths = run.source_file(), run.files.post_edit_file or reference, reference
        self._document = SimulatedDocument(paths[0], *run.read(*paths))
        run.translators.memory_files.warn_if_they_hold(
            self._document.sources, self._document.references
        )
        self._own_field = self._find_own_field()
        self._rule = run.online_rule()
        self._output = run.translations = run.output_file("online", ADAPTED_TEXT)
        self._baseline = run.output(None, BASELINE_TEXT)
        self._adapted = run.output(None, "adapted.keras")
        run.models = (self._adapted,)
        self._report = OnlineReport(run, self._document, self._models, self._output, self._adapted)

    def __call__(self) -> None:
        run, document, started = self._run, self._document, time.monotonic()
        if self._adapted.exists():
            run.terminal.warn(
                f"this run will replace {self._adapted} and the results beside it. "
                "To keep them, stop it and set another STORE_PATH"
            )
        translator = run.translators.as_saved(self._models)
        baseline = self._translate(translator, "Baseline", document.sources)
        field_before = self._own_field_bleu(translator)
        run.translators.put_files_into(translator)
        snapshot = run.files.store_path / "resume" / f"online-{self._key()}.zip"
        segments = self._simulate(translator, snapshot)
        own_field = {"baseline": field_before, "adapted": self._own_field_bleu(translator)}

        write_each(
            lambda: write_lines(self._output, (run.as_output(s.hypothesis) for s in segments)),
            lambda: write_lines(self._baseline, map(run.as_output, baseline)),
            lambda: translator.save(self._adapted),
        )
        outcomes = Counter(segment.outcome for segment in segments)
        exception = ", except by the memory" if self._rule.memory else ""
        for outcome, reason in _NOT_LEARNED.items():
            if outcomes[outcome]:
                run.terminal.warn(
                    f"{outcomes[outcome]} of {len(segments)} pairs were translated but not "
                    f"learned from{exception}: {reason}"
                )
        self._report.publish(baseline, segments, own_field, time.monotonic() - started)
        snapshot.unlink(missing_ok=True)

    def _translate(self, translator: "Translator", label: str, sources: list[str]) -> list[str]:
        with self._run.terminal.progress(label, len(sources)) as advance:
            return [found[0].text for found in search_in_chunks(translator, sources, advance)]

    def _find_own_field(self) -> list[list[str]] | None:
        """ORIGINAL_FILES, or else the corpus's development text, unless that is what is taught."""
        run = self._run
        if given := run.original_field():
            return given
        if not (run.files.data_root_path or run.corpus.is_synthetic):
            return None
        paths = run.corpus.split("val")
        text = run.read(*paths) if all(map(Path.is_file, paths)) else None
        return text if text and text[0] != self._document.sources else None

    def _own_field_bleu(self, translator: "Translator") -> float | None:
        if not self._own_field:
            return None
        sources, references = self._own_field
        found = self._translate(translator, "Own field", sources)
        return measure(Bleu(self._run.scoring), found, references).score

    def _key(self) -> str:
        run = self._run
        settings = [as_in_snapshot_names(group) for group in (self._rule, run.settings.search)]
        text = [self._document.sources, self._document.post_edits]
        parts = [*self._models, run.files.model_weights, text, settings, run.settings.run.seed]
        files = [*(run.files.memory_files or []), *(run.files.glossary_files or [])]
        return fingerprint([*parts, *files])

    def _simulate(self, translator: "Translator", snapshot: Path) -> list["PostEditedLine"]:
        from nmt_keras_ol.online.from_settings import make_learner
        from nmt_keras_ol.online.simulation import Simulation

        run, document = self._run, self._document
        learner = make_learner(translator, self._rule, run.settings.run.seed)
        simulation = Simulation(translator, learner, snapshot)
        if run.settings.run.resume:
            simulation.resume(document.sources, document.post_edits)
        run.terminal.log(f"Online rule: {self._rule.describe()}")
        if done := len(simulation.segments):
            run.terminal.log(f"Resuming after line {done}")
        with run.terminal.progress("Post-editing", len(document.sources), done) as advance:
            for _ in simulation.run(document.sources, document.post_edits):
                advance(1)
        return simulation.segments


class SimulatedDocument(NamedTuple):
    path: Path
    sources: list[str]
    post_edits: list[str]
    references: list[str]


class OnlineReport:
    """What the mode leaves for people to read: results, trace, picture and summary."""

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
        self._rule = run.online_rule()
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
            "settings": learning_settings(self._run, self._models, self._document.path),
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
    """The trace's rows. No column holds users' text, so a spreadsheet finds no formula in it."""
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
    """The text without control characters, which would drive the terminal."""
    return "".join(" " if unicodedata.category(letter) == "Cc" else letter for letter in text)
