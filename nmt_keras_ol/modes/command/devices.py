"""Starting TensorFlow quietly, and saying what it runs on."""

import functools
import os
import re
import shutil
import subprocess
import sys

from nmt_keras_ol.modes.command.terminal import Terminal
from nmt_keras_ol.native_logs import native_logs_hidden

# TensorFlow takes the several kinds of search, each traced once, for one function traced too often.
_FALSE_ALARM = re.compile(r"BeamSearch\._search .* triggered tf\.function retracing")


@functools.cache
def start_tensorflow(terminal: Terminal) -> str:
    """Import TensorFlow, log the device, and return its name."""
    os.environ["KERAS_BACKEND"] = "tensorflow"
    with native_logs_hidden():
        import tensorflow as tf

        gpus = tf.config.list_physical_devices("GPU")
    tf.get_logger().addFilter(lambda record: not _FALSE_ALARM.search(record.getMessage()))
    if gpus:
        device = f"GPU ({tf.config.experimental.get_device_details(gpus[0]).get('device_name')})"
    else:
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
        device = f"CPU ({cores} cores)"
        if unseen := unseen_gpu():
            terminal.warn(
                f"this machine has a GPU ({unseen}) that TensorFlow cannot see, so the CPU is "
                'used. Install the CUDA libraries with: pip install ".[cuda]"'
            )
    terminal.log(f"Device: {device}")
    return device


def unseen_gpu() -> str | None:
    """The first GPU that NVIDIA's driver lists, unless the user has hidden them all."""
    command = shutil.which("nvidia-smi")
    if command is None or os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return None
    try:
        listing = subprocess.run(
            [command, "-L"], capture_output=True, text=True, timeout=10, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return listing.stdout.partition("\n")[0].partition(" (UUID")[0].strip() or None
