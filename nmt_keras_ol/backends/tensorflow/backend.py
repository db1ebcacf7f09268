"""The `Backend` interface, in TensorFlow."""

import json
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf

from nmt_keras_ol.backends.interface import Backend, Devices, SampleLoss, Spec, Variables
from nmt_keras_ol.backends.tensorflow.distribution import choose_devices
from nmt_keras_ol.backends.tensorflow.in_place_update import InPlaceUpdate
from nmt_keras_ol.backends.tensorflow.matmul import QuickProducts
from nmt_keras_ol.backends.tensorflow.tape import FactorTape
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.model.network import network_of
from nmt_keras_ol.optimizers.base import dense
from nmt_keras_ol.text.tokenizers.tokenizer import EOS, PAD, UNK

EXPORT_FORMAT = 1


class TensorFlowBackend(Backend):
    is_thread_safe = True

    @property
    def can_use_runtime(self) -> bool:  # type: ignore[override]
        return not tf.config.get_visible_devices("GPU")

    def compile(
        self,
        function: Callable[..., Any],
        signature: Sequence[Any] | None = None,
        reads: Variables = (),
        writes: Variables = (),
    ) -> Callable[..., Any]:
        specs = signature and tf.nest.map_structure(_tensor_spec, tuple(signature))
        return tf.function(function, input_signature=specs, autograph=False)

    def traced_once(self, function: Callable[..., Any], reads: Variables) -> Callable[..., Any]:
        return tf.function(function, autograph=False)

    def onnx_graph(
        self, function: Callable[..., Any], signature: Mapping[str, Spec], weights: Variables
    ) -> Any:
        from nmt_keras_ol.backends.tensorflow.onnx_graph import onnx_graph  # It is slow to import.

        return onnx_graph(function, signature, weights)

    def quick_products(self, is_recurrent: bool) -> AbstractContextManager[None]:
        return QuickProducts(batched=not is_recurrent).in_use()

    def take(self, x: Any, indices: Any, axis: int = 0, batch_dims: int = 0) -> tf.Tensor:
        return tf.gather(x, indices, axis=axis, batch_dims=batch_dims)

    def repeat_while(self, condition: Any, body: Any, start: tuple[Any, ...]) -> tuple[Any, ...]:
        shapes = tf.nest.map_structure(
            lambda tensor: tf.TensorShape([size or None for size in tensor.shape]), start
        )
        return tuple(tf.while_loop(condition, body, start, shape_invariants=shapes))

    def only_if(self, condition: Any, change: Callable[[], Any], variables: Variables) -> None:
        tf.cond(condition, change, lambda: None)

    def differentiate(
        self,
        loss: Callable[[], tf.Tensor],
        weights: Variables,
        variables: Variables,
        in_loop: bool = False,
        mixed_precision: bool = False,
    ) -> tuple[tf.Tensor, list[tf.Tensor | None]]:
        if in_loop or mixed_precision:
            factors = FactorTape(mixed_precision)
            with factors.recording():
                value = loss()
            return value, [gradient.dense() for gradient in factors.gradients(value, weights)]
        with tf.GradientTape() as tape:
            value = loss()
        pairs = zip(tape.gradient(value, list(weights)), weights, strict=True)
        return value, [None if gradient is None else dense(gradient, w) for gradient, w in pairs]

    def own_update(
        self, objective: SampleLoss, optimizer: keras.optimizers.Optimizer
    ) -> InPlaceUpdate | None:
        suits = InPlaceUpdate.suits(objective, optimizer)
        return InPlaceUpdate(objective, optimizer) if suits else None

    def hold(self, variable: keras.Variable) -> tf.Tensor:
        return variable.value.read_value()

    def restore(self, variable: keras.Variable, value: Any) -> None:
        variable.value.assign(value, read_value=False)

    def devices(self, gpus: int) -> Devices:
        return choose_devices(gpus)

    def export(self, model: keras.Model, search: Callable[[Any], Any], folder: Path) -> None:
        """Write a SavedModel: `translate`, from ids to ids, and tokenizers in `assets.extra`."""
        if folder.exists():
            raise InputError(f"{folder} exists and is left as it is: export to a new folder")

        @tf.function(input_signature=[tf.TensorSpec((None, None), tf.int32)], autograph=False)
        def translate(source_ids: tf.Tensor) -> dict[str, tf.Tensor]:
            length = tf.math.count_nonzero(source_ids != PAD, axis=1, dtype=tf.int32)
            ending = tf.one_hot(length, tf.shape(source_ids)[1] + 1, EOS, PAD)
            source_text = tf.pad(source_ids, [[0, 0], [0, 1]]) + ending
            found = search(source_text)
            ids = found.ids[:, 0]
            return {
                "ids": tf.where(ids < 0, UNK, ids),
                "attended": tf.where(ids < 0, -1 - ids, -1),
                "log_probability": found.log_probabilities[:, 0],
            }

        root = tf.Module()
        root.weights = [weight.value for weight in model.weights]
        root.translate = translate
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as temporary:
            written = Path(temporary, "model")
            tf.saved_model.save(root, str(written), signatures=translate)
            extras = written / "assets.extra"
            extras.mkdir()
            text = network_of(model).text
            text.save_tokenizers(extras)
            about = {
                key: text.get_config()[key] for key in ("languages", "max_lengths", "tokenization")
            }
            (extras / "about.json").write_text(
                json.dumps({"format_version": EXPORT_FORMAT, **about})
            )
            written.rename(folder)


def _tensor_spec(spec: Spec) -> tf.TensorSpec:
    return tf.TensorSpec(spec.sizes, spec.dtype)
