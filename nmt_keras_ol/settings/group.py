"""What all groups of settings have in common."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field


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
Whole = Annotated[int, Field(ge=0, strict=True)]
Seed = Annotated[int, Field(ge=0, lt=2**31, strict=True)]
Location = Annotated[
    Path,
    BeforeValidator(lambda value: str(value) if type(value) in (int, float) else value),
    AfterValidator(Path.expanduser),
]


def _as_list(value: Any) -> Any:
    # A shell strips the quotes of KEY=['a','b'], so [a,b] is a list too.
    if isinstance(value, str) and value.startswith("[") and value.endswith("]"):
        return [item.strip() for item in value[1:-1].split(",")]
    return value if isinstance(value, list | tuple) else [value]


ONE_OR_MORE = (Field(min_length=1), BeforeValidator(_as_list))
