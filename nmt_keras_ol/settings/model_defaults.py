"""The values that a checkpoint brings for keys that are left unset."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from nmt_keras_ol.settings.group import Group

AnyGroup = TypeVar("AnyGroup", bound=Group)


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
