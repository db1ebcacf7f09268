"""Marian, of which the OPUS-MT models are, as options and weights of our Transformer."""

from typing import Any

from nmt_keras_ol.hub.configs import MarianConfig
from nmt_keras_ol.model.pretrained.weights import Tables, Weights
from nmt_keras_ol.model.transformer.architecture import Architecture

_ACTIVATIONS: dict[str, Any] = {
    "relu": "relu",
    "swish": "swish",
    "silu": "swish",
    "gelu": "gelu",
    "gelu_new": "gelu_tanh",
}


class Marian:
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
