"""Start-up time, and how time and memory grow with the work. Linux only; use an idle machine.

python -m benchmarks.speed.footprint updates
python -m benchmarks.speed.footprint startup MODEL.keras
python -m benchmarks.speed.footprint scaling MODEL.keras CORPUS/train
python -m benchmarks.speed.footprint corpus CORPUS
"""

import argparse
import itertools
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

from nmt_keras_ol.text.corpus import iterate_lines, write_lines

ROOT = Path(__file__).resolve().parents[2]
MAIN = [sys.executable, str(ROOT / "main.py"), "VERBOSE=0"]
LINES = {"translate": 1000, "online": 100}


def updates(count: int) -> None:
    """SGD at the thesis's size on pairs of random lengths, with a search every 20."""
    from benchmarks.speed.our_side import learner, sentence, translator

    for done in range(1, count + 1):
        source, post_edit = (sentence(random.randint(2, 46)) for _ in range(2))
        if done % 20 == 1:
            translator().translate([source])
        learner("sgd").train_on_sample(source, post_edit)
        if done % max(1, count // 8) == 0:
            now = int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            print(
                f"{done:5} updates: {now / 2**20:.0f} MiB, at most {peak / 2**10:.0f}", flush=True
            )
    weights = learner("sgd").post_edit_learner.weights
    assert weights
    compiled: dict[str, Any] = {
        "update": weights.compiled,
        "search": translator().pipeline.searcher.beam_search().compiled[None],
    }
    print("Traces:", {name: f.experimental_get_tracing_count() for name, f in compiled.items()})


def startup(model: Path) -> None:
    translate = [*MAIN, "MODE=translate", f"MODEL_PATH={model}", "SOURCE_FILE=-", "OUTPUT_FILE=-"]
    commands = {
        "import tensorflow": [sys.executable, "-c", "import tensorflow; print(flush=True)"],
        "first translated line": translate,
    }
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    for _, (name, command) in itertools.product(range(5), commands.items()):
        started, pipe = time.perf_counter(), subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as child:
            assert child.stdin and child.stdout
            child.stdin.write(b"Close the dialog.\n")
            child.stdin.close()
            assert child.stdout.readline(), f"{command} gave no line"
            seconds[name].append(time.perf_counter() - started)
    for name, times in seconds.items():
        print(f"{name}: {median(times):.2f} s")


def scaling(model: Path, corpus: Path) -> None:
    """Each mode on 2 lines, which is all start-up; on n; and on ten times n, all different."""
    sides = (iterate_lines(Path(f"{corpus}.{language}")) for language in ("en", "fr"))
    pairs = list(dict(zip(*sides, strict=True)).items())
    random.shuffle(pairs)
    for mode, size in LINES.items():
        for count in (2, size, 10 * size):
            with tempfile.TemporaryDirectory() as folder:
                for name, lines in zip(("en", "fr"), zip(*pairs[:count], strict=True), strict=True):
                    write_lines(Path(folder, name), lines)
                files = [f"SOURCE_FILE={folder}/en", f"REFERENCE_FILE={folder}/fr"]
                keys = [f"MODE={mode}", f"MODEL_PATH={model}", f"STORE_PATH={folder}", *files]
                print(f"{mode}, {count} lines: {_cost(keys)}", flush=True)


def corpus(folder: Path) -> None:
    """The first update of examples/manuals.py, on a corpus and on ten copies of it."""
    for copies in (1, 10):
        with tempfile.TemporaryDirectory() as scratch:
            for language in ("en", "fr"):
                lines = list(iterate_lines(folder / f"train.{language}"))
                write_lines(Path(scratch, f"train.{language}"), lines * copies)
                write_lines(Path(scratch, f"dev.{language}"), lines[:1])
            keys = [f"DATA_ROOT_PATH={scratch}", f"STORE_PATH={scratch}", "MODE=train"]
            keys += ["MAX_UPDATES=1", "BATCH_SIZE=1", "-c", str(ROOT / "examples" / "manuals.py")]
            print(f"{copies * len(lines)} pairs: {_cost(keys)}", flush=True)


def _cost(arguments: list[str]) -> str:
    started = time.perf_counter()
    child = subprocess.Popen([*MAIN, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, f"{arguments} failed"
    return f"{time.perf_counter() - started:.1f} s, at most {usage.ru_maxrss / 2**10:.0f} MiB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("updates").add_argument("--count", type=int, default=2000)
    commands.add_parser("startup").add_argument("model", type=Path)
    commands.add_parser("corpus").add_argument("folder", type=Path)
    arguments = commands.add_parser("scaling")
    arguments.add_argument("model", type=Path)
    arguments.add_argument("corpus", type=Path, help="the files' name without .en and .fr")
    options = vars(parser.parse_args())
    random.seed(1)
    globals()[options.pop("command")](**options)


if __name__ == "__main__":
    main()
