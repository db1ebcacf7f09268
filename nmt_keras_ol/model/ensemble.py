"""Several models as one: an ensemble of their predictions, or the mean of their weights."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import ops

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.model.layers import Shape, register
from nmt_keras_ol.model.network import Network, Output, network_of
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

    def network_in(self, model: keras.Model) -> "Ensemble":
        members = [model.get_layer(_member_name(index)) for index in range(len(self.shares))]
        return Ensemble(list(map(network_of, members)), self)


class Ensemble(Network):
    """Several networks as one. Its source and its cache hold those of each member."""

    def __init__(self, members: Sequence[Network], mixture: Mixture) -> None:
        super().__init__(members[0].text, sum(member.vector_size for member in members))
        self._members = members
        self._mixture = mixture
        self.embeddings = [layer for member in members for layer in member.embeddings]
        self.recurrent_weights = [w for member in members for w in member.recurrent_weights]

    def start(self, source_ids: Tensor, width: int, capacity: int | None) -> tuple[Any, Any]:
        starts = [member.start(source_ids, width, capacity) for member in self._members]
        sources, caches = zip(*starts, strict=True)
        return sources, caches

    def step(
        self, source: Any, cache: Any, last_ids: Tensor, time: Tensor, width: int
    ) -> tuple[Output, Any]:
        steps = [
            member.step(own_source, own_cache, last_ids, time, width)
            for member, own_source, own_cache in zip(self._members, source, cache, strict=True)
        ]
        outputs, caches = zip(*steps, strict=True)
        return self._mixed(outputs), caches

    def read(
        self, source_ids: Tensor, state_below: Tensor, width: int = 1, training: bool = False
    ) -> Output:
        return self._mixed(
            [member.read(source_ids, state_below, width, training) for member in self._members]
        )

    def _mixed(self, outputs: Sequence[Output]) -> Output:
        """The cosine of two of its vectors is the mean of the members' cosines."""
        shares = zip(self._mixture.shares, outputs, strict=True)
        return Output(
            self._mixture([output.logits for output in outputs]),
            ops.concatenate([ops.normalize(output.vectors) for output in outputs], axis=-1),
            ops.sum(ops.stack([share * output.attention for share, output in shares]), axis=0),
        )


def ensemble(models: Sequence[keras.Model], shares: Sequence[float] | None = None) -> keras.Model:
    """One functional model, which is saved, searched and adapted like any other."""
    shares = _checked_shares(models, shares)
    inputs = [keras.Input((None,), dtype="int32", name=x.name) for x in models[0].inputs]
    for index, model in enumerate(models):
        model.name = _member_name(index)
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


def _member_name(index: int) -> str:
    return f"member_{index}"


def _checked_shares(models: Sequence[keras.Model], shares: Sequence[float] | None) -> list[float]:
    networks = [network_of(model) for model in models]
    if any(isinstance(network, Ensemble) for network in networks):
        raise InputError("one of the models is an ensemble already")
    if not all(network.codec.has_the_ids_of(networks[0].codec) for network in networks):
        raise InputError("the models have different vocabularies")
    if shares is not None and (len(shares) != len(models) or min(shares) <= 0):
        raise InputError(f"{len(models)} models need as many positive weights, not {shares}")
    return list(shares or [1.0] * len(models))
