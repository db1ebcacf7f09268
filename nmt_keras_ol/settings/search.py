"""The keys of beam search."""

from typing import Annotated

from pydantic import Field

from nmt_keras_ol.settings.group import Count, Group, NonNegative


class SearchSettings(Group):
    """Search"""

    beam_size: Annotated[int, Field(gt=0, le=1000, strict=True)] = 6
    """Hypotheses kept at each step."""
    normalize_sampling: bool = True
    """Rank finished hypotheses by log-probability / length ** ALPHA_FACTOR."""
    alpha_factor: NonNegative = 1.0
    """The exponent of that normalisation."""
    maxlen_given_x_factor: Annotated[float, Field(gt=0, le=100)] = 2.0
    """A translation has at most this many subwords for each of the source's, plus 10."""
    max_output_text_len_test: Count | None = None
    """A fixed limit on a translation's subwords, on top of that. None: no other limit."""
