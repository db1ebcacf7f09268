"""T5 (Raffel et al. 2020), and its version 1.1, as options and weights of our Transformer."""

from typing import Any

from nmt_keras_ol.hub.configs import T5Config
from nmt_keras_ol.model.pretrained.weights import Tables, Weights
from nmt_keras_ol.model.transformer.architecture import Architecture

_ACTIVATIONS: dict[str, Any] = {
    "relu": "relu",
    "gelu": "gelu",
    "gated-relu": "relu",
    "gated-gelu": "gelu_tanh",
    "gated-silu": "swish",
}


class T5:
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
