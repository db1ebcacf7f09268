import keras
import numpy as np
import pytest
import tensorflow as tf

from nmt_keras_ol import Translator
from nmt_keras_ol.backends.tensorflow.tape import FactorTape
from nmt_keras_ol.decoding.scoring import log_probabilities
from tests.support import SOURCES, TARGETS, VARIANTS, random_model


@pytest.fixture
def double_precision():
    keras.config.set_dtype_policy("float64")
    keras.config.set_floatx("float64")
    yield
    keras.config.set_floatx("float32")
    keras.config.set_dtype_policy("float32")


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_gradient_equals_finite_differences(variant, double_precision):
    model = random_model(variant)
    inputs, labels = Translator(model).encode(SOURCES, TARGETS)

    def loss():
        return tf.reduce_sum(log_probabilities(model(inputs), tf.constant(labels)))

    @tf.function(autograph=False)
    def differentiate():
        tape = FactorTape()
        with tape.recording():
            value = loss()
        gradients = tape.gradients(value, model.trainable_variables)
        return [(gradient.dense(), gradient.squared_norm()) for gradient in gradients]

    plain_loss, random = tf.function(loss, autograph=False), np.random.default_rng(0)
    for weight, (gradient, squared_norm) in zip(
        model.trainable_variables, differentiate(), strict=True
    ):
        start, nudge = weight.numpy(), 1e-6 * random.normal(size=weight.shape)
        ends = []
        for value in (start + nudge, start - nudge):
            weight.assign(value)
            ends.append(float(plain_loss()))
        weight.assign(start)
        change = (ends[0] - ends[1]) / 2
        assert np.sum(gradient * nudge) == pytest.approx(change, rel=1e-4, abs=1e-12), weight.path
        assert float(squared_norm) == pytest.approx(np.sum(np.square(gradient)))
