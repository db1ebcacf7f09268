"""What the stored runs of one task amount to."""

import functools
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from nmt_keras_ol.evaluation.report import Comparison, Evaluation
from nmt_keras_ol.experiments.cells import Result, Store
from nmt_keras_ol.experiments.experiment import Task
from nmt_keras_ol.experiments.grid import Search, Trial
from nmt_keras_ol.settings.run import Split
from nmt_keras_ol.text.corpora.counts import Counts

BASELINE = "Baseline"
PA_RULES = ("PAS", "PPAS", "PAR")
ADAPTIVE_RULES = ("Adagrad", "Adadelta", "Adam")
GRADIENT_RULES = ("SGD", "Momentum", *ADAPTIVE_RULES)


@dataclass(frozen=True)
class Conclusions:
    task: Task
    store: Store
    languages: tuple[str, str]
    counts: Mapping[Split, list[Counts]]
    is_synthetic: bool

    @property
    def name(self) -> str:
        return self.task.name

    @functools.cached_property
    def searches(self) -> dict[str, Search]:
        return {system.name: self.task.search(system, self.store) for system in self.task.systems}

    @functools.cached_property
    def chosen(self) -> dict[str, Trial]:
        return {name: search.chosen for name, search in self.searches.items()}

    @functools.cached_property
    def development_baseline(self) -> float:
        return self.evaluation(self.store[self.task.frozen_development_cell]).scores()["bleu"]

    @functools.cached_property
    def runs(self) -> dict[str, list[Result]]:
        """On test text, for each seed. A system that diverged all over its grid has none."""
        cells = {BASELINE: list(self.task.test_cells())}
        for name, chosen in self.chosen.items():
            cells[name] = list(self.task.test_cells(chosen.cell.rule)) if chosen.bleu else []
        return {name: [self.store[cell] for cell in each] for name, each in cells.items()}

    @functools.cached_property
    def evaluations(self) -> dict[str, Evaluation]:
        """Of the first seed, for the baseline and the systems that did not diverge."""
        sound = {name: runs[0] for name, runs in self.runs.items() if runs and not runs[0].diverged}
        return {name: self.evaluation(result) for name, result in sound.items()}

    @functools.cached_property
    def comparisons(self) -> dict[str, Comparison]:
        return {name: self.compare(BASELINE, name) for name in self.evaluations if name != BASELINE}

    def compare(self, before: str, after: str) -> Comparison:
        return Comparison.of(self.evaluations[before], self.evaluations[after], self.task.seed)

    def evaluation(self, result: Result) -> Evaluation:
        return result.evaluation(self.task.baselines[self.task.seed].scoring)

    def update_seconds(self, name: str) -> float | None:
        cell = self.task.timing_cell(self.chosen[name].cell)
        return self.store[cell].update_seconds if cell in self.store else None

    def best_of(self, names: Collection[str]) -> str | None:
        """By development BLEU, so that no comparison picks its winner on test text."""
        among = [name for name in self.comparisons if name in names]
        return max(among, key=lambda name: self.chosen[name].merit, default=None)
