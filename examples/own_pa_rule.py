"""A new passive-aggressive rule and a new loss, on the model of the main job.

python main.py -c examples/own_pa_rule.py
"""

from collections.abc import Sequence
from typing import Any

from keras import ops

from nmt_keras_ol.optimizers import PassiveAggressive, norm


class PA1(PassiveAggressive):
    """PA-I (Crammer et al. 2006): θ ← θ − min(C, (ℓ + m) / ‖∇ℓ‖²) · ∇ℓ."""

    def next_drift(
        self, drift: Sequence[Any], gradients: Sequence[Any], rate: Any, loss: Any
    ) -> list[Any]:
        step = ops.minimum(self.c, ops.divide_no_nan(loss + self.margin, norm(gradients) ** 2))
        return [d - step * g for d, g in zip(drift, gradients, strict=True)]


def half_the_hypothesis(post_edit: Any, hypothesis: Any) -> Any:
    return 0.5 * hypothesis.log_probability - post_edit.log_probability


def load_parameters() -> dict[str, object]:
    return dict(MODE="online", ONLINE_OPTIMIZER=PA1, C=0.01, ONLINE_LOSS=half_the_hypothesis)
