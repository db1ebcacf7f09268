import keras
import numpy as np
import pytest
import tensorflow as tf

from nmt_keras_ol.backends.interface import Spec
from nmt_keras_ol.backends.tensorflow.backend import TensorFlowBackend

pytestmark = pytest.mark.usefixtures("users_graphs")


def start(folder, log):
    """As a new process would: with new variables, and a function that may need tracing."""
    backend, model = (
        TensorFlowBackend(),
        keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)]),
    )
    kernel, bias = model.variables
    kernel.assign([[2.0]])

    def count(n):
        bias.assign_add([1.0])
        return [n + 1]

    def count_and_scale(x):
        log.append("traced")
        tf.cond(tf.size(x) > 0, lambda: tf.while_loop(lambda n: n < 1, count, [0]), lambda: [0])
        return x * kernel[0, 0], x

    backend.keep_graphs(model, folder, log.append)
    signature = [Spec(("rows",), "float32")]
    function = backend.compile(count_and_scale, signature, [kernel], [bias], "f")
    return function, kernel, bias


def test_a_second_start_traces_nothing_and_uses_its_own_variables(tmp_path):
    log = []
    for _ in range(2):
        function, kernel, bias = start(tmp_path, log)
        assert function(np.float32([1, 2]))[0].numpy().tolist() == [2, 4]
        kernel.assign([[3.0]])
        assert function(np.float32([1]))[0].numpy().tolist() == [3]
        assert bias.numpy() == 2  # No result depends on this change.
    assert log == ["traced"]


@pytest.mark.parametrize(("fault", "warning"), [("f.zip", "cannot read"), ("", "was not written")])
def test_a_fault_costs_only_a_warning(tmp_path, fault, warning):
    (path := tmp_path / "graphs" / fault).parent.mkdir(exist_ok=True)
    path.write_bytes(b"garbage")
    function = start(tmp_path / "graphs", log := [])[0]
    assert function(np.float32([1]))[0] == 2
    assert any(warning in line for line in log)
