"""What config.json says of a T5 or a Marian. A missing key has the value that the hub gives it."""

import re
from typing import Literal, NamedTuple

import yaml
from pydantic import BaseModel, PositiveInt, ValidationError

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.hub.folder import CONFIG, Folder


class T5Task(BaseModel):
    prefix: str = ""


class T5Config(BaseModel):
    model_type: Literal["t5"]
    vocab_size: PositiveInt = 32128
    d_model: PositiveInt = 512
    d_kv: PositiveInt = 64
    d_ff: PositiveInt = 2048
    num_heads: PositiveInt = 8
    num_layers: PositiveInt = 6
    num_decoder_layers: PositiveInt | None = None
    relative_attention_num_buckets: PositiveInt = 32
    relative_attention_max_distance: PositiveInt = 128
    feed_forward_proj: Literal["relu", "gelu", "gated-gelu", "gated-relu", "gated-silu"] = "relu"
    layer_norm_epsilon: float = 1e-6
    dropout_rate: float = 0.1
    tie_word_embeddings: bool = True
    scale_decoder_outputs: bool | None = None
    pad_token_id: int = 0
    eos_token_id: int = 1
    decoder_start_token_id: int | None = None
    task_specific_params: dict[str, T5Task] | None = None


class MarianConfig(BaseModel):
    model_type: Literal["marian"]
    vocab_size: PositiveInt = 58101
    decoder_vocab_size: PositiveInt | None = None
    d_model: PositiveInt = 1024
    encoder_layers: PositiveInt = 12
    decoder_layers: PositiveInt = 12
    encoder_attention_heads: PositiveInt = 16
    decoder_attention_heads: PositiveInt = 16
    encoder_ffn_dim: PositiveInt = 4096
    decoder_ffn_dim: PositiveInt = 4096
    activation_function: Literal["relu", "swish", "silu", "gelu", "gelu_new"] = "gelu"
    dropout: float = 0.1
    scale_embedding: bool = False
    share_encoder_decoder_embeddings: bool = True
    tie_word_embeddings: bool = True
    pad_token_id: int = 58100
    eos_token_id: int = 0
    decoder_start_token_id: int | None = None


Config = T5Config | MarianConfig
_KINDS: dict[str, type[Config]] = {"t5": T5Config, "marian": MarianConfig}


def read_config(folder: Folder) -> Config:
    content = folder.read_json(CONFIG)
    kind = str(content.get("model_type", "unknown"))
    if kind not in _KINDS:
        raise InputError(
            f"{folder.name} has the architecture {kind}: only Marian (OPUS-MT) and T5 are read"
        )
    try:
        return _KINDS[kind].model_validate(content)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(
            f"{folder.name}: {problem['loc'][0]}={problem['input']!r} in its {CONFIG} is not "
            f"supported ({problem['msg']})"
        ) from None


class Card(NamedTuple):
    """What the model card states."""

    licence: str | None = None
    languages: tuple[str, ...] = ()


def read_card(folder: Folder) -> Card:
    if not folder.has("README.md"):
        return Card()
    text = folder.file("README.md").read_text("utf-8-sig", "replace")
    header = re.match(r"\s*---\n(.*?)\n---[ \t]*$", text, re.DOTALL | re.MULTILINE)
    try:
        stated = dict(yaml.safe_load(header[1])) if header else {}
    except (TypeError, ValueError, yaml.YAMLError):
        return Card()
    # YAML reads Norwegian's code as False.
    languages = ("no" if code is False else str(code) for code in _listed(stated.get("language")))
    return Card(", ".join(map(str, _listed(stated.get("license")))) or None, tuple(languages))


def _listed(value: object) -> list[object]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]
