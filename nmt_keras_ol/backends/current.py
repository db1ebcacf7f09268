"""The backend that Keras runs on."""

import keras

from nmt_keras_ol.backends.interface import Backend


def _of_keras() -> Backend:
    if keras.backend.backend() == "tensorflow":
        from nmt_keras_ol.backends.tensorflow.backend import TensorFlowBackend

        return TensorFlowBackend()
    if keras.backend.backend() == "jax":
        from nmt_keras_ol.backends.jax.backend import JaxBackend

        return JaxBackend()
    return Backend()


backend = _of_keras()
