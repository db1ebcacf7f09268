import keras
import numpy as np
import pytest
import tensorflow as tf

from nmt_keras_ol.optimizers.gradient_rules import gradient_optimizer


@pytest.mark.parametrize(
    ("name", "step"),
    [
        ("SGD", 0.5 * 1e-3),
        ("Adagrad", 0.5),  # From an empty accumulator, the first step is the rate itself.
        ("Adadelta", 0.5 * 1e-3 * np.sqrt(1e-8 / (0.05 * 1e-6 + 1e-8))),
    ],
)
def test_first_steps_are_those_of_the_2017_defaults(name, step):
    weight = keras.Variable(0.0)
    gradient_optimizer(name, 0.5).apply([tf.constant(1e-3)], [weight])
    assert -weight.numpy() == pytest.approx(step, rel=1e-4)


def test_clipping_is_over_all_weights_together():
    weights = [keras.Variable(0.0), keras.Variable(0.0)]
    gradient_optimizer("SGD", 1, clip=1.0).apply([tf.constant(3.0), tf.constant(4.0)], weights)
    assert [weight.numpy() for weight in weights] == pytest.approx([-0.6, -0.8])
