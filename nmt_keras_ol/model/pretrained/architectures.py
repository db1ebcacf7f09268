"""The public models' architectures, as options and weights of our Transformer."""

from typing import Any, NamedTuple

import keras
import numpy as np
from numpy.typing import NDArray

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.hub.configs import MarianConfig, T5Config
from nmt_keras_ol.hub.tensors import Tensors
from nmt_keras_ol.model.transformer.architecture import Architecture

Array = NDArray[np.float32]
_ACTIVATIONS: dict[str, Any] = {
    "relu": "relu",
    "swish": "swish",
    "silu": "swish",
    "gelu": "gelu",
    "gelu_new": "gelu_tanh",
    "gated-relu": "relu",
    "gated-gelu": "gelu_tanh",
    "gated-silu": "swish",
}


class Tables(NamedTuple):
    """A public model's embeddings, `(hub's rows, model_size)`. Tied ones are the same object."""

    source: Array
    target: Array
    output: Array
    bias: Array | None = None


class Weights:
    """Moves the hub's tensors into our layers, with every name and shape checked."""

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
        """A tied tensor, which is saved under any one of its names."""
        return self.get(next((name for name in names if name in self), names[0]), shape)

    def output_table(self, target: Array, tied: bool) -> Array:
        """The output layer's table. A tied model may also store a head, which can be stale."""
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


class Marian:
    """Marian, of which the OPUS-MT models are, as options and weights of our Transformer."""

    def __init__(self, config: MarianConfig, weights: Weights) -> None:
        self._config = config
        self._weights = weights

    def architecture(self, of_decoder: bool) -> Architecture:
        config = self._config
        heads = config.decoder_attention_heads if of_decoder else config.encoder_attention_heads
        return Architecture(
            model_size=config.d_model,
            feed_forward_size=config.decoder_ffn_dim if of_decoder else config.encoder_ffn_dim,
            heads=heads,
            head_size=config.d_model // heads,
            encoder_layers=config.encoder_layers,
            decoder_layers=config.decoder_layers,
            activation=_ACTIVATIONS[config.activation_function],
            scale_source_embeddings=config.scale_embedding,
            scale_target_embeddings=config.scale_embedding,
            dropout=config.dropout,
        )

    def tables(self) -> Tables:
        config, weights = self._config, self._weights
        names = [f"model.{side}.embed_tokens.weight" for side in ("encoder", "decoder")]
        shape = config.vocab_size, config.d_model
        if config.share_encoder_decoder_embeddings:
            source = target = weights.first_of(["model.shared.weight", *names], shape)
        else:
            source = weights.get(names[0], shape)
            shape = config.decoder_vocab_size or config.vocab_size, config.d_model
            target = weights.first_of([names[1], "lm_head.weight"], shape)
        bias = None
        if "final_logits_bias" in weights:
            [bias] = weights.get("final_logits_bias", (1, len(target)))
        return Tables(
            source, target, weights.output_table(target, config.tie_word_embeddings), bias
        )

    def fill(self, stack: Any, side: str) -> None:
        """`side` is "encoder" or "decoder". Positions are computed, not read."""
        project = self._weights.copy_projection
        for number, block in enumerate(stack.blocks):
            layer = f"model.{side}.layers.{number}"

            at, ours = f"{layer}.self_attn", block.self_attention
            project(ours.query_key_value, f"{at}.q_proj", f"{at}.k_proj", f"{at}.v_proj")
            project(ours.output_projection, f"{at}.out_proj")
            self._copy_norm(block.self_attention_norm, f"{at}_layer_norm")

            if side == "decoder":
                at, ours = f"{layer}.encoder_attn", block.cross_attention
                project(ours.query, f"{at}.q_proj")
                project(ours.key_value, f"{at}.k_proj", f"{at}.v_proj")
                project(ours.output_projection, f"{at}.out_proj")
                self._copy_norm(block.cross_attention_norm, f"{at}_layer_norm")

            project(block.feed_forward.expansion, f"{layer}.fc1")
            project(block.feed_forward.contraction, f"{layer}.fc2")
            self._copy_norm(block.feed_forward_norm, f"{layer}.final_layer_norm")

    def _copy_norm(self, norm: Any, name: str) -> None:
        self._weights.copy(norm.gamma, f"{name}.weight")
        self._weights.copy(norm.beta, f"{name}.bias")


class T5:
    """T5 (Raffel et al. 2020), and its version 1.1, as options and weights of our Transformer."""

    def __init__(self, config: T5Config, weights: Weights) -> None:
        self._config = config
        self._weights = weights

    def architecture(self, of_decoder: bool) -> Architecture:
        config = self._config
        scales = config.scale_decoder_outputs
        scales = config.tie_word_embeddings if scales is None else scales
        return Architecture(
            model_size=config.d_model,
            feed_forward_size=config.d_ff,
            heads=config.num_heads,
            head_size=config.d_kv,
            encoder_layers=config.num_layers,
            decoder_layers=config.num_decoder_layers or config.num_layers,
            normalization="rms",
            norm_first=True,
            norm_epsilon=config.layer_norm_epsilon,
            positions="relative",
            position_buckets=config.relative_attention_num_buckets,
            max_distance=config.relative_attention_max_distance,
            activation=_ACTIVATIONS[config.feed_forward_proj],
            gated=config.feed_forward_proj.startswith("gated-"),
            biases=False,
            scale_attention=False,
            scale_source_embeddings=False,
            scale_target_embeddings=False,
            output_scale=config.d_model**-0.5 if scales else 1.0,
            dropout=config.dropout_rate,
        )

    def tables(self) -> Tables:
        names = ["shared.weight", "encoder.embed_tokens.weight", "decoder.embed_tokens.weight"]
        shared = self._weights.first_of(names, (self._config.vocab_size, self._config.d_model))
        # Transformers 5 calls every T5 tied, and marks one with its own head by not scaling.
        tied = self._config.tie_word_embeddings and self._config.scale_decoder_outputs is not False
        return Tables(shared, shared, self._weights.output_table(shared, tied))

    def fill(self, stack: Any, side: str) -> None:
        """`side` is "encoder" or "decoder"."""
        copy, project = self._weights.copy, self._weights.copy_projection
        positions = f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"
        copy(stack.relative_positions.biases, positions)
        copy(stack.final_norm.gamma, f"{side}.final_layer_norm.weight")
        for number, block in enumerate(stack.blocks):
            sublayers = (f"{side}.block.{number}.layer.{index}" for index in range(3))

            at, ours = next(sublayers), block.self_attention
            copy(block.self_attention_norm.gamma, f"{at}.layer_norm.weight")
            project(ours.query_key_value, *(f"{at}.SelfAttention.{part}" for part in "qkv"))
            project(ours.output_projection, f"{at}.SelfAttention.o")

            if side == "decoder":
                at, ours = next(sublayers), block.cross_attention
                copy(block.cross_attention_norm.gamma, f"{at}.layer_norm.weight")
                project(ours.query, f"{at}.EncDecAttention.q")
                project(ours.key_value, f"{at}.EncDecAttention.k", f"{at}.EncDecAttention.v")
                project(ours.output_projection, f"{at}.EncDecAttention.o")

            at, ours = next(sublayers), block.feed_forward
            inner = ("wi_0", "wi_1") if stack.architecture.gated else ("wi",)
            copy(block.feed_forward_norm.gamma, f"{at}.layer_norm.weight")
            project(ours.expansion, *(f"{at}.DenseReluDense.{part}" for part in inner))
            project(ours.contraction, f"{at}.DenseReluDense.wo")
