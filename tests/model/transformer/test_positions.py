import math

import numpy as np
import pytest

from nmt_keras_ol.model.transformer.blocks import offset_buckets, sinusoids


@pytest.mark.parametrize("size", [6, 7])
def test_all_sines_come_before_all_cosines(size):
    angles = [40 / 10_000 ** (2 * (column // 2) / size) for column in range(size)]
    wanted = [*map(math.sin, angles[::2]), *map(math.cos, angles[1::2])]
    np.testing.assert_allclose(sinusoids(np.array([40]), size, "float32")[0], wanted, atol=1e-5)


def test_two_way_buckets_are_exact_nearby_and_then_double_every_second_one():
    buckets = dict(enumerate(offset_buckets(32, 128, two_way=True), -128))
    distances = [1, 7, 8, 11, 12, 15, 16, 31, 32, 63, 64, 128]
    assert [buckets[-d] for d in distances] == [1, 7, 8, 8, 9, 9, 10, 11, 12, 13, 14, 15]
    assert all(buckets[d] == buckets[-d] + 16 for d in distances)


def test_one_way_buckets_are_all_spent_on_the_past():
    buckets = dict(enumerate(offset_buckets(32, 128, two_way=False), -128))
    assert [buckets[offset] for offset in (5, 0, -15, -16, -32, -128)] == [0, 0, 15, 16, 21, 31]
