"""The functional graph of a new model: `[source_text, state_below] -> logits`."""

import keras
import numpy as np

from nmt_keras_ol.model.recurrent.graph import build_recurrent
from nmt_keras_ol.model.transformer.graph import architecture_of, build_transformer
from nmt_keras_ol.settings.network import NetworkSettings
from nmt_keras_ol.text.codec import Codec


def build_model(settings: NetworkSettings, codec: Codec) -> keras.Model:
    """A new network with random weights."""
    if not settings.is_transformer:
        return build_recurrent(settings, codec)
    model = build_transformer(architecture_of(settings), codec)
    if name := settings.init_function:
        for matrix in (weight for weight in model.weights if weight.ndim == 2):
            matrix.assign(keras.initializers.get(name)(matrix.shape, matrix.dtype))
    return model


def seed_noise(model: keras.Model, seed: int) -> None:
    """Restart the generators of dropout and noise, which a checkpoint does not store."""
    weights, random = set(map(id, model.weights)), np.random.default_rng(seed)
    for variable in model.variables:
        if id(variable) not in weights:
            variable.assign([random.integers(2**31), 0])
