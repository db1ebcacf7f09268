"""Which weights offline training changes, and the penalty that pulls them toward zero."""

import keras
import tensorflow as tf

from nmt_keras_ol.settings.training import UpdateSettings


def trained_weights(model: keras.Model, settings: UpdateSettings) -> list[keras.Variable]:
    trainable = {"encoder": settings.trainable_encoder, "decoder": settings.trainable_decoder}
    frozen = {
        id(w) for name, on in trainable.items() if not on for w in model.get_layer(name).weights
    }
    return [weight for weight in model.trainable_variables if id(weight) not in frozen]


class WeightPenalty:
    """As in NMT-Keras, it is part of the loss, so its gradient goes through the optimizer."""

    def __init__(self, model: keras.Model, settings: UpdateSettings) -> None:
        self._settings = settings
        layers = map(model.get_layer, ("encoder", "decoder"))
        self._recurrent = {id(weight) for layer in layers for weight in layer.recurrent_weights}

    def added_to(self, gradient: tf.Tensor, weight: keras.Variable) -> tf.Tensor:
        settings = self._settings
        is_recurrent = id(weight) in self._recurrent
        factor = settings.recurrent_weight_decay if is_recurrent else settings.weight_decay
        if factor and "L2" in settings.regularization_fn:
            gradient += 2 * factor * weight.value
        if factor and "L1" in settings.regularization_fn:
            gradient += factor * tf.sign(weight.value)
        return gradient
