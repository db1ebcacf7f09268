"""The passive-aggressive rules. θt is the weights before the sample, and the drift is θ − θt."""

from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from nmt_keras_ol.optimizers.base import PassiveAggressive, Tensor, norm, normal_like

register = keras.saving.register_keras_serializable(package="nmt_keras_ol")


@register
class PAS(PassiveAggressive):
    """The subgradient rule (Eq. 5.9–5.12): θ ← θ − ρ · ((θ − θt) + C · ∇ℓ · active)."""

    def next_drift(
        self, drift: Sequence[Tensor], gradients: Sequence[Tensor], rate: Tensor, loss: Tensor
    ) -> list[Tensor]:
        return [d - rate * (d + self.c * g) for d, g in zip(drift, gradients, strict=True)]


@register
class PPAS(PassiveAggressive):
    """The projected rule (Eq. 5.13–5.16): Δ = θ − ρ · ∇ℓ · active − θt; θ ← θt + C · Δ / ‖Δ‖.

    Args:
        projection: "sphere" gives Δ the length C, as printed; "ball" only shortens a longer Δ;
            "per_tensor" gives each variable's share of Δ the length C, as NMT-Keras does.
    """

    def __init__(self, *args: Any, projection: str = "sphere", **kwargs: Any) -> None:
        if projection not in ("sphere", "ball", "per_tensor"):
            raise ValueError(f"projection must be sphere, ball or per_tensor, not {projection!r}")
        super().__init__(*args, **kwargs)
        self.projection = projection

    def next_drift(
        self, drift: Sequence[Tensor], gradients: Sequence[Tensor], rate: Tensor, loss: Tensor
    ) -> list[Tensor]:
        delta = [d - rate * g for d, g in zip(drift, gradients, strict=True)]
        if self.projection == "per_tensor":
            return [part * self._stretch(norm([part])) for part in delta]
        stretch = self._stretch(norm(delta))
        return [part * stretch for part in delta]

    def _stretch(self, length: Tensor) -> Tensor:
        """The factor that projects a Δ of this length. Δ = 0 leaves θt."""
        to_sphere = ops.divide_no_nan(self.c, length)
        return ops.minimum(to_sphere, 1.0) if self.projection == "ball" else to_sphere

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "projection": self.projection}


@register
class PAR(PassiveAggressive):
    """Regularised SGD (Eq. 5.17–5.20): θ ← θ − ρ · (∇ℓ + C · (θ − θt)), with no gate.

    When k = 1, θ − θt is always zero, and Gaussian noise ν takes its place.

    Args:
        noise: The standard deviation of ν.
        seed: Fixes ν.
    """

    def __init__(
        self,
        learning_rate: Any = 3e-6,
        c: float = 0.01,
        *args: Any,
        noise: float = 0.01,
        seed: int = 1,
        **kwargs: Any,
    ) -> None:
        if not noise >= 0:
            raise ValueError(f"noise must not be negative, but is {noise}")
        super().__init__(learning_rate, c, *args, **kwargs)
        self.noise = float(noise)
        self.seed = seed
        self._generator = keras.random.SeedGenerator(seed)
        # As an attribute it is among `variables`, so that a restored run goes on exactly.
        self.noise_state = self._generator.state

    def next_drift(
        self, drift: Sequence[Tensor], gradients: Sequence[Tensor], rate: Tensor, loss: Tensor
    ) -> list[Tensor]:
        pull = drift
        if self.k == 1 and self.noise:
            # The drift is zero. Added to it, ν is scaled with the step and not apart.
            pull = [
                self.noise * (d + normal_like(g, self._generator))
                for d, g in zip(drift, gradients, strict=True)
            ]
        return [d - rate * (g + self.c * p) for d, g, p in zip(drift, gradients, pull, strict=True)]

    def is_active(self, loss: Tensor) -> Tensor:
        return ops.ones_like(loss, dtype="bool")

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "noise": self.noise, "seed": self.seed}


@register
class SoftPPAS(PPAS):
    """Ours, not the thesis's: PPAS on ℓ = w · log p(h) − log p(y).

    The step is PPAS's own. `OnlineLearner` reads w from here when it is given no loss.

    Args:
        hypothesis_weight: w, from 0 (learn only the post-edit) to 1 (PPAS).
    """

    def __init__(
        self,
        learning_rate: Any = 0.01,
        c: float = 0.2,
        *args: Any,
        hypothesis_weight: float = 0.0,
        **kwargs: Any,
    ) -> None:
        if not 0 <= hypothesis_weight <= 1:
            raise ValueError(f"hypothesis_weight must be from 0 to 1, but is {hypothesis_weight}")
        super().__init__(learning_rate, c, *args, **kwargs)
        self.hypothesis_weight = float(hypothesis_weight)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "hypothesis_weight": self.hypothesis_weight}
