"""All that tells one Transformer from another, but for its vocabulary and its weights."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Architecture:
    """A Transformer's shape, by default that of Vaswani et al. 2017. A checkpoint stores it."""

    model_size: int
    feed_forward_size: int
    heads: int
    head_size: int
    encoder_layers: int
    decoder_layers: int

    normalization: Literal["layer", "rms"] = "layer"  # "rms" neither centres nor shifts.
    norm_first: bool = False  # Before each sublayer and after a stack, not after each residual.
    norm_epsilon: float = 1e-5

    # Sinusoids are added to the embeddings, with all sines before all cosines. Relative positions
    # are T5's: a learned bias in self-attention, for each head and bucket of distances.
    positions: Literal["sinusoids", "relative"] = "sinusoids"
    position_buckets: int = 32
    max_distance: int = 128

    activation: Literal["relu", "swish", "gelu", "gelu_tanh"] = "relu"
    gated: bool = False  # The activation is multiplied by a second, linear projection.
    biases: bool = True  # In attention and in the feed-forward layers.
    scale_attention: bool = True  # Divide its scores by √head_size.
    attention_activation: str = "linear"  # On queries, keys and values, as in NMT-Keras.

    tie_embeddings: bool = True  # One table for both languages, scaled as the target's is.
    scale_source_embeddings: bool = True  # By √model_size.
    scale_target_embeddings: bool = True
    zero_start: bool = False  # The decoder starts from zeros, whatever the table holds for BOS.

    # Ids that go before every source, to name the task or the language. The decoder attends to
    # them, but they have no columns in the attention that it gives out.
    source_prefix: tuple[int, ...] = ()

    tie_output: bool = True  # The target's table is also the output layer.
    output_scale: float = 1.0  # A factor on the decoder's output.
    output_bias: bool = True

    dropout: float = 0.0  # On the embeddings, and on each sublayer's output.
    attention_dropout: float = 0.0

    # The decoder layer whose attention, averaged over its heads, serves as the alignment. The
    # default is the last but one, which aligns best in Garg et al. 2019.
    alignment_layer: int = -2
