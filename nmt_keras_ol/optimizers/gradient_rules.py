"""Keras's gradient optimizers, with the defaults that they had when the thesis used them."""

from typing import Any

import keras


def gradient_optimizer(
    name: str,
    learning_rate: float,
    *,
    clip: float = 0.0,
    momentum: float = 0.0,
    nesterov_momentum: bool = False,
    rho: float = 0.95,
    beta_1: float = 0.9,
    beta_2: float = 0.999,
    amsgrad: bool = False,
    epsilon: float = 1e-8,
) -> keras.optimizers.Optimizer:
    """`name` is that of Keras's class. `clip` bounds the norm of the whole gradient."""
    moments = {"beta_1": beta_1, "beta_2": beta_2, "epsilon": epsilon}
    own_arguments: dict[str, dict[str, Any]] = {
        "SGD": {"momentum": momentum, "nesterov": nesterov_momentum},
        # In Keras 3 these two add epsilon under the root, and in 2017 they added it outside.
        "Adagrad": {"initial_accumulator_value": 0.0, "epsilon": epsilon**2},
        "RMSprop": {"rho": rho, "epsilon": epsilon**2},
        "Adadelta": {"rho": rho, "epsilon": epsilon},
        "Adam": {**moments, "amsgrad": amsgrad},
        "Adamax": moments,
        "Nadam": moments,
    }
    return getattr(keras.optimizers, name)(
        learning_rate=float(learning_rate), global_clipnorm=clip or None, **own_arguments[name]
    )
