"""One run of the experiment, what comes of it, and where that is kept."""

import functools
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.evaluation.metrics import Measurement, Scoring
from nmt_keras_ol.evaluation.report import Evaluation, all_metrics
from nmt_keras_ol.settings.online import OnlineSettings
from nmt_keras_ol.settings.search import SearchSettings
from nmt_keras_ol.storage.fingerprint import fingerprint
from nmt_keras_ol.text.corpus import write_lines

# What a run executes, in the package. A frozen model runs only the first part.
_SEARCH_CODE = ["translator.py", "adaptation", "markup", "decoding", "backends", "model", "text"]
_SEARCH_CODE += ["evaluation/metrics.py", "evaluation/meteor.py", "experiments/worker.py"]
_LEARNING_CODE = ["online", "optimizers"]
_KEY_VERSION = "0.2.0"  # The release that first named cells so. Later ones must find them.
CELL_FORMAT = 2  # The first had no `active_share`.
FROZEN = OnlineSettings(online_optimizer="none")


@functools.cache
def code_digest(learns: bool) -> str:
    """A name for this package's code, as far as a run depends on it."""
    parts = [Path(__file__).parents[1] / name for name in _SEARCH_CODE + learns * _LEARNING_CODE]
    return fingerprint(file for part in parts for file in sorted(part.rglob("*.py")) or [part])


@dataclass(frozen=True, eq=False)
class Bitext:
    """Sources and their references, in reading order."""

    sources: list[str]
    references: list[str]

    def __len__(self) -> int:
        return len(self.sources)

    def first(self, lines: int | None) -> "Bitext":
        return Bitext(self.sources[:lines], self.references[:lines])

    def starting_at(self, line: int) -> "Bitext":
        """The same lines in the same order, going round from the end to the start."""
        return Bitext(*(side[line:] + side[:line] for side in (self.sources, self.references)))

    @functools.cached_property
    def key(self) -> str:
        return fingerprint([self.sources, self.references])


class Baseline(NamedTuple):
    """A trained model, and how it searches and is scored."""

    path: Path
    key: str
    search: SearchSettings
    scoring: Scoring

    @classmethod
    def at(cls, path: Path, search: SearchSettings, scoring: Scoring) -> "Baseline":
        keys = search.model_dump(mode="json", exclude_defaults=True)
        return cls(path, fingerprint([path, search.dictionary, keys]), search, scoring)


@dataclass(frozen=True, eq=False)
class GridCell:
    """Simulated post-editing of one text, from the baseline, with a fresh optimizer.

    The purpose `tune` scores BLEU alone, `report` every metric, and `time` only the updates.
    """

    baseline: Baseline
    text: Bitext
    rule: OnlineSettings = FROZEN
    purpose: Literal["tune", "report", "time"] = "tune"
    seed: int = 1
    original_field: Bitext | None = None  # Translated at the end, to show what was forgotten.
    label: str = ""

    @functools.cached_property
    def key(self) -> str:
        """A name for what it computes. Cells that are equal by the equations share it."""
        rule = self.rule.simplest_equivalent()
        texts = [self.text.key, self.original_field and self.original_field.key]
        seed = self.seed if rule.is_random else None
        parts = [_KEY_VERSION, self.baseline.key, texts, rule.describe(), self.purpose, seed]
        return fingerprint(parts)

    @property
    def name(self) -> str:
        """Its file's name, which changes with this package's code too."""
        return f"{self.key}-{code_digest(learns=not self.is_frozen)}"

    @property
    def is_frozen(self) -> bool:
        """Whether nothing learns, whatever keys of other rules the config sets."""
        return self.rule.describe() == FROZEN.describe()

    @property
    def work(self) -> int:
        """Roughly proportional to its time."""
        steps = 0 if self.rule.online_optimizer == "none" else 1 + self.rule.k
        return sum(map(len, self.text.references)) * (1 + steps + bool(self.rule.memory))


@dataclass(frozen=True)
class Result:
    """What a run stores. `statistics` has each metric's counts for each line."""

    hypotheses: list[str]
    statistics: dict[str, list[list[float]]] = field(default_factory=dict)
    diverged: bool = False  # Then the run was stopped, and has no score.
    original_bleu: float | None = None
    update_seconds: float | None = None
    active_share: float | None = None  # Of the lines: those after which the weights changed

    def evaluation(self, scoring: Scoring) -> Evaluation:
        metrics = [metric for metric in all_metrics(scoring) if metric.name in self.statistics]
        rows = self.statistics
        return Evaluation({m.name: Measurement(m, np.array(rows[m.name])) for m in metrics})


class Store:
    """A folder with one JSON file for each finished run.

    With `reuse_old_runs`, a run that other code made stands in for one that is missing.
    """

    def __init__(self, folder: Path, reuse_old_runs: bool = False) -> None:
        self._folder = folder
        self._reuse_old_runs = reuse_old_runs
        self._records: dict[str, dict[str, Any]] = {}

    def __contains__(self, cell: GridCell) -> bool:
        return self._record_of(cell) is not None

    def __getitem__(self, cell: GridCell) -> Result:
        return Result(**(self._record_of(cell) or {})["result"])

    def __setitem__(self, cell: GridCell, result: Result) -> None:
        self.write(cell.name, {"label": cell.label, "result": asdict(result)})

    def made_by_other_code(self, cell: GridCell) -> str | None:
        """The name of the newest such run of this cell."""
        paths = self._folder.glob(f"{cell.key}*.json")
        newest = max(paths, key=lambda path: path.stat().st_mtime, default=None)
        return newest.stem if newest else None

    def _record_of(self, cell: GridCell) -> dict[str, Any] | None:
        record = self.read(cell.name)
        old = record is None and self._reuse_old_runs and self.made_by_other_code(cell)
        return self.read(old) if old else record

    def read(self, key: str) -> dict[str, Any] | None:
        path = self._folder / f"{key}.json"
        if key not in self._records and path.exists():
            try:
                record = json.loads(path.read_bytes())
            except ValueError:
                raise InputError(f"{path} is damaged: delete it, and it is made anew") from None
            if record["format_version"] > CELL_FORMAT:
                raise InputError(f"{path} was written by a newer version of nmt-keras-ol")
            self._records[key] = record
        return self._records.get(key)

    def write(self, key: str, content: dict[str, Any]) -> None:
        self._records[key] = record = {"format_version": CELL_FORMAT, **content}
        write_lines(self._folder / f"{key}.json", [json.dumps(record, ensure_ascii=False)])
