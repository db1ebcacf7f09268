"""The two starter configs, and the list of all keys, written from the keys' own descriptions."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic.fields import FieldInfo

from nmt_keras_ol.settings.loading import GROUPS

_COMMON: dict[str, Any] = {
    "MODE": ["train", "translate", "online"],
    "SEED": 1,
    "SRC_LAN": "en",
    "TRG_LAN": "fr",
    "TEXT_FILES": {"train": "train.", "val": "dev.", "test": "test."},
    **dict.fromkeys(["MODEL_PATH", "SOURCE_FILE", "REFERENCE_FILE", "OUTPUT_FILE"]),
    **dict.fromkeys(["BEAM_SIZE", "ONLINE_OPTIMIZER", "ONLINE_LR", "C", "K", "MARGIN"]),
}


def _widths(width: int) -> dict[str, int]:
    parts = ("SOURCE_TEXT_EMBEDDING", "TARGET_TEXT_EMBEDDING", "ENCODER_HIDDEN", "DECODER_HIDDEN")
    return {f"{part}_SIZE": width for part in parts}


SAMPLE: dict[str, Any] = {
    **_COMMON,
    "DATA_ROOT_PATH": None,
    "STORE_PATH": "trained_models",
    "INPUT_VOCABULARY_SIZE": 600,
    "OUTPUT_VOCABULARY_SIZE": 600,
    **_widths(64),
    "LR": 0.005,
    "LABEL_SMOOTHING": 0.1,
    "BATCH_SIZE": 32,
    "MAX_EPOCH": 8,
}
REAL: dict[str, Any] = {
    **_COMMON,
    "DATA_ROOT_PATH": "corpus",
    "STORE_PATH": "trained_models/real",
    "OUTPUT_VOCABULARY_SIZE": 4000,
    **_widths(256),
    "DECODER_RNN_TYPE": "ConditionalLSTM",
    "TIE_EMBEDDINGS": True,
    "TIE_OUTPUT_LAYER": True,
    "USE_NOISE": False,
    "DROPOUT_P": 0.1,
    "LR": 0.002,
    "WARMUP_EPOCHS": 0.4,
    "ANNEAL_EPOCHS": (4, 9),
    "LABEL_SMOOTHING": 0.1,
    "BATCH_SIZE": 48,
    "MAX_EPOCH": 9,
}
STARTERS = {
    "sample": (SAMPLE, "A tiny model for the synthetic sample. It is too small for real text."),
    "real": (REAL, "A model for real text. Change DATA_ROOT_PATH, SRC_LAN and TRG_LAN."),
}


def has_a_starters_rate(parameters: Mapping[str, Any]) -> bool:
    """Whether LR and the network that it was chosen for are still as a starter config has them."""
    return any(
        all(parameters.get(key) == starter[key] for key in ("LR", *_widths(0)))
        for starter, _ in STARTERS.values()
    )


def starter_config(name: str) -> str:
    """The text of a config file, grouped, with a comment for each key."""
    parameters, purpose = STARTERS[name]
    groups = []
    for title, fields in key_groups():
        if keys := [key for key in fields if key in parameters]:
            lines = [f"# ---- {title}"]
            for key in keys:
                value = repr(parameters[key]).replace("'", '"')
                lines += [f"# {fields[key].description}", f"{key}={value},"]
            groups.append("".join(f"        {line}\n" for line in lines))
    return (
        f'"""{purpose}\n\nNone leaves a key unset. KEY=VALUE on the command line overrides this '
        'file; --keys lists every key.\n"""\n\n\n'
        "def load_parameters() -> dict[str, object]:\n    return dict(\n"
        + "".join(groups)
        + "    )\n"
    )


def key_listing() -> str:
    """Every key with its default and its meaning."""
    lines = []
    for title, fields in key_groups():
        lines.append(f"\n{title}")
        lines += [f"  {key}={shown_default(f)}\n      {f.description}" for key, f in fields.items()]
    return "\n".join(lines).lstrip()


def key_groups() -> Iterator[tuple[str | None, Mapping[str, FieldInfo]]]:
    for group in GROUPS.values():
        yield group.__doc__, {name.upper(): field for name, field in group.model_fields.items()}


def shown_default(field: FieldInfo) -> str:
    return repr(str(field.default) if isinstance(field.default, Path) else field.default)
