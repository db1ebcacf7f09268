"""The values that a checkpoint brings for keys that are left unset."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from nmt_keras_ol.settings.group import Group

AnyGroup = TypeVar("AnyGroup", bound=Group)
# What a public model takes into its checkpoint, in the form of `ModelDefaults`
_TRANSFORMER: dict[str, Any] = {
    "keys": {"ONLINE_OPTIMIZER": "Adam", "BEAM_SIZE": 4},
    "rules": {
        "SGD": {"ONLINE_LR": 0.0005},
        "Momentum": {"ONLINE_LR": 5e-05},
        "Adagrad": {"ONLINE_LR": 0.0003},
        "Adadelta": {"ONLINE_LR": 0.3},
        "Adam": {"ONLINE_LR": 0.0001},
        "PAS": {"ONLINE_LR": 0.01, "C": 0.0001},
        "PPAS": {"ONLINE_LR": 0.01, "C": 0.0001},
        "PAR": {"ONLINE_LR": 1e-06, "C": 0.01},
        "SoftPPAS": {"ONLINE_LR": 0.01, "C": 0.03, "HYPOTHESIS_WEIGHT": 0.0},
    },
    "rules_with_memory": {"Adam": {"ONLINE_LR": 0.0001, "ONLINE_PULL": 0.0}},
    "training_rates": {"Adam": 0.0001, "Adamax": 0.0001, "Nadam": 0.0001, "RMSprop": 0.0001},
}
DEFAULTS = {"t5": _TRANSFORMER, "marian": _TRANSFORMER}


@dataclass(frozen=True)
class ModelDefaults:
    """A checkpoint's own defaults, as plain JSON. A model that was trained here has none.

    Attributes:
        keys: Keys of search and of online learning, such as BEAM_SIZE or MEMORY_STRENGTH.
        rules: For each online rule, its ONLINE_LR, C, HYPOTHESIS_WEIGHT and ONLINE_PULL.
        rules_with_memory: Those of them that differ with MEMORY=True.
        training_rates: LR for each OPTIMIZER.
    """

    keys: Mapping[str, Any] = field(default_factory=dict)
    rules: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    rules_with_memory: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    training_rates: Mapping[str, float] = field(default_factory=dict)

    def fill(self, group: AnyGroup) -> AnyGroup:
        unset = set(type(group).model_fields) - group.model_fields_set
        own = {key.lower(): value for key, value in self.keys.items() if key.lower() in unset}
        return group.model_copy(update=own)

    def of_rule(self, rule: str, with_memory: bool) -> dict[str, float]:
        changes = self.rules_with_memory.get(rule, {}) if with_memory else {}
        return {key.lower(): value for key, value in {**self.rules[rule], **changes}.items()}
