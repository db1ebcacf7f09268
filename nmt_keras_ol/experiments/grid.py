"""Searching one system's settings on development text."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from nmt_keras_ol.evaluation.metrics import Measurement
from nmt_keras_ol.evaluation.report import standard_error
from nmt_keras_ol.experiments.cells import GridCell, Store
from nmt_keras_ol.settings.experiment import Stage
from nmt_keras_ol.settings.online import OnlineSettings

Keys = Mapping[str, Any]


class Trial(NamedTuple):
    """One setting of the grid, and its development BLEU."""

    keys: Keys  # A value for each key that the grid names.
    cell: GridCell
    bleu: Measurement | None  # None if it diverged, or has not run.

    @property
    def merit(self) -> float:
        return self.bleu.score if self.bleu else -1.0


@dataclass(frozen=True)
class Search:
    """The trials of one system so far, and those still to run.

    A stage tries every combination of its values. Other keys have their chosen values so far.
    """

    trials: list[Trial]
    ready: list[GridCell]  # What can run now.
    foreseen: list[GridCell]  # What follows, if the chosen values stay as they are.
    stages: list[Stage]  # With the values that widening added

    @classmethod
    def so_far(
        cls,
        stages: Sequence[Stage],
        start: Keys,
        cell_for: Callable[[Keys], GridCell],
        store: Store,
        widenings: int = 0,
    ) -> "Search":
        search, chosen = cls([], [], [], []), start
        for stage in stages:
            waiting = search.foreseen if search.ready else search.ready
            for left in reversed(range(1 + widenings)):
                for keys in combinations(stage, chosen):
                    search._take_in(keys, cell_for(keys), store, waiting)
                if search.ready or not left or not (wider := search._widened(stage, chosen)):
                    break
                stage = wider
            search.stages.append(stage)
            chosen = search.chosen.keys
        return search

    @property
    def best(self) -> Trial:
        """Of equals, the one tried first."""
        return max(self.trials, key=lambda trial: trial.merit)

    @property
    def chosen(self) -> Trial:
        """The smallest step within one standard error of the best; of equal steps, the best.

        The best of many noisy scores tends to be too large a step, whose harm adds up on a longer
        text. The error is that of the difference between the two scores.
        """
        best = self.best
        rule = best.cell.rule.online_optimizer
        rivals = [trial for trial in self.trials if trial.cell.rule.online_optimizer == rule]
        rivals.sort(key=lambda trial: (_step_size(trial.cell.rule), -trial.merit))
        return next((trial for trial in rivals if _is_as_good(trial, best)), best)

    def along(self, key: str) -> list[Trial]:
        """Trials that differ only in `key`, by its value: the best such line that the grid has."""
        lines: dict[str, list[Trial]] = {}
        for trial in self.trials:
            if key in trial.keys:
                lines.setdefault(repr({**trial.keys, key: None}), []).append(trial)
        # A line of cells that the equations make equal says nothing about the key.
        telling = [line for line in lines.values() if len({t.cell.key for t in line}) > 1]
        line = max(telling, key=lambda line: max(trial.merit for trial in line), default=[])
        is_numeric = all(type(trial.keys[key]) in (int, float) for trial in line)
        return sorted(line, key=lambda trial: trial.keys[key]) if is_numeric else line

    def edges(self) -> Iterator[str]:
        """The keys whose best value might lie beyond those that were tried."""
        best = self.best
        for key, value in best.keys.items():
            line = self.along(key)
            is_number = type(value) in (int, float)
            if not (is_number and line and best.bleu) or (key, value) in _NATURAL_ENDS:
                continue
            # A cell of equal score may stand for the best one, further inside.
            peak = max(trial.merit for trial in line)
            if value in (line[0].keys[key], line[-1].keys[key]) and not any(
                trial.merit == peak for trial in line[1:-1]
            ):
                yield key

    def _take_in(self, keys: Keys, cell: GridCell, store: Store, waiting: list[GridCell]) -> None:
        if any(trial.keys == keys for trial in self.trials):
            return
        bleu = None
        if cell not in store:
            waiting.append(cell)
        elif not store[cell].diverged:
            bleu = store[cell].evaluation(cell.baseline.scoring)["bleu"]
        self.trials.append(Trial(keys, cell, bleu))

    def _widened(self, stage: Stage, others: Keys) -> Stage | None:
        """With one more half-decade wherever the stage's best step lies on its edge."""
        own = list(combinations(stage, others))
        trials = [trial for trial in self.trials if trial.keys in own]
        peak = max(trial.merit for trial in trials)
        wider = dict(stage)
        for key in (key for key in _STEP_KEYS if key in stage and None not in stage[key]):
            values = sorted(set(stage[key]))
            winners = {trial.keys[key] for trial in trials if trial.merit == peak}
            if len(values) > 1 and (winners == {values[0]} or peak < 0):
                wider[key] = [half_decade(values[0], -1), *values]
            elif len(values) > 1 and winners == {values[-1]}:
                wider[key] = [*values, half_decade(values[-1], 1)]
        return None if wider == stage else wider


def half_decade(value: float, direction: int) -> float:
    """The next of …, 0.1, 0.3, 1, 3, 10, …, upward or downward."""
    decade, is_between = divmod(round(2 * math.log10(value)) + direction, 2)
    return float(f"{3 if is_between else 1}e{decade}")


def _step_size(rule: OnlineSettings) -> tuple[float, int]:
    """It orders the settings of one rule by how far they move the weights."""
    rate, c, name = rule.online_lr or 0.0, rule.c or 0.0, rule.online_optimizer
    if rule.own_optimizer:
        return (rate or 1.0) * (c or 1.0), rule.k
    if name in ("PPAS", "SoftPPAS"):
        return c, rule.k
    return float(f"{rate * (c if name == 'PAS' else 1) * rule.k:.12g}"), rule.k


def _is_as_good(trial: Trial, best: Trial) -> bool:
    if not (trial.bleu and best.bleu):
        return False
    gap = best.merit - trial.merit
    return not gap or gap <= standard_error(best.bleu, trial.bleu, best.cell.seed)


_STEP_KEYS = "ONLINE_LR", "C"
_NATURAL_ENDS = {("K", 1), ("HYPOTHESIS_WEIGHT", 0), ("HYPOTHESIS_WEIGHT", 1)}


def combinations(stage: Stage, others: Keys) -> Iterator[Keys]:
    for values in itertools.product(*stage.values()):
        yield {**others, **dict(zip(stage, values, strict=True))}
