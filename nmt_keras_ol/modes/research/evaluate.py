"""MODE=evaluate."""

from typing import Any

from nmt_keras_ol.command.results import comparison_table, scores_table, write_results
from nmt_keras_ol.command.run import TRANSLATIONS, Run
from nmt_keras_ol.command.terminal import results_console
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.evaluation.report import Comparison, evaluate
from nmt_keras_ol.text.corpus import STANDARD_STREAM


class Evaluate:
    """The mode: it scores a file of translations, and compares it with a baseline's."""

    def __init__(self, run: Run) -> None:
        self._run = run
        files = run.files
        ours = run.translations or files.output_file or files.store_path / TRANSLATIONS
        self._hypothesis = files.hypothesis_file or ours
        self._scoring = run.scoring
        self._paths = [self._hypothesis, run.reference_file()]
        if files.baseline_file:
            self._paths.append(files.baseline_file)
        if not files.hypothesis_file and ours == STANDARD_STREAM:
            raise InputError("evaluate cannot read what goes to standard output: set OUTPUT_FILE")
        # What an earlier mode has yet to write will have as many lines as its source.
        at_hand = [run.source_file() if run.is_planned(path) else path for path in self._paths]
        self._texts = run.read(*at_hand, first_is_source=False) if at_hand == self._paths else None
        if self._texts is None:
            run.read(*(path for path in at_hand if path != STANDARD_STREAM), first_is_source=False)
        self._results = run.results_file("evaluate", "evaluation.json")

    def __call__(self) -> None:
        texts = self._texts or self._run.read(*self._paths, first_is_source=False)
        hypotheses, references, *others = texts
        hypotheses, *others = (
            [*map(self._run.from_output, side)] for side in (hypotheses, *others)
        )
        self._run.terminal.log(f"Scoring {self._paths[0]} against {self._paths[1]}")
        system = evaluate(hypotheses, references, self._scoring)
        results: dict[str, Any] = {"mode": "evaluate", **system.scores()}
        table = scores_table(system)
        if others:
            baseline = evaluate(others[0], references, self._scoring)
            comparison = Comparison.of(baseline, system, self._run.settings.run.seed)
            results |= {"baseline": baseline.scores(), "significance": comparison.significance()}
            table = comparison_table(comparison, "Baseline", "Hypothesis")
        results |= {
            "sentences": len(references),
            "signatures": system.signatures(),
            "files": dict(zip(("hypothesis", "reference", "baseline"), self._paths, strict=False)),
        }
        write_results(self._results, results)
        results_console(self._results).print(table)
        self._run.terminal.log(f"Results: {self._results}")
