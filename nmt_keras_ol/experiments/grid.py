"""Searching one system's settings on development text."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from nmt_keras_ol.evaluation.metrics import Measurement
from nmt_keras_ol.experiments.cells import GridCell, Store
from nmt_keras_ol.settings.experiment import Stage

Keys = Mapping[str, Any]


class Trial(NamedTuple):
    keys: Keys  # A value for each key that the grid names.
    cell: GridCell
    bleu: Measurement | None  # None if it diverged, or has not run.

    @property
    def merit(self) -> float:
        return self.bleu.score if self.bleu else -1.0


@dataclass(frozen=True)
class Search:
    """A stage tries every combination of its values. Other keys have their best values so far."""

    trials: list[Trial]
    ready: list[GridCell]  # What can run now.
    foreseen: list[GridCell]  # What follows, if the best values stay as they are.

    @classmethod
    def so_far(
        cls,
        stages: Sequence[Stage],
        start: Keys,
        cell_for: Callable[[Keys], GridCell],
        store: Store,
    ) -> "Search":
        search, best = cls([], [], []), start
        for stage in stages:
            waiting = search.foreseen if search.ready else search.ready
            for keys in combinations(stage, best):
                if any(trial.keys == keys for trial in search.trials):
                    continue
                cell, bleu = cell_for(keys), None
                if cell not in store:
                    waiting.append(cell)
                elif not store[cell].diverged:
                    bleu = store[cell].evaluation(cell.baseline.scoring)["bleu"]
                search.trials.append(Trial(keys, cell, bleu))
            best = search.best.keys
        return search

    @property
    def best(self) -> Trial:
        """Of equals, the one tried first."""
        return max(self.trials, key=lambda trial: trial.merit)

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


_NATURAL_ENDS = {("K", 1), ("HYPOTHESIS_WEIGHT", 0), ("HYPOTHESIS_WEIGHT", 1)}


def combinations(stage: Stage, others: Keys) -> Iterator[Keys]:
    for values in itertools.product(*stage.values()):
        yield {**others, **dict(zip(stage, values, strict=True))}
