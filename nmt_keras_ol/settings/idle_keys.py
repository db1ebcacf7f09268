"""Keys that were typed for a command which will not read them."""

from collections.abc import Collection, Iterator

from nmt_keras_ol.settings.experiment import ExperimentSettings
from nmt_keras_ol.settings.loading import Settings
from nmt_keras_ol.settings.online import KEYS_OF_RULE

_EXPERIMENT_KEYS = [name.upper() for name in ExperimentSettings.model_fields]


def idle_key_warnings(settings: Settings, typed_keys: Collection[str]) -> Iterator[str]:
    """A warning for each such key. A config file is not checked, since it serves many commands."""
    modes, rule = settings.run.mode, settings.online.online_optimizer
    for key in typed_keys:
        readers = ["download", "reproduce"] if key.startswith("CORPUS") else ["reproduce"]
        if key in _EXPERIMENT_KEYS and not {*readers} & {*modes}:
            yield f"{key} has no effect here: only MODE={' or '.join(readers)} reads it"
        rules = [name for name, keys in KEYS_OF_RULE.items() if key.lower() in keys]
        is_read = rule in rules or key.lower() in settings.online.own_arguments
        if rules and not is_read and "reproduce" not in modes:
            yield f"{key} has no effect with ONLINE_OPTIMIZER={rule}: it is for {', '.join(rules)}"
