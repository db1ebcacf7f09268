"""The defaults that a public model takes into its checkpoint. See `ModelDefaults` for the form."""

from typing import Any

_TRANSFORMER: dict[str, Any] = {
    "keys": {"ONLINE_OPTIMIZER": "Adam", "BEAM_SIZE": 4},
    "rules": {
        "SGD": {"ONLINE_LR": 0.001},
        "Momentum": {"ONLINE_LR": 0.0001},
        "Adagrad": {"ONLINE_LR": 0.001},
        "Adadelta": {"ONLINE_LR": 0.1},
        "Adam": {"ONLINE_LR": 0.0001},
        "PAS": {"ONLINE_LR": 0.01, "C": 0.1},
        "PPAS": {"ONLINE_LR": 0.01, "C": 0.1},
        "PAR": {"ONLINE_LR": 0.001, "C": 0.01},
        "SoftPPAS": {"ONLINE_LR": 0.01, "C": 0.3, "HYPOTHESIS_WEIGHT": 0.0},
    },
    "rules_with_memory": {"Adam": {"ONLINE_LR": 0.0001, "ONLINE_PULL": 0.0}},
    "training_rates": {"Adam": 0.0001, "Adamax": 0.0001, "Nadam": 0.0001, "RMSprop": 0.0001},
}
DEFAULTS = {"t5": _TRANSFORMER, "marian": _TRANSFORMER}
