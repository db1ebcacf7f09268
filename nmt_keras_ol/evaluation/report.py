"""All metrics of one system, or of a system beside its baseline."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from nmt_keras_ol.evaluation.meteor import Meteor
from nmt_keras_ol.evaluation.metrics import Bleu, Measurement, Metric, Scoring, Ter, measure
from nmt_keras_ol.evaluation.significance import RESAMPLES, Difference, compare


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
