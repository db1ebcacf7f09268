"""One task: the grid on development text, then each system's chosen setting on test text."""

import dataclasses
import functools
import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, get_args

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.experiments.cells import FROZEN, Baseline, Bitext, GridCell, Store
from nmt_keras_ol.experiments.grid import Keys, Search, combinations
from nmt_keras_ol.settings.experiment import Grid, Stage
from nmt_keras_ol.settings.loading import validate
from nmt_keras_ol.settings.model_defaults import ModelDefaults
from nmt_keras_ol.settings.online import OnlineSettings, Rule

_TIMED_LINES = 30
_RULES = {rule.lower(): rule for rule in get_args(Rule)}
_LEARNING_KEYS = [name.upper() for name in OnlineSettings.model_fields]


class System(NamedTuple):
    """A row of the tables: a rule, and the values among which its settings are chosen."""

    name: str
    stages: list[Stage]
    fixed: Keys
    defaults: ModelDefaults

    def rule(self, keys: Keys) -> OnlineSettings:
        rule = validate({**self.fixed, **keys}).online
        return rule.for_model(self.defaults).with_tuned_defaults()

    @property
    def start(self) -> Keys:
        """Until its stage comes, a key has its configured value, or else its default."""
        rule = self.rule(next(combinations(self.stages[0], {})))
        return {key: getattr(rule, key.lower()) for stage in self.stages for key in stage}


def systems_of(
    grid: Grid, parameters: Mapping[str, Any], defaults: ModelDefaults | None = None
) -> list[System]:
    """Checks every value. The config's own online keys hold wherever the grid sets none."""
    systems = []
    for name, stages in grid.items():
        fixed = {key: parameters[key] for key in _LEARNING_KEYS if key in parameters}
        fixed["ONLINE_OPTIMIZER"] = _RULES.get(name.lower())
        system = System(_RULES.get(name.lower(), name), stages, fixed, defaults or ModelDefaults())
        try:
            _check(system)
        except InputError as error:
            raise InputError(f"GRID, {name}: {error}") from None
        systems.append(system)
    return systems


def _check(system: System) -> None:
    for stage in system.stages:
        for keys in combinations(stage, {}):
            system.rule(keys)
        if foreign := [key for key in stage if key not in _LEARNING_KEYS]:
            raise InputError(f"{foreign[0]} is not a key of online learning")
    if not (
        system.fixed["ONLINE_OPTIMIZER"] or {"ONLINE_OPTIMIZER", "MEMORY"} & {*system.stages[0]}
    ):
        raise InputError(
            f"name one of {', '.join(_RULES.values())}, or give this entry an ONLINE_OPTIMIZER"
        )


@dataclass(frozen=True)
class Task:
    """One corpus of the experiment, with its trained models and the systems to compare."""

    name: str
    baselines: dict[int, Baseline]  # By seed. The first one's is tuned on, and fills the tables.
    development: Bitext
    test: Bitext
    original_field: Bitext
    systems: list[System]
    widenings: int = 0

    @property
    def seed(self) -> int:
        return next(iter(self.baselines))

    @property
    def frozen_development_cell(self) -> GridCell:
        return GridCell(self.baselines[self.seed], self.development)

    def search(self, system: System, store: Store) -> Search:
        cell_for = functools.partial(self._tuning_cell, system)
        return Search.so_far(system.stages, system.start, cell_for, store, self.widenings)

    def test_cells(self, rule: OnlineSettings = FROZEN) -> Iterator[GridCell]:
        """One for each seed. All but the first begin the text at a line that the seed picks."""
        for seed, baseline in self.baselines.items():
            line = 0 if seed == self.seed else random.Random(seed).randrange(len(self.test))
            label = f"{self.name}, test, seed {seed}: {rule.describe()}"
            text = self.test.starting_at(line)
            yield GridCell(baseline, text, rule, "report", seed, self.original_field, label)

    def timing_cell(self, best: GridCell) -> GridCell:
        label = f"{self.name}, timing: {best.rule.describe()}"
        text = self.development.first(_TIMED_LINES)
        return dataclasses.replace(best, text=text, purpose="time", label=label)

    def plan(self, store: Store) -> tuple[list[GridCell], list[GridCell]]:
        """The cells that can run now, and those foreseen after them."""
        ready, foreseen = list(self.test_cells()), []
        for system in self.systems:
            search = self.search(system, store)
            ready += search.ready
            foreseen += search.foreseen
            chosen = search.chosen
            if search.ready or chosen.bleu:
                (foreseen if search.ready else ready).extend(self.test_cells(chosen.cell.rule))
                foreseen.append(self.timing_cell(chosen.cell))
        return ready, foreseen

    def _tuning_cell(self, system: System, keys: Keys) -> GridCell:
        rule = system.rule(keys)
        label = f"{self.name}, development: {rule.describe()}"
        return GridCell(
            self.baselines[self.seed], self.development, rule, seed=self.seed, label=label
        )
