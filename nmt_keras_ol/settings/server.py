"""The keys of MODE=serve."""

import base64
import binascii
import re
from typing import Annotated, Any

from pydantic import Field, field_validator

from nmt_keras_ol.settings.group import Count, Group, Location

SECRET_KEYS = ("API_KEY", "WEBHOOK_SECRET")
DEFAULT_PROFILE = "default"
ProfileName = Annotated[str, Field(pattern=r"^\w[\w.-]*$", max_length=64)]
# No further pair takes these over from the first.
FIRST_PAIRS_KEYS = (
    "GLOSSARY_FILES", "LANGUAGE_PAIRS", "MAPPING", "MEMORY_FILES", "MODEL_WEIGHTS",
    "RELOAD", "WATCH_FILES",
)  # fmt: skip
_WHOLE_SERVERS_KEYS = (
    *SECRET_KEYS, "HOST", "LANGUAGE_PAIRS", "MODE", "PORT", "SRC_LAN", "STORE_PATH", "TRG_LAN",
)  # fmt: skip


def pair_name(languages: tuple[str, str]) -> str:
    """`en-pt_BR`: the only hyphen is between the two."""
    return "-".join(language.replace("-", "_") for language in languages)


class ServerSettings(Group):
    """The server"""

    host: Annotated[str, Field(min_length=1)] = "127.0.0.1"
    """The address to listen on. Any but this machine's own needs API_KEY."""
    port: Annotated[int, Field(ge=0, le=65535, strict=True)] = 8000
    """The port. 0 takes a free one."""
    api_key: str | None = None
    """What every client must send. None: none is asked for."""
    webhook_secret: str | None = None
    """The secret of Weblate's webhook, in base64. None: no webhook is accepted."""
    watch_files: dict[ProfileName, Location] | None = None
    """A TMX or XLIFF file, or a folder of XLIFF, to learn at each save; or {profile: file}."""
    language_pairs: dict[str, dict[str, Any]] | None = None
    """Further pairs to serve: [en-de,de-en], or {pair: its model, or a dict of its own keys}."""
    max_profiles: Count = 16
    """Profiles kept in memory. The one unused for longest is put away, and loses nothing."""

    @field_validator("api_key")
    @classmethod
    def _fits_in_a_header(cls, key: str) -> str:
        if not (key and key.isascii() and key.isprintable() and " " not in key):
            raise ValueError("use ASCII letters, digits and punctuation, with no space")
        return key

    @field_validator("webhook_secret")
    @classmethod
    def _is_base64(cls, secret: str) -> str:
        try:
            if base64.b64decode(secret.removeprefix("whsec_"), validate=True):
                return secret
        except (binascii.Error, ValueError):
            pass
        raise ValueError("it must be base64, as in Weblate. Make one with: openssl rand -base64 32")

    @field_validator("watch_files", mode="before")
    @classmethod
    def _one_file_is_the_default_profiles(cls, value: Any) -> Any:
        value = value[0] if isinstance(value, list) and len(value) == 1 else value
        return value if isinstance(value, dict) else {DEFAULT_PROFILE: value}

    @field_validator("language_pairs", mode="before")
    @classmethod
    def _each_pair_has_its_keys(cls, value: Any) -> Any:
        if isinstance(value, str):
            value = [name.strip() for name in value.strip("[]").split(",")]
        if isinstance(value, list | tuple):
            value = {str(name): {} for name in value}
        if not isinstance(value, dict):
            raise ValueError("write [en-de,de-en], or a dict")
        return {name: _keys_of_pair(name, given) for name, given in value.items()}


def _keys_of_pair(name: Any, given: Any) -> dict[str, Any]:
    if not re.fullmatch(r"\w+-\w+", str(name), re.ASCII):
        raise ValueError(f"{name} is not the name of a pair, such as en-de or en-pt_BR")
    keys = given if isinstance(given, dict) else {"MODEL_PATH": given}
    for key in keys:
        if key in _WHOLE_SERVERS_KEYS:
            raise ValueError(f"{name} cannot have its own {key}")
    return keys
