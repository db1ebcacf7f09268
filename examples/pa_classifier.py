"""A passive-aggressive optimizer on a small classifier, one synthetic point at a time.

python examples/pa_classifier.py
"""

import sys

import keras
import numpy as np
import tensorflow as tf

from nmt_keras_ol.optimizers import PAS

CENTRES = np.array([[0.0, 2.0], [-2.0, -1.0], [2.0, -1.0]])


def main(samples: int) -> None:
    keras.utils.set_random_seed(1)
    random = np.random.default_rng(1)
    labels = random.integers(len(CENTRES), size=samples + 500)
    points = (CENTRES[labels] + random.normal(size=(len(labels), 2))).astype("float32")

    model = keras.Sequential(
        [keras.Input((2,)), keras.layers.Dense(16, "tanh"), keras.layers.Dense(len(CENTRES))]
    )
    optimizer = PAS(learning_rate=0.1, c=0.2, k=3, margin=1.0)
    optimizer.build(model.trainable_variables)

    @tf.function
    def learn(point: tf.Tensor, label: tf.Tensor) -> tf.Tensor:
        # The best wrong class plays the hypothesis, and stays fixed for the k steps.
        rival = tf.argmax(model(point[None])[0] - tf.one_hot(label, len(CENTRES)) * 1e9)

        def evaluate() -> tuple[tf.Tensor, list[tf.Tensor]]:
            with tf.GradientTape() as tape:
                log_p = tf.nn.log_softmax(model(point[None])[0])
                loss = log_p[rival] - log_p[label]
            return loss, tape.gradient(loss, model.trainable_variables)

        return optimizer.learn(evaluate, model.trainable_variables).active

    def accuracy() -> float:
        return float(np.mean(np.argmax(model(points[samples:]), axis=1) == labels[samples:]))

    print(f"Held-out accuracy before: {accuracy():.0%}")
    active = sum(bool(learn(points[i], tf.constant(labels[i]))) for i in range(samples))
    print(f"Held-out accuracy after: {accuracy():.0%} ({active} of {samples} samples were active)")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 300)
