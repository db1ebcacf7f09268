"""What the check reports."""

from typing import Literal, NamedTuple

Kind = Literal["untranslated", "omitted", "invented", "repeated", "number", "name", "mark", "term"]


class Finding(NamedTuple):
    """Something that is probably wrong with a translation. `message` is one line, for a person."""

    kind: Kind
    message: str
