"""What the passive-aggressive rules share: θt, the gate, and the k steps."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import keras
from keras import ops

Tensor: TypeAlias = Any  # Its class depends on Keras's backend.


class Lesson(NamedTuple):
    """What `learn` did with one sample. Each field is a scalar tensor."""

    loss: Tensor  # ℓ(θt)
    active: Tensor  # Whether the first step was active. If not, nothing changed.
    finite: Tensor  # False if a loss or a gradient was not finite. Then nothing changed.


class PassiveAggressive(keras.optimizers.Optimizer):
    """A rule says how the drift, θ − θt, changes in one step: see `next_drift`.

    Args:
        learning_rate: ρ.
        c: The aggressiveness, C.
        k: Steps on each sample.
        margin: A step is active while ℓ + margin > 0.
    """

    def __init__(
        self,
        learning_rate: Any = 0.01,
        c: float = 0.01,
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

    def next_drift(
        self, drift: Sequence[Tensor], gradients: Sequence[Tensor], rate: Tensor
    ) -> list[Tensor]:
        """θ − θt after one step, for each variable. In a passive step, `gradients` are zero."""
        raise NotImplementedError

    def is_active(self, loss: Tensor) -> Tensor:
        return ops.greater(loss + self.margin, 0)

    def learn(
        self,
        evaluate: Callable[[], tuple[Tensor, Sequence[Tensor]]],
        variables: Sequence[keras.Variable],
    ) -> Lesson:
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
            gradients = list(map(_dense, gradients, variables))
            finite = finite & ops.isfinite(losses[-1] + norm(gradients))
            active = self.is_active(losses[-1])
            gradients = [ops.where(active, g, 0.0) for g in self._clip_gradients(gradients)]
            drift = self.next_drift(drift, gradients, self.learning_rate)
            for variable, origin, change in zip(variables, start, drift, strict=True):
                weights = ops.where(finite, origin + change, origin)
                constraint = getattr(variable, "constraint", None)
                variable.assign(constraint(weights) if constraint else weights)
        self._iterations.assign_add(1)
        return Lesson(losses[0], self.is_active(losses[0]), finite)

    def apply(self, grads: Sequence[Tensor], trainable_variables: Any = None) -> None:
        """One active step, as `fit` asks for. It never sees ℓ, so it cannot gate or repeat."""
        if self.k > 1 or self.margin:
            raise ValueError(
                f"{type(self).__name__} with k > 1 or a margin needs the loss at every step: "
                "call learn(evaluate, variables) instead of apply() or fit()"
            )
        variables = list(trainable_variables or self._trainable_variables)
        pairs = zip(grads, variables, strict=True)
        super().apply([g if g is None else _dense(g, v) for g, v in pairs], variables)

    def _backend_update_step(
        self, grads: Sequence[Tensor], trainable_variables: Sequence[Any], learning_rate: Tensor
    ) -> None:
        # The last place where Keras shows all gradients together, as PPAS's norm needs them.
        steps = self.next_drift([0.0] * len(grads), grads, learning_rate)
        super()._backend_update_step(steps, trainable_variables, learning_rate)

    def update_step(self, step: Tensor, variable: keras.Variable, learning_rate: Tensor) -> None:
        self.assign_add(variable, step)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "c": self.c, "k": self.k, "margin": self.margin}


def norm(tensors: Sequence[Tensor]) -> Tensor:
    """One Euclidean norm over all the tensors."""
    return ops.sqrt(sum(ops.sum(ops.square(tensor)) for tensor in tensors))


def _dense(gradient: Tensor, variable: keras.Variable) -> Tensor:
    """An embedding's gradient lists repeated rows apart; giving it the full shape adds them up."""
    if gradient is None:
        return ops.zeros(variable.shape, variable.dtype)
    return ops.reshape(gradient, variable.shape)
