"""All metrics of one system, or of a system beside its baseline, and whether the two differ."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from nmt_keras_ol.evaluation.meteor import Meteor
from nmt_keras_ol.evaluation.metrics import Bleu, Measurement, Metric, Scoring, Ter, measure

RESAMPLES = 1000
SIGNIFICANT = 0.05


@dataclass(frozen=True)
class Difference:
    """A system's score minus the baseline's."""

    change: float
    interval: tuple[float, float]  # 95%, by paired bootstrap
    p_value: float  # Two-sided, by paired approximate randomisation


def compare(baseline: Measurement, system: Measurement, seed: int) -> Difference:
    """Both methods treat sentences as independent. Identical systems get p = 1."""
    score, random = baseline.metric.score, np.random.default_rng(seed)
    before, after = baseline.statistics, system.statistics
    before_total, after_total, gaps = before.sum(axis=0), after.sum(axis=0), after - before
    change, count = system.score - baseline.score, len(before)

    resampled, as_extreme = [], 0
    for _ in range(RESAMPLES):
        times_drawn = np.bincount(random.integers(count, size=count), minlength=count)
        resampled.append(score(times_drawn @ after) - score(times_drawn @ before))
        swapped = random.integers(2, size=count) @ gaps
        by_chance = score(after_total - swapped) - score(before_total + swapped)
        as_extreme += abs(by_chance) >= abs(change) - 1e-9
    low, high = np.percentile(resampled, [2.5, 97.5])
    return Difference(change, (float(low), float(high)), (as_extreme + 1) / (RESAMPLES + 1))


def score_interval(measurement: Measurement, seed: int) -> tuple[float, float]:
    """The 95% bootstrap interval of one system's score."""
    low, high = np.percentile(_resampled_scores(measurement, seed), [2.5, 97.5])
    return float(low), float(high)


def standard_error(one: Measurement, other: Measurement, seed: int) -> float:
    """Of the difference between two systems' scores, by paired bootstrap."""
    return float(np.std(np.subtract(_resampled_scores(one, seed), _resampled_scores(other, seed))))


def _resampled_scores(measurement: Measurement, seed: int) -> list[float]:
    """One seed draws the same sentences for every system."""
    count = len(measurement.statistics)
    times_drawn = np.random.default_rng(seed).multinomial(count, [1 / count] * count, RESAMPLES)
    return [measurement.metric.score(totals) for totals in times_drawn @ measurement.statistics]


@dataclass(frozen=True)
class Evaluation:
    measurements: dict[str, Measurement]

    def __getitem__(self, metric: str) -> Measurement:
        return self.measurements[metric]

    def scores(self) -> dict[str, float]:
        return {name: measurement.score for name, measurement in self.measurements.items()}

    def signatures(self) -> dict[str, str]:
        return {name: each.metric.signature() for name, each in self.measurements.items()}


def all_metrics(scoring: Scoring) -> list[Metric]:
    return [Bleu(scoring), Ter(scoring), Meteor(scoring)]


def evaluate(hypotheses: Sequence[str], references: Sequence[str], scoring: Scoring) -> Evaluation:
    return Evaluation({m.name: measure(m, hypotheses, references) for m in all_metrics(scoring)})


@dataclass(frozen=True)
class Comparison:
    baseline: Evaluation
    system: Evaluation
    differences: dict[str, Difference]

    @classmethod
    def of(cls, baseline: Evaluation, system: Evaluation, seed: int) -> "Comparison":
        names = baseline.measurements
        return cls(baseline, system, {n: compare(baseline[n], system[n], seed) for n in names})

    def significance(self) -> dict[str, Any]:
        method = f"p: paired randomisation; interval: 95% paired bootstrap; {RESAMPLES} resamples"
        return {"method": method} | {name: asdict(d) for name, d in self.differences.items()}

    def most_improved(self, count: int) -> list[int]:
        """The lines where the system saves the largest share of edits, and then the most."""
        before, after = (side["ter"].statistics[:, 0] for side in (self.baseline, self.system))
        improved = [line for line in range(len(before)) if after[line] < before[line]]
        improved.sort(key=lambda line: (after[line] / before[line], after[line] - before[line]))
        return improved[:count]
