"""The keys of MODE=serve."""

import base64
import binascii
from typing import Annotated, Any

from pydantic import Field, field_validator

from nmt_keras_ol.settings.group import Count, Group, Location

SECRET_KEYS = ("API_KEY", "WEBHOOK_SECRET")
DEFAULT_PROFILE = "default"
ProfileName = Annotated[str, Field(pattern=r"^\w[\w.-]*$", max_length=64)]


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
    """A TMX file to learn from whenever it changes, or {profile: file}."""
    max_profiles: Count = 8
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
