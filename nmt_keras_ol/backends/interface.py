"""What search and learning ask of a backend. The rest of their work is in `keras.ops`."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, Protocol

import keras

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.model.products import Products, Tensor
from nmt_keras_ol.optimizers.base import SampleOutcome

Variables = Sequence[keras.Variable]


@dataclass(frozen=True)
class Spec:
    """An argument of a compiled function. An axis that has a name may have any size.

    A backend with fixed shapes pads such an axis with zeros, to one size for each name. The
    function must give zeros no meaning, and its results may be larger than its arguments were.
    """

    shape: tuple[int | str, ...]
    dtype: str = "int32"

    @property
    def sizes(self) -> list[int | None]:
        return [size if isinstance(size, int) else None for size in self.shape]


IDS = Spec(("rows", "tokens"))


class SampleLoss(Protocol):
    variables: list[keras.Variable]
    tables: list[keras.Variable]  # Those of the variables whose rows are looked up
    is_recurrent: bool

    def loss(self, source_text: Tensor, state_below: Tensor, labels: Tensor) -> Tensor: ...


class Devices:
    """The devices that share a training. This base class is a single device."""

    count = 1
    is_chief = True  # Whether this process is the one that writes files

    def scope(self) -> AbstractContextManager[Any]:
        """Variables that are made in it are on every device."""
        return nullcontext()

    def sum_over(self, work: Callable[[Tensor], Any]) -> Any:
        """The sum of the tensors that `work(number of the device)` gives on each."""
        return work(0)

    def apply(self, optimizer: Any, gradients: Sequence[Tensor], weights: Variables) -> None:
        optimizer.apply(gradients, weights)

    def all_agree(self, number: int) -> bool:
        """Whether every worker has the same number."""
        return True


class Backend:
    """What a backend gives. This base class runs eagerly, which is enough to score and align."""

    ops: Any = keras.ops
    can_use_runtime = False  # It writes ONNX graphs, and has no GPU that would be faster.
    is_thread_safe = False  # One thread may read a variable while another changes it.
    has_fixed_shapes = False  # Then no shape may depend on a value, or change in a loop.

    def compile(
        self,
        function: Callable[..., Any],
        signature: Sequence[Any] | None = None,
        reads: Variables = (),
        writes: Variables = (),
    ) -> Callable[..., Any]:
        """`function`, made fast.

        Args:
            function: It takes and returns nests of tensors.
            signature: A nest of `Spec` for each argument. None: the shapes never change.
            reads: The variables that it uses. Their values at each call count.
            writes: The variables that it may also change.
        """
        return function

    def traced_once(self, function: Callable[..., Any], reads: Variables) -> Callable[..., Any]:
        """`function`, traced only once though a compiled function calls it several times."""
        return function

    def keep_compiled(self, folder: Path) -> None:
        """Keep compiled functions in `folder` for the next start, if this backend can."""

    def onnx_graph(
        self, function: Callable[..., Any], signature: Mapping[str, Spec], weights: Variables
    ) -> Any:
        """`function`, from named tensors to named tensors. Weight n is its input `weight_n`."""
        self._refuse()

    def rounded(self, size: int) -> int:
        """The size to which `compile` pads an axis of tokens."""
        return size

    def quick_products(self, is_recurrent: bool) -> AbstractContextManager[None]:
        """The fastest products for code that needs no gradient, such as search."""
        return Products().in_use()

    def take(self, x: Tensor, indices: Tensor, axis: int = 0, batch_dims: int = 0) -> Tensor:
        """`ops.take`, apart for each entry of the first `batch_dims` axes, which both have."""
        self._refuse()

    def repeat_while(self, condition: Any, body: Any, start: tuple[Any, ...]) -> tuple[Any, ...]:
        """`ops.while_loop`. Unless shapes are fixed, an axis that starts empty may grow."""
        self._refuse()

    def only_if(self, condition: Tensor, change: Callable[[], Any], variables: Variables) -> None:
        """Let `change` assign to `variables` if a scalar is true."""
        self._refuse()

    def differentiate(
        self,
        loss: Callable[[], Tensor],
        weights: Variables,
        variables: Variables,
        in_loop: bool = False,
        mixed_precision: bool = False,
    ) -> tuple[Tensor, list[Tensor | None]]:
        """The loss, and its whole gradient for each weight. That of an unused one may be None.

        Args:
            loss: Computes it from the variables' present values.
            weights: Some of the variables.
            variables: All that the loss reads or changes.
            in_loop: It pays to leave the weights' gradients until the loops have ended.
            mixed_precision: Products with weights are computed in bfloat16.
        """
        self._refuse()

    def own_update(
        self, objective: SampleLoss, optimizer: keras.optimizers.Optimizer
    ) -> Callable[..., SampleOutcome] | None:
        """A faster way to the weights that the optimizer's own code gives, if there is one."""
        return None

    def hold(self, variable: keras.Variable) -> Tensor:
        """Its present value, which later changes leave alone. Nothing is copied until then."""
        self._refuse()

    def restore(self, variable: keras.Variable, value: Any) -> None:
        """Assign what `hold` gave, again without a copy."""
        variable.assign(value)

    def devices(self, gpus: int) -> Devices:
        """Those of a training. Call it before anything is computed: workers must meet first."""
        if gpus > 1:
            raise InputError(f"N_GPUS={gpus} needs the TensorFlow backend: unset KERAS_BACKEND")
        return Devices()

    def export(self, model: keras.Model, search: Callable[[Tensor], Any], folder: Path) -> None:
        raise InputError("a SavedModel needs the TensorFlow backend: unset KERAS_BACKEND")

    def _refuse(self) -> NoReturn:
        raise RuntimeError("Search and learning need Keras's TensorFlow or JAX backend")
