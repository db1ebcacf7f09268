"""Choosing a backend and starting it quietly. Importing this module starts none.

Starting changes the whole process, so only the command and its workers do it, never the library.
"""

import gc
import importlib.util
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nmt_keras_ol.errors import InputError

TITLES = {"tensorflow": "TensorFlow", "jax": "JAX"}
GPU_PACKAGES = {"tensorflow": '".[cuda]"', "jax": '"jax[cuda12]"'}
# Recent GPUs would round a product's operands to 10 bits, and so translate unlike the CPU.
_FULL_PRECISION = {"NVIDIA_TF32_OVERRIDE": "0", "JAX_DEFAULT_MATMUL_PRECISION": "highest"}
_OBJECTS_BETWEEN_COLLECTIONS = 100_000
# TensorFlow counts traces by the Python code, so the several kinds of search or update, each
# traced once, pass for one function that is traced too often.
_FALSE_ALARM = re.compile(r"triggered tf\.function retracing")


def chosen_backend() -> str:
    """TensorFlow, unless KERAS_BACKEND names JAX or only JAX is installed."""
    wants_jax = os.environ.get("KERAS_BACKEND") == "jax"
    if not wants_jax and importlib.util.find_spec("tensorflow"):
        return "tensorflow"
    if not importlib.util.find_spec("jax"):
        cause = "KERAS_BACKEND=jax" if wants_jax else "Without TensorFlow, the program"
        raise InputError(f'{cause} needs JAX: pip install ".[jax]"')
    return "jax"


def start_backend() -> str | None:
    """Import the backend, and return the name of the first GPU that it sees."""
    os.environ["KERAS_BACKEND"] = name = chosen_backend()
    for variable, value in _FULL_PRECISION.items():
        os.environ.setdefault(variable, value)
    if name not in sys.modules:
        # Importing and tracing make millions of objects, which the collector would keep visiting.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    with _native_logs_hidden():
        return _start_jax() if name == "jax" else _start_tensorflow()


@contextmanager
def _native_logs_hidden() -> Iterator[None]:
    """TensorFlow's C++ writes its first lines before it reads any log level."""
    if os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3") != "3" or sys.stderr is None:
        yield
        return
    sys.stderr.flush()
    standard_error = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            yield
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)


def _start_jax() -> str | None:
    import jax

    device = jax.devices()[0]
    return None if device.platform == "cpu" else str(device.device_kind)


def _start_tensorflow() -> str | None:
    import tensorflow as tf

    tf.get_logger().addFilter(lambda record: not _FALSE_ALARM.search(record.getMessage()))
    gpus = tf.config.list_physical_devices("GPU")
    return (
        str(tf.config.experimental.get_device_details(gpus[0]).get("device_name")) if gpus else None
    )
