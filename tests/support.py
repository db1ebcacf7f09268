"""Small models and files that many tests need."""

import functools
import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np

from nmt_keras_ol.settings.loading import validate
from nmt_keras_ol.text.corpora.sample import sample_pairs
from nmt_keras_ol.training.vocabulary import learn_codec

ROOT = Path(__file__).parent.parent
AWKWARD = ROOT / "tests" / "data" / "awkward.en"

# Every size differs, so that a transposed or swapped matrix cannot pass.
SIZES = dict(
    input_vocabulary_size=330,
    output_vocabulary_size=340,
    source_text_embedding_size=6,
    target_text_embedding_size=7,
    encoder_hidden_size=4,
    decoder_hidden_size=5,
    attention_size=3,
    skip_vectors_hidden_size=9,
)
VARIANTS = {
    "thesis": {},
    "conditional-tied": dict(
        decoder_rnn_type="ConditionalLSTM",
        tie_embeddings=True,
        tie_output_layer=True,
        source_text_embedding_size=7,
        dropout_p=0.2,
    ),
    "gru-dot-words": dict(
        encoder_rnn_type="GRU",
        decoder_rnn_type="GRU",
        attention_mode="dot",
        bidirectional_merge_mode="sum",
        batch_normalization_mode=0,
        tokenization_method="moses",
        attention_dropout_p=0.2,
        use_noise=False,
    ),
    "deep-conditional-gru-characters": dict(
        decoder_rnn_type="ConditionalGRU",
        gru_reset_after=False,
        attention_mode="scaled-dot",
        n_layers_encoder=2,
        n_layers_decoder=2,
        bidirectional_encoder=False,
        bidirectional_merge_mode="ave",
        tokenization_method="characters",
        recurrent_dropout_p=0.2,
        recurrent_input_dropout_p=0.1,
        scale_source_word_embeddings=True,
        use_noise=False,
    ),
}
TRANSFORMER = dict(
    model_type="Transformer",
    model_size=12,
    ff_size=10,
    n_heads=3,
    multihead_attention_activation="tanh",
    n_layers_decoder=2,
    dropout_p=0.1,
    attention_dropout_p=0.1,
)
# Small architectures with the options of the public models.
_SHAPE = dict(model_size=9, feed_forward_size=7, heads=2, head_size=5, dropout=0.1)
ARCHITECTURES = {
    "t5": dict(
        **_SHAPE,
        encoder_layers=2,
        decoder_layers=1,
        normalization="rms",
        norm_first=True,
        positions="relative",
        position_buckets=8,
        max_distance=6,
        activation="gelu_tanh",
        gated=True,
        biases=False,
        scale_attention=False,
        output_scale=0.3,
        output_bias=False,
        source_prefix=(7, 9),
    ),
    "marian": dict(
        **_SHAPE, encoder_layers=1, decoder_layers=1, activation="swish", zero_start=True
    ),
}
KINDS = [*VARIANTS, "transformer", *ARCHITECTURES, "ensemble"]
# Keys for the command line: a model that trains in moments.
TINY = {key.upper(): value for key, value in SIZES.items()} | dict(BATCH_SIZE=8, BEAM_SIZE=2)
# Half the weights, and so two thirds of the tracing, for tests that are not about the network.
BARE = dict(USE_BATCH_NORMALIZATION=False, USE_NOISE=False)
# An untrained model never ends a sentence, and its curve shows nothing.
BRIEF = dict(MAX_OUTPUT_TEXT_LEN_TEST=3, PLOT_EVALUATION=False)
# The environment of a process that runs on JAX, and compiles quickly.
JAX = dict(KERAS_BACKEND="jax", JAX_PLATFORMS="cpu", JAX_DISABLE_MOST_OPTIMIZATIONS="1")
if version("jaxlib").startswith("0.10."):  # XLA stops at a flag that it does not know.
    JAX["XLA_FLAGS"] = "--xla_cpu_use_fusion_emitters=false"  # A third of the time to compile
# Importing and tracing make millions of objects, which the collector would keep visiting.
_FEW_COLLECTIONS = "import atexit, gc; gc.set_threshold(100_000); atexit.register(gc.freeze)\n"

SOURCES = ["Open the cover and the cover.", "Close.", "Check the green tray to clean the lid."]
TARGETS = ["Ouvrez le capot et le capot.", "Fermez la porte bleue maintenant.", "Vérifiez."]


@functools.cache
def sample_text(split="train"):
    return tuple(map(list, zip(*sample_pairs(split), strict=True)))


@functools.cache
def _codec(vocabulary, joint):
    return learn_codec(sample_pairs("train")[:300], ("en", "fr"), vocabulary, joint)


def small_codec():
    return _codec(validate(TINY).vocabulary, False)


def random_model(variant="thesis", seed=0, **changes):
    """All weights are random: zero biases would let a padding fault pass by accident."""
    from nmt_keras_ol.model.ensemble import ensemble
    from nmt_keras_ol.model.graph import build_model, build_transformer, seed_noise
    from nmt_keras_ol.model.transformer.architecture import Architecture

    if variant == "ensemble":
        recurrent = random_model(use_batch_normalization=False, bidirectional_encoder=False)
        return ensemble([recurrent, random_model("transformer", 1, n_layers_decoder=1)], [1, 2])
    keys = SIZES | (VARIANTS | {"transformer": TRANSFORMER}).get(variant, {}) | changes
    settings = validate({key.upper(): value for key, value in keys.items()})
    joint = settings.network.tie_embeddings or variant in ARCHITECTURES
    codec = _codec(settings.vocabulary, joint)
    if variant in ARCHITECTURES:
        model = build_transformer(Architecture(**ARCHITECTURES[variant]), codec)
    else:
        model = build_model(settings.network, codec)
    random = np.random.default_rng(seed)
    for weight in model.weights:
        values = random.normal(0, 0.5, weight.shape)
        weight.assign(1 + values**2 if "variance" in weight.name else values)
    seed_noise(model, seed)
    return model


def write(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(f"{line}\n" for line in lines).encode())
    return path


def read(path):
    return path.read_bytes().decode().split("\n")[:-1]


def write_corpus(folder, train=40, dev=4, test=6):
    for split, count in {"train": train, "dev": dev, "test": test}.items():
        for language, lines in zip(("en", "fr"), sample_text(split), strict=True):
            write(folder / f"{split}.{language}", lines[:count])
    return folder


def arguments(**keys):
    return [f"{key}={value}" for key, value in keys.items()]


def stored_weights(path):
    from nmt_keras_ol.model.checkpoint import load_model

    return load_model(path).get_weights()


def run_python(program, *argv, **environment):
    """Start a program in a new process that can import the package."""
    if environment.keys().isdisjoint(JAX):  # Most users lack JAX, which TensorFlow would import.
        program = f"import sys; sys.modules['jax'] = None\n{program}"
    return subprocess.Popen(
        [sys.executable, "-c", _FEW_COLLECTIONS + program, *map(str, argv)],
        env={**os.environ, "PYTHONPATH": str(ROOT), **environment},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def output_of(process):
    try:
        output, log = process.communicate(timeout=240)
    finally:
        process.kill()
    assert process.returncode == 0, log
    return output


def assert_same_weights(found, wanted, tolerance=0.0):
    for left, right in zip(found, wanted, strict=True):
        np.testing.assert_allclose(left, right, rtol=0, atol=tolerance, equal_nan=False)


def distance(left, right):
    squares = (np.sum((a.astype(float) - b) ** 2) for a, b in zip(left, right, strict=True))
    return float(np.sqrt(sum(squares)))
