"""How long a translation may be, and how finished hypotheses of different lengths compare."""

import math

from keras import ops

from nmt_keras_ol.model.products import Tensor
from nmt_keras_ol.settings.search import SearchSettings


class Ranking:
    def __init__(self, settings: SearchSettings) -> None:
        self._settings = settings

    def length_limits(self, source_length: Tensor) -> tuple[Tensor, Tensor]:
        """The fewest and the most tokens of a translation. `source_length` counts the EOS."""
        settings, length = self._settings, ops.cast(source_length, "float32")
        most = ops.cast(length * settings.maxlen_given_x_factor, "int32") + settings.maxlen_spare
        if settings.max_output_text_len_test:
            most = ops.minimum(most, settings.max_output_text_len_test)
        fewest = ops.zeros_like(most)
        if settings.minlen_given_x:
            fewest = ops.cast(length / settings.minlen_given_x_factor, "int32")
        return ops.maximum(ops.minimum(fewest, most), 1), ops.maximum(most, 1)

    def bound(self, source_length: int) -> int:
        """No fewer than the most tokens, as a plain number."""
        settings = self._settings
        most = math.ceil(source_length * settings.maxlen_given_x_factor) + settings.maxlen_spare
        return min(most, settings.max_output_text_len_test or most)

    def normalized(self, log_probability: Tensor, length: Tensor) -> Tensor:
        settings, length = self._settings, ops.cast(length, "float32")
        if settings.length_penalty:  # Wu et al. 2016, section 7
            return log_probability / ((5.0 + length) / 6.0) ** settings.length_norm_factor
        if settings.normalize_sampling and not settings.coverage_penalty:
            return log_probability / length**settings.alpha_factor
        return log_probability

    def coverage_penalty(self, coverage: Tensor, real: Tensor) -> Tensor:
        """At most 0. `coverage` is the attention that each source token has had, in all."""
        shortfall = ops.log(ops.clip(coverage, 1e-10, 1.0)) * real[:, None, :]
        return self._settings.coverage_norm_factor * ops.sum(shortfall, axis=2)
