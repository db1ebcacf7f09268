"""What the passive-aggressive rules share: θt, the gate, and the k steps."""

import functools
import math
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import keras
from keras import ops

Tensor: TypeAlias = Any  # Its class depends on Keras's backend.
_OPTIONS_ON_GRADIENTS = ("clipnorm", "global_clipnorm", "clipvalue", "loss_scale_factor")


class SampleOutcome(NamedTuple):
    """What `learn` did with one sample. Each field is a scalar tensor."""

    loss: Tensor  # ℓ(θt)
    active: Tensor  # Whether the first step was active. If not, nothing changed.
    finite: Tensor  # False if a loss or a gradient was not finite. Then nothing changed.


class PassiveAggressive(keras.optimizers.Optimizer):
    """The base of the passive-aggressive rules. A new rule overrides only `next_drift`.

    Args:
        learning_rate: ρ.
        c: The aggressiveness, C.
        k: Steps on each sample.
        margin: A step is active while ℓ + margin > 0.
    """

    def __init__(
        self,
        learning_rate: Any = 0.01,
        c: float = 0.0003,
        k: int = 1,
        margin: float = 0.0,
        **kwargs: Any,
    ) -> None:
        if not c >= 0:
            raise ValueError(f"c must not be negative, but is {c}")
        if k < 1 or k != int(k):
            raise ValueError(f"k must be a whole number of at least 1, but is {k}")
        rate = float(learning_rate) if isinstance(learning_rate, int) else learning_rate
        super().__init__(learning_rate=rate, **kwargs)
        self.c = float(c)
        self.k = int(k)
        self.margin = float(margin)
        # Not a list, whose variables Keras would take for the optimizer's own.
        self._built_for = deque[keras.Variable]()

    def build(self, variables: Sequence[keras.Variable]) -> None:
        if self.built:
            return
        super().build(variables)
        self._built_for.extend(variables)
        if self.gradient_accumulation_steps:
            self._calls = self.add_variable((), dtype="int32", name="calls")
            self._means = [self.add_variable_from_reference(v, "mean") for v in variables]

    def next_drift(
        self, drift: Sequence[Tensor], gradients: Sequence[Tensor], rate: Tensor, loss: Tensor
    ) -> list[Tensor]:
        """The drift, θ − θt, of each variable after one step. Every path of an update calls this.

        It is fastest if it only adds, multiplies by scalars, and takes a `norm`.

        Args:
            drift: The drift before the step, which is zero at a sample's first.
            gradients: ∇ℓ, or zero in a passive step.
            rate: ρ.
            loss: ℓ. Under `fit`, which does not tell it, it is infinite.
        """
        raise NotImplementedError

    def is_active(self, loss: Tensor) -> Tensor:
        return ops.greater(loss + self.margin, 0)

    def learn(
        self,
        evaluate: Callable[[], tuple[Tensor, Sequence[Tensor]]],
        variables: Sequence[keras.Variable],
    ) -> SampleOutcome:
        """Make the k gated steps on one sample, eagerly or inside `tf.function`.

        Args:
            evaluate: Returns ℓ, and its gradient for each of `variables`, at their present values.
            variables: The weights, θ.
        """
        if self.weight_decay or self.use_ema or self.gradient_accumulation_steps:
            raise ValueError("learn() takes no weight decay, EMA or gradient accumulation")
        if not self.built:
            self.build(list(variables))
        start = [ops.copy(variable) for variable in variables]
        drift = [ops.zeros((), variable.dtype) for variable in variables]
        finite, losses = ops.convert_to_tensor(True), []
        for _ in range(self.k):
            loss, gradients = evaluate()
            losses.append(ops.convert_to_tensor(loss))
            gradients = list(map(dense, gradients, variables))
            finite = finite & ops.isfinite(losses[-1] + norm(gradients))
            active = self.is_active(losses[-1])
            gradients = [ops.where(active, g, 0.0) for g in self._clipped(gradients)]
            drift = self.next_drift(drift, gradients, self.learning_rate, losses[-1])
            moves = finite & self.is_active(losses[0])
            for variable, origin, change in zip(variables, start, drift, strict=True):
                weights = ops.where(moves, origin + change, origin)
                constraint = getattr(variable, "constraint", None)
                variable.assign(constraint(weights) if constraint else weights)
        self.iterations.assign_add(1)
        return SampleOutcome(losses[0], self.is_active(losses[0]), finite)

    def apply(self, grads: Sequence[Tensor], trainable_variables: Any = None) -> None:
        """One active step, as `fit` asks for. It never sees ℓ, so it cannot gate or repeat."""
        if self.k > 1 or self.margin:
            raise ValueError(
                f"{type(self).__name__} with k > 1 or a margin needs the loss at every step: "
                "call learn(evaluate, variables) instead of apply() or fit()"
            )
        variables = list(trainable_variables or self._built_for)
        if not self.built:
            self.build(variables)
        if any(grad is not None for grad in grads):
            grads = self._steps(grads, variables)
        # Keras shows `update_step` one gradient at a time, and PPAS's norm needs them all. So it
        # is given finished steps, which it must not scale or clip again.
        options = {name: getattr(self, name) for name in _OPTIONS_ON_GRADIENTS}
        try:
            for name in options:
                setattr(self, name, None)
            super().apply(grads, variables)
        finally:
            for name, value in options.items():
                setattr(self, name, value)

    def _steps(self, grads: Sequence[Tensor], variables: Sequence[keras.Variable]) -> list[Tensor]:
        used = {
            id(variable): dense(grad, variable) / (self.loss_scale_factor or 1.0)
            for grad, variable in zip(grads, variables, strict=True)
            if grad is not None
        }
        share = self._accumulate(used) if self.gradient_accumulation_steps else 1.0
        gradients = self._clipped(list(used.values()))
        unknown = ops.convert_to_tensor(math.inf)
        drift = self.next_drift([0.0] * len(gradients), gradients, self.learning_rate, unknown)
        steps = dict(zip(used, drift, strict=True))
        return [share * steps[id(v)] if id(v) in steps else None for v in variables]

    def _accumulate(self, gradients: dict[int, Tensor]) -> Tensor:
        """Turn the gradients into their means so far, and return the factor on their step.

        Keras takes the mean of a period's steps, of which only the last is to count.
        """
        period = self.gradient_accumulation_steps
        self._calls.assign((self._calls + 1) % period)
        is_last = ops.cast(ops.equal(self._calls, 0), self.learning_rate.dtype)
        for variable, mean in zip(self._built_for, self._means, strict=True):
            if id(variable) in gradients:
                gradients[id(variable)] = mean + gradients[id(variable)] / period
                mean.assign(ops.where(is_last > 0, 0.0, gradients[id(variable)]))
        return period * is_last

    def _clipped(self, gradients: list[Tensor]) -> list[Tensor]:
        """As Keras clips them."""
        if limit := self.clipnorm:
            return [g * (limit / ops.maximum(norm([g]), limit)) for g in gradients]
        if limit := self.global_clipnorm:
            shrink = limit / ops.maximum(norm(gradients), limit)
            return [g * shrink for g in gradients]
        if limit := self.clipvalue:
            return [ops.clip(g, -limit, limit) for g in gradients]
        return gradients

    def update_step(self, step: Tensor, variable: keras.Variable, learning_rate: Tensor) -> None:
        self.assign_add(variable, step)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "c": self.c, "k": self.k, "margin": self.margin}


def norm(tensors: Sequence[Tensor]) -> Tensor:
    """One Euclidean norm over all the tensors."""
    return ops.sqrt(sum(map(squared_norm, tensors)))


@functools.singledispatch
def squared_norm(tensor: Tensor) -> Tensor:
    """The sum of its squares. A backend registers its own forms of a gradient here."""
    return ops.sum(ops.square(tensor))


@functools.singledispatch
def normal_like(tensor: Tensor, generator: keras.random.SeedGenerator) -> Tensor:
    """Standard normal noise of its shape. A backend registers a faster way to the same numbers."""
    return keras.random.normal(tensor.shape, dtype=tensor.dtype, seed=generator)


def dense(gradient: Tensor, variable: keras.Variable) -> Tensor:
    """An embedding's gradient lists repeated rows apart; giving it the full shape adds them up."""
    if gradient is None:
        return ops.zeros(variable.shape, variable.dtype)
    return ops.reshape(gradient, variable.shape)
