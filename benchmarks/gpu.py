"""The whole job on a GPU, checked against the CPU, and timed at the thesis's size.

KERAS_BACKEND=jax python benchmarks/gpu.py

It needs no network and no corpus, and takes either backend. A part that would pass the limit of
10 minutes is stopped, and the exit status is then 1.
"""

import argparse
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from nmt_keras_ol.backends.starting import start_backend

HERE = Path(__file__).resolve().parent
LIMIT_SECONDS = 590
CPU_ONLY = {"CUDA_VISIBLE_DEVICES": "-1", "JAX_PLATFORMS": "cpu"}


def device(_: Path) -> None:
    if not (name := start_backend()):
        sys.exit("Error: the backend sees no GPU. To try this script without one, add --on-cpu")
    print(name)


def main_job(store: Path) -> None:
    from nmt_keras_ol.cli import main

    # A config that does not exist gives the sample's own settings.
    sys.exit(main([f"STORE_PATH={store}", "VERBOSE=0", "MEMORY=True"], store / "none.py"))


def against_the_cpu(store: Path) -> None:
    from benchmarks.speed.backends import print_comparison
    from nmt_keras_ol.text.corpora.sample import sample_pairs

    sides, pairs = {"CPU": CPU_ONLY, "Default device": {}}, sample_pairs("test")[:50]
    print_comparison(sides, store / "model.keras", pairs, ["Adadelta", "PAS"])


def thesis_size(_: Path) -> None:
    start_backend()
    from benchmarks.speed.our_side import prepare

    for work in ("sgd", "adadelta", "ppas", "par", "beam", "training", "batch"):
        seconds = []
        for _call in range(2 if work == "batch" else 4):
            task, started = prepare(work)(), time.perf_counter()
            task()
            seconds.append(time.perf_counter() - started)
        median = 1000 * statistics.median(seconds[1:])
        print(f"{work:<9} {median:6.0f} ms, after {seconds[0]:.0f} s for the first", flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (device, main_job, against_the_cpu, thesis_size)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--on-cpu", action="store_true", help="go on without a GPU")
    parser.add_argument("--part", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.part:
        return parts[options.part[0]](Path(options.part[1]))
    end, environment = (
        time.monotonic() + LIMIT_SECONDS,
        {**os.environ, "PYTHONPATH": str(HERE.parent)},
    )
    with tempfile.TemporaryDirectory() as store:
        # Each has a process of its own, which then frees the GPU's memory.
        for name in (name for name in parts if not (options.on_cpu and name == "device")):
            print(f"\n## {name.replace('_', ' ')}", flush=True)
            command, started = [sys.executable, __file__, "--part", name, store], time.monotonic()
            with subprocess.Popen(command, env=environment, start_new_session=True) as process:
                try:
                    status = process.wait(end - started)
                except (subprocess.TimeoutExpired, KeyboardInterrupt):
                    os.killpg(process.pid, signal.SIGKILL)
                    sys.exit(f"Error: {name} was stopped before its end")
            if status:
                sys.exit(status)
            print(f"({time.monotonic() - started:.0f} s)")


if __name__ == "__main__":
    main()
