"""What a checkpoint says about its text, read without starting Keras."""

import json
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.settings.model_defaults import ModelDefaults

# The second added Transformers, and the third the text layer's identity. All load as they are.
CHECKPOINT_FORMAT = 3


@dataclass(frozen=True)
class Origin:
    """The public model that a checkpoint was converted from."""

    name: str
    licence: str | None


class ModelText(NamedTuple):
    languages: tuple[str, str]
    tokenization: str
    defaults: ModelDefaults = ModelDefaults()
    origin: Origin | None = None
    is_transformer: bool = False  # An ensemble is one if all its members are.


def read_model_text(path: Path) -> ModelText:
    """A checkpoint's languages and defaults. A foreign file or a newer format is refused."""
    configs, kinds = [], set()

    def collect(node: dict[str, Any]) -> dict[str, Any]:
        if node.get("registered_name") == "nmt_keras_ol>Text":
            configs.append(node["config"])
        kinds.add(str(node.get("registered_name")))
        return node

    if not path.is_file():
        raise InputError(f"{path}: there is no such checkpoint file")
    try:
        with zipfile.ZipFile(path) as archive:
            json.loads(archive.read("config.json"), object_hook=collect)
    except (KeyError, ValueError, zipfile.BadZipFile):
        raise InputError(f"{path} is not a .keras checkpoint, or is cut short") from None
    if not configs:
        raise InputError(f"{path} is a Keras model, but not a translator of nmt-keras-ol")
    if (version := configs[0]["format_version"]) > CHECKPOINT_FORMAT:
        raise InputError(
            f"{path}: its format is {version} and this version reads up to {CHECKPOINT_FORMAT}: "
            "upgrade nmt-keras-ol"
        )
    source, target = configs[0]["languages"]
    defaults, origin = configs[0].get("defaults", {}), configs[0].get("origin")
    return ModelText(
        (source, target),
        configs[0]["tokenization"],
        ModelDefaults(**defaults),
        Origin(**origin) if origin else None,
        "nmt_keras_ol>TransformerDecoder" in kinds and "nmt_keras_ol>Decoder" not in kinds,
    )
