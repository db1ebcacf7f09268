"""Your own optimizer as a row of the experiment's tables: python main.py -c examples/own_rule.py"""

from typing import Any

import keras

from nmt_keras_ol.settings.starters import SAMPLE


class SignDescent(keras.optimizers.Optimizer):
    def update_step(self, gradient: Any, weight: keras.Variable, rate: Any) -> None:
        self.assign_sub(weight, rate * keras.ops.sign(gradient))


def load_parameters() -> dict[str, object]:
    grid = {
        "SGD": {"ONLINE_LR": [1e-3, 3e-3]},
        "Sign descent": {"ONLINE_OPTIMIZER": SignDescent, "ONLINE_LR": [1e-4, 3e-4, 1e-3]},
    }
    return SAMPLE | dict(MODE="reproduce", GRID=grid, STORE_PATH="trained_models/own_rule")
