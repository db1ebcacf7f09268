import keras
import numpy as np
import pytest
import tensorflow as tf

from nmt_keras_ol.backends.tensorflow.matmul import QuickProducts


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("leading", [(4,), (2, 3)])
def test_the_batched_kernel_gives_the_plain_product(transposed, leading):
    random = np.random.default_rng(0)
    x, matrix = (random.normal(size=shape).astype("f4") for shape in ((*leading, 512), (512, 520)))
    kernel = keras.Variable(matrix.T if transposed else matrix)
    found = QuickProducts(batched=True).multiply(tf.constant(x), kernel, transposed)
    np.testing.assert_allclose(found, x @ matrix, atol=1e-3)
