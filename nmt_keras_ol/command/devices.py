"""Starting the backend quietly, and saying what it runs on."""

import functools
import os
import shutil
import subprocess
import sys

from nmt_keras_ol.backends.starting import GPU_PACKAGES, TITLES, chosen_backend, start_backend
from nmt_keras_ol.command.terminal import Terminal


@functools.cache
def start_device(terminal: Terminal) -> str:
    """Start the backend, log the device, and return its name."""
    name = chosen_backend()
    if gpu := start_backend():
        device = f"GPU ({gpu})"
    else:
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
        device = f"CPU ({cores} cores)"
        if unseen := unseen_gpu():
            terminal.warn(
                f"this machine has a GPU ({unseen}) that {TITLES[name]} cannot see, so the CPU is "
                f"used. Install the CUDA libraries with: pip install {GPU_PACKAGES[name]}"
            )
    terminal.log(f"Device: {device}, with {TITLES[name]}")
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
