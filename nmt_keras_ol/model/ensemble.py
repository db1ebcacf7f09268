"""Several models as one: an ensemble of their predictions, or the mean of their weights."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import ops

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.model.layers import Shape, register
from nmt_keras_ol.model.network import Network
from nmt_keras_ol.model.products import Tensor


@register
class Mixture(keras.layers.Layer):
    """The members' logits to the logarithm of their mean probability, weighted by `shares`."""

    def __init__(self, shares: Sequence[float], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.shares = [share / sum(shares) for share in shares]

    def call(self, logits: Sequence[Tensor]) -> Tensor:
        pairs = zip(logits, self.shares, strict=True)
        terms = [ops.log_softmax(member) + float(np.log(share)) for member, share in pairs]
        return ops.logsumexp(ops.stack(terms), axis=0)

    def compute_output_shape(self, logits_shape: Sequence[Shape]) -> Shape:
        return logits_shape[0]


def ensemble(models: Sequence[keras.Model], shares: Sequence[float] | None = None) -> keras.Model:
    """One functional model, which is saved, searched and adapted like any other."""
    shares = _checked_shares(models, shares)
    inputs = [keras.Input((None,), dtype="int32", name=x.name) for x in models[0].inputs]
    for index, model in enumerate(models):
        model.name = f"member_{index}"
    logits = Mixture(shares, name="mixture")([model(inputs) for model in models])
    return keras.Model(inputs, logits, name="translator")


def average(models: Sequence[keras.Model], shares: Sequence[float] | None = None) -> keras.Model:
    """The first model, given the mean weights of all. They should be checkpoints of one run."""
    shares = _checked_shares(models, shares)
    if len({tuple(tuple(weight.shape) for weight in model.weights) for model in models}) > 1:
        raise InputError("the models differ in their layers or sizes")
    for same in zip(*(model.weights for model in models), strict=True):
        same[0].assign(np.average([weight.numpy() for weight in same], axis=0, weights=shares))
    return models[0]


def _checked_shares(models: Sequence[keras.Model], shares: Sequence[float] | None) -> list[float]:
    networks = [Network(model) for model in models]
    if any(len(network.members) > 1 for network in networks):
        raise InputError("one of the models is an ensemble already")
    if not all(network.codec.has_the_ids_of(networks[0].codec) for network in networks):
        raise InputError("the models have different vocabularies")
    if shares is not None and (len(shares) != len(models) or min(shares) <= 0):
        raise InputError(f"{len(models)} models need as many positive weights, not {shares}")
    return list(shares or [1.0] * len(models))
