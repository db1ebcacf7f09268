"""An ONNX graph, ready to run."""

import os
from collections.abc import Mapping

import joblib
import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper

_ERRORS_ONLY = 3


class Session:
    """Runs a graph on named arrays. It ignores those that the graph does not take.

    Args:
        fixed: Inputs that never change. The matrices among them are shared, not copied.
        in_a_loop: It is called again and again, so its threads do not sleep in between.
    """

    def __init__(
        self,
        model: onnx.ModelProto,
        fixed: Mapping[str, np.ndarray],
        threads: int,
        in_a_loop: bool = False,
    ) -> None:
        graph = model.graph
        used = {name for node in graph.node for name in node.input}
        for each in list(graph.input):
            is_a_vector = each.name in fixed and fixed[each.name].ndim == 1
            if is_a_vector:
                graph.initializer.append(numpy_helper.from_array(fixed[each.name], each.name))
            if is_a_vector or each.name not in used:
                graph.input.remove(each)
        self._fixed = {each.name: fixed[each.name] for each in graph.input if each.name in fixed}
        self._inputs = [each.name for each in graph.input if each.name not in fixed]
        self._outputs = [each.name for each in graph.output]
        options = onnxruntime.SessionOptions()
        options.log_severity_level = _ERRORS_ONLY
        options.intra_op_num_threads = threads
        options.enable_mem_pattern = False  # A shape seldom comes twice.
        options.add_session_config_entry("session.force_spinning_stop", str(int(not in_a_loop)))
        options.enable_profiling = bool(os.environ.get("PROF"))
        self._session = onnxruntime.InferenceSession(
            model.SerializeToString(), options, ["CPUExecutionProvider"]
        )

    def __call__(self, given: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        inputs = {name: given[name] for name in self._inputs} | self._fixed
        return dict(zip(self._outputs, self._session.run(self._outputs, inputs), strict=True))


def cores() -> int:
    """ONNX Runtime would count the machine's, even those that this process may not use."""
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    return int(allowed) if allowed.isdigit() else joblib.cpu_count(only_physical_cores=True)
