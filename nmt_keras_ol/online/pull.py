"""A guard against forgetting: the weights are drawn back toward where they started."""

from collections.abc import Sequence

import keras

from nmt_keras_ol.backends.current import backend

_PERIOD = 8  # Pulling this much harder, this seldom, costs next to no time.


class Pull:
    """Moves the weights, on average, `share` of the way back to their start at each update."""

    def __init__(self, weights: Sequence[keras.Variable], share: float) -> None:
        # No copy is made until a weight changes, and a server's base weights share this one.
        self._pairs = [(weight, backend.hold(weight)) for weight in weights]
        self._share = 1 - (1 - share) ** _PERIOD
        self.updates = keras.Variable(0, dtype="int", trainable=False)

    def after_update(self) -> None:
        self.updates.assign_add(1)
        if int(self.updates.numpy()) % _PERIOD == 0:
            for weight, start in self._pairs:
                weight.assign_add(self._share * (start - weight.value))
