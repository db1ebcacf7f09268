from types import SimpleNamespace

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st

from nmt_keras_ol.decoding.arrays import compiled
from nmt_keras_ol.decoding.best_words import by_blocks, by_maxima, by_sorting
from nmt_keras_ol.runtime.numpy_backend import NumPyBackend


@settings(max_examples=30)
@given(
    st.integers(400, 9000), st.integers(1, 12), st.sampled_from([0.1, 3, 200]), st.integers(0, 9)
)
def test_blocks_and_maxima_give_the_words_and_scores_of_sorting(size, count, spread, seed):
    random = np.random.default_rng(seed)
    logits = random.normal(0, spread, (4, size))
    banned = [0, 3, *random.integers(size, size=3).tolist()]
    logits[0, banned] += 10 * spread  # Banned words lead their blocks.
    logits[1, -count:] += 10 * spread  # The best words share the last, perhaps short, block.
    logits = tf.constant(logits, tf.float32)
    wanted = by_sorting(logits, count, banned)
    in_numpy = compiled(by_maxima, [], SimpleNamespace(own_backend=NumPyBackend()))
    for found in by_blocks(logits, count, banned), in_numpy(logits.numpy(), count, banned):
        assert np.array_equal(found.ids, wanted.ids)
        for ours, plain in zip(found[1:], wanted[1:], strict=True):
            assert np.array(ours) == pytest.approx(plain.numpy(), rel=1e-5, abs=1e-3)
