"""Which weights offline training changes, and the penalty that pulls them toward zero."""

import keras
from keras import ops

from nmt_keras_ol.model.network import Network, network_of
from nmt_keras_ol.model.products import Tensor
from nmt_keras_ol.settings.training import UpdateSettings


def trained_weights(model: keras.Model, settings: UpdateSettings) -> list[keras.Variable]:
    network, frozen = network_of(model), set[int]()
    if not settings.trainable_encoder:
        frozen.update(map(id, network.encoder_weights))
    if not settings.trainable_decoder:
        frozen.update(map(id, network.decoder_weights))
    return [weight for weight in model.trainable_variables if id(weight) not in frozen]


class WeightPenalty:
    """The L1 or L2 penalty. As in NMT-Keras, it is part of the loss that the optimizer lowers."""

    def __init__(self, network: Network, settings: UpdateSettings) -> None:
        self._settings = settings
        self._recurrent = set(map(id, network.recurrent_weights))

    def added_to(self, gradient: Tensor, weight: keras.Variable) -> Tensor:
        settings = self._settings
        is_recurrent = id(weight) in self._recurrent
        factor = settings.recurrent_weight_decay if is_recurrent else settings.weight_decay
        if factor and "L2" in settings.regularization_fn:
            gradient += 2 * factor * weight.value
        if factor and "L1" in settings.regularization_fn:
            gradient += factor * ops.sign(weight.value)
        return gradient
