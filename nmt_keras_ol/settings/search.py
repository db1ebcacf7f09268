"""The keys of beam search."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from nmt_keras_ol.settings.group import Count, Group, Location, NonNegative, Positive, Whole


class SearchSettings(Group):
    """Search"""

    beam_size: Annotated[int, Field(gt=0, le=1000, strict=True)] = 6
    """Hypotheses kept at each step."""
    normalize_sampling: bool = True
    """Rank hypotheses by log-probability / length ** ALPHA_FACTOR, unless a penalty is on."""
    alpha_factor: NonNegative = 1.0
    """The exponent of that normalisation."""
    length_penalty: bool = False
    """Rank by log-probability / ((5 + length) / 6) ** LENGTH_NORM_FACTOR instead."""
    length_norm_factor: NonNegative = 0.2
    """The exponent of that penalty."""
    coverage_penalty: bool = False
    """Lower the rank of a hypothesis that leaves source tokens without attention."""
    coverage_norm_factor: NonNegative = 0.2
    """The weight of that penalty."""
    maxlen_given_x_factor: Annotated[float, Field(gt=0, le=100)] = 2.0
    """A translation has at most this many tokens for each of the source's, plus MAXLEN_SPARE."""
    maxlen_spare: Annotated[Whole, Field(le=10_000)] = 8
    """Tokens allowed on top of those."""
    max_output_text_len_test: Count | None = None
    """A fixed limit on a translation's tokens, beside that one. None: no other limit."""
    minlen_given_x: bool = False
    """A translation has at least the source's length over MINLEN_GIVEN_X_FACTOR."""
    minlen_given_x_factor: Positive = 3.0
    """That divisor."""
    pos_unk: bool = True
    """Word-level models replace an unknown word by the source word that had most attention."""
    heuristic: Literal[0, 1, 2] = 0
    """0 copies that word; 1 looks it up in MAPPING; 2 does so only if it starts in lower case."""
    mapping: Location | None = None
    """The dictionary: UTF-8 lines of word, tab, translation; or NMT-Keras's .pkl."""
    protect_markup: bool = True
    """Copy tags, placeholders and addresses, and recase capitals. False: the model sees them."""
    memory_neighbours: Annotated[Whole, Field(le=64)] = 8
    """Similar post-edits whose words vote in search. 0: the memory gives only exact matches."""
    memory_strength: Annotated[float, Field(gt=0, le=1e6)] = 0.25
    """Multiplies their votes. Higher repeats corrections more surely, also where they are wrong."""
    memory_terms: bool = True
    """Learn terms from the memory's post-edits, and use them wherever their source words come."""

    @property
    def dictionary(self) -> Path | None:
        """MAPPING, if it is used."""
        return self.mapping if self.pos_unk and self.heuristic else None

    @model_validator(mode="after")
    def _a_look_up_has_a_dictionary(self) -> Self:
        if self.pos_unk and self.heuristic and not self.mapping:
            raise ValueError(f"HEURISTIC={self.heuristic} needs a dictionary: set MAPPING")
        return self
