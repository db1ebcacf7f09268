"""Moving the hub's tensors into our layers, with every name and shape checked."""

from typing import Any, NamedTuple

import keras
import numpy as np
from numpy.typing import NDArray

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.hub.tensors import Tensors

Array = NDArray[np.float32]


class Tables(NamedTuple):
    """A public model's embeddings, `(hub's rows, model_size)`. Tied ones are the same object."""

    source: Array
    target: Array
    output: Array
    bias: Array | None = None


class Weights:
    def __init__(self, model_name: str, tensors: Tensors) -> None:
        self._model_name = model_name
        self._tensors = tensors

    def __contains__(self, name: str) -> bool:
        return name in self._tensors

    def get(self, name: str, shape: tuple[int, ...]) -> Array:
        if name not in self:
            raise InputError(f"{self._model_name}: its weights lack {name}")
        if self._tensors[name].shape != shape:
            raise InputError(
                f"{self._model_name}: {name} has the shape {self._tensors[name].shape}, but its "
                f"config.json implies {shape}"
            )
        return self._tensors[name]

    def first_of(self, names: list[str], shape: tuple[int, ...]) -> Array:
        """Tied tensors are saved under any one of their names."""
        return self.get(next((name for name in names if name in self), names[0]), shape)

    def output_table(self, target: Array, tied: bool) -> Array:
        """A tied model may also store a head, which can be stale."""
        if tied or "lm_head.weight" not in self:
            return target
        own = self.get("lm_head.weight", target.shape)
        return target if np.array_equal(own, target) else own

    def copy(self, variable: keras.Variable, name: str) -> None:
        variable.assign(self.get(name, tuple(variable.shape)))

    def copy_projection(self, layer: Any, *names: str) -> None:
        """The hub's linear layers `(outputs, inputs)` go side by side into one of ours."""
        inputs, outputs = layer.kernel.shape[0], layer.kernel.shape[1] // len(names)
        kernels = [self.get(f"{name}.weight", (outputs, inputs)) for name in names]
        layer.kernel.assign(np.concatenate(kernels).T)
        if layer.use_bias:
            layer.bias.assign(np.concatenate([self.get(f"{n}.bias", (outputs,)) for n in names]))
