"""What all groups of settings have in common."""

from collections.abc import Mapping
from typing import Annotated, Any, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


class Group(BaseModel):
    """A few related keys. A field `beam_size` is the key `BEAM_SIZE`; its docstring is its help."""

    model_config = ConfigDict(
        alias_generator=str.upper,
        allow_inf_nan=False,
        extra="forbid",
        frozen=True,
        populate_by_name=True,
        use_attribute_docstrings=True,
    )


def any_case(choices: Any, synonyms: Mapping[str, str] | None = None) -> BeforeValidator:
    """Accept the members of a `Literal`, and their synonyms, in any letter case."""
    spellings = {choice.lower(): choice for choice in get_args(choices)} | dict(synonyms or {})
    return BeforeValidator(lambda value: spellings.get(str(value).lower(), value))


Count = Annotated[int, Field(gt=0, strict=True)]
Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Fraction = Annotated[float, Field(ge=0, lt=1)]
