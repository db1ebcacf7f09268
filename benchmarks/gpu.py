"""The whole job on a GPU, checked against the CPU, and timed at the thesis's size.

KERAS_BACKEND=jax python benchmarks/gpu.py

It needs no network and no corpus, and takes either backend. The exit status is 1 if the GPU's
results differ from the CPU's, if a part fails, or if the whole would take over 10 minutes.
"""

import argparse
import multiprocessing
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:  # The parts import the package, so that a checkout need not be installed.
    from benchmarks.speed.backends import Outcome

ROOT = Path(__file__).resolve().parent.parent
LIMIT_SECONDS = 590
CPU_ONLY = {"CUDA_VISIBLE_DEVICES": "-1", "JAX_PLATFORMS": "cpu"}
# Of how far the weights moved. On a CPU, the two backends differ by at most 5e-5 of that.
LARGEST_GAP = 1e-3


def device(_: Path) -> None:
    from nmt_keras_ol.backends.starting import start_backend

    if not (name := start_backend()):
        sys.exit("Error: the backend sees no GPU. To try this script without one, add --on-cpu")
    print(name)


def main_job(store: Path) -> None:
    from nmt_keras_ol.cli import main

    # A config that does not exist gives the sample's own settings.
    sys.exit(main([f"STORE_PATH={store}", "VERBOSE=0", "MEMORY=True"], store / "none.py"))


def outcomes_with(environment: Mapping[str, str], store: Path) -> dict[str, "Outcome"]:
    """The translations and each rule's change to the weights. It needs a new process."""
    os.environ.update(environment)
    from benchmarks.speed.backends import outcomes
    from nmt_keras_ol.backends.starting import start_backend
    from nmt_keras_ol.text.corpora.sample import sample_pairs

    start_backend()
    return outcomes(store / "model.keras", sample_pairs("test")[:50], ["Adadelta", "PAS"])


def against_the_cpu(store: Path) -> None:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        on_the_cpu = pool.submit(outcomes_with, CPU_ONLY, store).result()
    compare(on_the_cpu, outcomes_with({}, store))


def compare(cpu: Mapping[str, "Outcome"], gpu: Mapping[str, "Outcome"]) -> None:
    """Print a line for each rule, and exit with an error if any has other results on the GPU."""
    differing = []
    for rule, ours in cpu.items():
        theirs, lines = gpu[rule], len(ours.translations)
        same = sum(map(str.__eq__, ours.translations, theirs.translations))
        gap, moved = np.linalg.norm(ours.change - theirs.change), np.linalg.norm(ours.change)
        print(
            f"{rule:<9} {same}/{lines} translations are the same; the weights moved by {moved:.1e} "
            f"and differ by {gap:.1e}; {1000 * theirs.seconds:.0f} ms a line, and "
            f"{1000 * ours.seconds:.0f} on the CPU"
        )
        if not (same == lines and gap <= LARGEST_GAP * moved):  # A gap of NaN fails too.
            differing.append(rule)
    if differing:
        sys.exit(f"Error: the GPU's results differ from the CPU's for: {', '.join(differing)}")


def thesis_size(_: Path) -> None:
    from nmt_keras_ol.backends.starting import start_backend

    start_backend()
    from benchmarks.speed.our_side import prepare

    for work in ("sgd", "adadelta", "ppas", "par", "beam", "training", "batch"):
        seconds = []
        for _call in range(2 if work == "batch" else 4):
            task, started = prepare(work)(), time.perf_counter()
            task()
            seconds.append(time.perf_counter() - started)
        median = 1000 * statistics.median(seconds[1:])
        print(f"{work:<9} {median:7.1f} ms, after {seconds[0]:.0f} s for the first", flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (device, main_job, thesis_size, against_the_cpu)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--on-cpu", action="store_true", help="go on without a GPU")
    parser.add_argument("--part", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.part:
        return parts[options.part[0]](Path(options.part[1]))
    path = os.pathsep.join(filter(None, [str(ROOT), os.getenv("PYTHONPATH")]))
    end, environment = time.monotonic() + LIMIT_SECONDS, {**os.environ, "PYTHONPATH": path}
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
                sys.exit(1)
            print(f"({time.monotonic() - started:.0f} s)")


if __name__ == "__main__":
    main()
