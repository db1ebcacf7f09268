"""Neural machine translation that learns from each post-edit.

The public names are those in `__all__`, the layers that `nmt_keras_ol.model` registers,
`nmt_keras_ol.optimizers`, and `nmt_keras_ol.online.losses.RankingLoss`. They load on first use, so
this import does not start TensorFlow.
"""

import importlib
import os
import platform
from typing import TYPE_CHECKING, Any

import wrapt

from nmt_keras_ol.errors import InputError

if TYPE_CHECKING:
    from nmt_keras_ol.adaptation.checks.finding import Finding
    from nmt_keras_ol.adaptation.terms.term import Term
    from nmt_keras_ol.decoding.alignment import Alignment
    from nmt_keras_ol.decoding.hypothesis import Hypothesis
    from nmt_keras_ol.formats.glossaries.reading import read_glossary
    from nmt_keras_ol.formats.pair_files import read_pairs
    from nmt_keras_ol.online.learner import OnlineLearner
    from nmt_keras_ol.online.weight_learner import Update
    from nmt_keras_ol.translator import Translator

__version__ = "0.3.0"
__all__ = [
    "Alignment",
    "Finding",
    "Hypothesis",
    "InputError",
    "OnlineLearner",
    "Term",
    "Translator",
    "Update",
    "read_glossary",
    "read_pairs",
]

# TensorFlow reads this once, on import, and leaves oneDNN off on AMD processors without it.
if platform.machine().lower() in ("x86_64", "amd64"):
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
# It would also take a GPU's whole memory at once, and so would JAX.
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

# So that `keras.saving.load_model` knows the layers, whichever package is imported first.
wrapt.register_post_import_hook(lambda _: importlib.import_module(f"{__name__}.model"), "keras")

_HOMES = {
    "Alignment": "decoding.alignment",
    "Finding": "adaptation.checks.finding",
    "Hypothesis": "decoding.hypothesis",
    "OnlineLearner": "online.learner",
    "Term": "adaptation.terms.term",
    "Translator": "translator",
    "Update": "online.weight_learner",
    "read_glossary": "formats.glossaries.reading",
    "read_pairs": "formats.pair_files",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
