"""Whether two systems' scores on the same sentences really differ."""

from dataclasses import dataclass

import numpy as np

from nmt_keras_ol.evaluation.metrics import Measurement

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
