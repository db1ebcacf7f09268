"""Keys that were typed for a command which will not read them."""

from collections.abc import Collection, Iterator

from nmt_keras_ol.settings.loading import Settings
from nmt_keras_ol.settings.online import KEYS_OF_RULE

_KEYS_OF_MODE = {
    "reproduce": [
        "TASKS",
        "GRID",
        "GRID_WIDENINGS",
        "SEEDS",
        "DEV_LINES",
        "TEST_LINES",
        "JOBS",
        "DASK_ADDRESS",
    ],
    "download": ["CORPUS", "CORPUS_MIRROR"],
}


def idle_key_warnings(settings: Settings, typed_keys: Collection[str]) -> Iterator[str]:
    """A config file is not checked, since it serves many commands."""
    modes, rule = settings.run.mode, settings.online.online_optimizer
    for key in typed_keys:
        for mode, keys in _KEYS_OF_MODE.items():
            if key in keys and mode not in modes:
                yield f"{key} has no effect here: only MODE={mode} reads it"
        rules = [name for name, keys in KEYS_OF_RULE.items() if key.lower() in keys]
        if rules and rule not in rules and "reproduce" not in modes:
            yield f"{key} has no effect with ONLINE_OPTIMIZER={rule}: it is for {', '.join(rules)}"
