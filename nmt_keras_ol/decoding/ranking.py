"""How long a translation may be, and how finished hypotheses of different lengths compare."""

import tensorflow as tf

from nmt_keras_ol.settings.search import SearchSettings


class Ranking:
    def __init__(self, settings: SearchSettings) -> None:
        self._settings = settings

    def length_limits(self, source_length: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """The fewest and the most tokens of a translation. `source_length` counts the EOS."""
        settings, length = self._settings, tf.cast(source_length, tf.float32)
        most = tf.cast(length * settings.maxlen_given_x_factor, tf.int32) + settings.maxlen_spare
        if settings.max_output_text_len_test:
            most = tf.minimum(most, settings.max_output_text_len_test)
        fewest = tf.zeros_like(most)
        if settings.minlen_given_x:
            fewest = tf.cast(length / settings.minlen_given_x_factor, tf.int32)
        return tf.maximum(tf.minimum(fewest, most), 1), tf.maximum(most, 1)

    def normalized(self, log_probability: tf.Tensor, length: tf.Tensor) -> tf.Tensor:
        settings, length = self._settings, tf.cast(length, tf.float32)
        if settings.length_penalty:  # Wu et al. 2016, section 7
            return log_probability / ((5.0 + length) / 6.0) ** settings.length_norm_factor
        if settings.normalize_sampling and not settings.coverage_penalty:
            return log_probability / length**settings.alpha_factor
        return log_probability

    def coverage_penalty(self, coverage: tf.Tensor, real: tf.Tensor) -> tf.Tensor:
        """At most 0. `coverage` is the attention that each source token has had, in all."""
        shortfall = tf.math.log(tf.clip_by_value(coverage, 1e-10, 1.0)) * real[:, None, :]
        return self._settings.coverage_norm_factor * tf.reduce_sum(shortfall, axis=2)
