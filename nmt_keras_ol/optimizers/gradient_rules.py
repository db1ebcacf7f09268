"""Keras's gradient optimizers, with the defaults that they had when the thesis used them."""

import keras


def gradient_optimizer(
    name: str, learning_rate: float, momentum: float = 0.0, rho: float = 0.95, clip: float = 0.0
) -> keras.optimizers.Optimizer:
    """`name` is SGD, Adagrad, Adadelta or Adam. `clip` bounds the norm of the whole gradient."""
    own_arguments = {
        "SGD": {"momentum": momentum},
        # Keras 3 adds epsilon under the root, so 1e-16 is the 1e-8 of 2017.
        "Adagrad": {"initial_accumulator_value": 0.0, "epsilon": 1e-16},
        "Adadelta": {"rho": rho, "epsilon": 1e-8},
        "Adam": {"epsilon": 1e-8},
    }[name]
    return getattr(keras.optimizers, name)(
        learning_rate=float(learning_rate), global_clipnorm=clip or None, **own_arguments
    )
