"""The one compiled model, in which the profiles' weights take turns."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import keras
import numpy as np

from nmt_keras_ol.adaptation.memory.post_edits import Memory
from nmt_keras_ol.adaptation.pipeline import Pipeline
from nmt_keras_ol.backends.current import backend
from nmt_keras_ol.online.post_edit_learner import PostEditLearner
from nmt_keras_ol.server.engine.snapshots import WeightsVersion


class SharedModel:
    """The model that all profiles use. What takes turns in it is an adapter, or else all weights.

    It keeps their first values once, for new profiles and for the frozen model's translations.

    Args:
        base_memory: What each profile's memory starts from.
        frozen_memory: What the frozen model draws on.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        learner: PostEditLearner,
        base_memory: Memory,
        frozen_memory: Memory,
    ) -> None:
        self.pipeline = pipeline
        self.learner = learner
        self.base_memory = base_memory
        self._frozen_memory = frozen_memory
        self._weights = pipeline.weights if learner.weights else []
        self.has_adapter = pipeline.adapter is not None
        self._base_weights = _values(self._weights)
        self._base_state = list(map(_compact_value, learner.state))
        self.variables = [*self._weights, *learner.state]  # All that learning changes
        self.bytes = sum(value.nbytes for value in self._base_state)
        self.bytes += sum(math.prod(w.shape) * np.dtype(w.dtype).itemsize for w in self._weights)

    def warm_ups(self) -> list[Callable[[], object]]:
        """They build every search and the update, so that no translator has to wait for that."""
        steps = self.pipeline.warm_ups(self.learner.fills_memory)
        if self.learner.weights:
            steps.insert(3, self.learner.weights.rehearse)  # After what a suggestion needs
        if self.warms_up_aside:
            return steps
        return [functools.partial(self._leaving_no_trace, step) for step in steps]

    @property
    def warms_up_aside(self) -> bool:
        """Whether those change nothing, so that another thread may run them."""
        weights = self.learner.weights
        return backend.is_thread_safe and (weights is None or weights.rehearses_harmlessly)

    def values(self) -> list[Any]:
        return _values(self.variables)

    def assign(self, values: Sequence[Any]) -> None:
        _assign(self.variables, values)

    def reset(self) -> None:
        self.assign([*self._base_weights, *self._base_state])

    def translate_frozen(self, text: str) -> str:
        own = _values(self._weights)
        try:
            _assign(self._weights, self._base_weights)
            self.pipeline.label_weights(WeightsVersion())
            return self.pipeline.translate([text], self._frozen_memory)[0]
        finally:
            _assign(self._weights, own)

    def _leaving_no_trace(self, work: Callable[[], object]) -> None:
        own = self.values()
        try:
            self.pipeline.label_weights(None)
            work()
        finally:
            self.assign(own)


def _values(variables: Sequence[keras.Variable]) -> list[Any]:
    return list(map(backend.hold, variables))


def _assign(variables: Sequence[keras.Variable], values: Sequence[Any]) -> None:
    for variable, value in zip(variables, values, strict=True):
        backend.restore(variable, value)


def _compact_value(variable: keras.Variable) -> Any:
    """An optimizer's slots start as one number, repeated, which then takes no room."""
    value = np.asarray(backend.hold(variable))
    if value.size and (value == value.flat[0]).all():
        return np.broadcast_to(value.flat[0], value.shape)
    return value
