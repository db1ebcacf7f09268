"""Times us and a peer in turn. Run it on an idle machine.

python -m benchmarks.speed.against_peers --peer-python PATH --json FILE
python -m benchmarks.speed.against_peers --transformers CORPUS/dev
python -m benchmarks.speed.against_peers --ctranslate2 CORPUS/dev

The first is against Joey NMT at the thesis's size, and the others use t5-small.
PATH is an interpreter with torch==2.13.0 joeynmt==2.3.0 importlib_metadata installed.
"""

import argparse
import itertools
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from benchmarks.speed.workload import TOKENS, VOCABULARY, WIDTH

ROOT = Path(__file__).resolve().parents[2]
CALLS_IN_A_ROUND = {"sgd": 5, "adadelta": 5, "beam": 5, "batch": 1, "training": 2}
OURS_ALONE = {"sgd": 5, "pas": 5, "ppas": 5, "passive": 5, "adam": 3, "par": 3}
PEER_BATCH_SIZES = (10, 20, 40)


class Side:
    """A process that does the work when asked, and sleeps while the other side does."""

    def __init__(self, *command: object) -> None:
        self._process = subprocess.Popen(
            list(map(str, command)),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={"TF_CPP_MIN_LOG_LEVEL": "3", **os.environ, "PYTHONPATH": str(ROOT)},
        )

    def time(self, work: str, calls: int, **options: object) -> list[float]:
        assert self._process.stdin and self._process.stdout
        time.sleep(0.2)  # The other side's threads spin for a moment before they sleep.
        request = json.dumps({"work": work, "calls": calls, **options})
        print(request, file=self._process.stdin, flush=True)
        if not (answer := self._process.stdout.readline()):
            sys.exit(f"Error: {self._process.args!r} ended during {work}")
        return list(json.loads(answer))

    def close(self) -> None:
        self._process.communicate()


def best_peer_options(peer: Side, work: str) -> dict[str, Any]:
    """Try each of the peer's settings after a warm-up, and return the fastest."""
    candidates: list[dict[str, Any]] = [{"mkldnn": on} for on in (True, False)]
    if work == "batch":
        pairs = itertools.product(candidates, PEER_BATCH_SIZES)
        candidates = [options | {"batch_size": size} for options, size in pairs]

    def trial(options: dict[str, Any]) -> float:
        if work == "batch":  # The single-sentence search before it was the warm-up.
            return peer.time(work, 1, sentences=max(PEER_BATCH_SIZES), **options)[0]
        return median(peer.time(work, 1 + CALLS_IN_A_ROUND[work], **options)[1:])

    return min(candidates, key=trial)


def copy_speed(threads: int) -> float:
    """Bytes read plus bytes written in a second, on blocks far larger than any cache."""
    blocks = [[np.ones(2**28 // threads, "u1") for _ in range(2)] for _ in range(threads)]
    seconds = []
    with ThreadPoolExecutor(threads) as pool:
        for _ in range(9):
            started = time.perf_counter()
            list(pool.map(lambda pair: np.copyto(*pair), blocks))
            seconds.append(time.perf_counter() - started)
    return 2 * 2**28 / median(seconds)


def least_traffic() -> dict[str, int]:
    """Bytes that must cross the memory bus if the recurrent weights always stay in a cache."""
    output = 4 * WIDTH * VOCABULARY
    matrices = output + 4 * 44 * WIDTH**2  # All but the embeddings, of which few rows are read.
    return {
        "sgd": 4 * matrices,  # Read forward, read backward, read and written to update.
        "adadelta": 8 * matrices,  # And two accumulators, each read and written.
        "beam": matrices + (TOKENS - 1) * output,
    }


def compare(ours: Side, peer: Side, works: list[str], rounds: int) -> dict[str, Any]:
    seconds: dict[str, dict[str, list[float]]] = {}
    peer_options = {}
    for work in works:
        peer_options[work] = options = best_peer_options(peer, work)
        ours.time(work, 2, sentences=10)
        times = seconds[work] = {"ours": [], "peer": []}
        for _ in range(rounds):
            times["ours"] += ours.time(work, CALLS_IN_A_ROUND[work])
            times["peer"] += peer.time(work, CALLS_IN_A_ROUND[work], **options)
        mine, theirs = median(times["ours"]), median(times["peer"])
        print(
            f"{work:<9} ours {1000 * mine:6.0f} ms, peer {1000 * theirs:6.0f} ms: "
            f"{theirs / mine:5.2f} times as fast; peer with {options}",
            flush=True,
        )
    speedup = {work: median(t["peer"]) / median(t["ours"]) for work, t in seconds.items()}
    return {"speedup": speedup, "seconds": seconds, "peer_options": peer_options}


def compare_our_rules(ours: Side, rounds: int) -> dict[str, Any]:
    seconds: dict[str, list[float]] = {work: [] for work in OURS_ALONE}
    for work in OURS_ALONE:
        ours.time(work, 2)
    for _, (work, calls) in itertools.product(range(rounds), OURS_ALONE.items()):
        seconds[work] += ours.time(work, calls)
    cost = {work: median(times) / median(seconds["sgd"]) for work, times in seconds.items()}
    for work, times in seconds.items():
        print(f"{work:<9} ours {1000 * median(times):6.0f} ms: {cost[work]:5.2f} times our SGD")
    return {"cost_over_our_sgd": cost, "rule_seconds": seconds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    peers = parser.add_mutually_exclusive_group(required=True)
    peers.add_argument("--peer-python", type=Path)
    peers.add_argument("--transformers", metavar="DOCUMENT", help="its name without .en and .fr")
    peers.add_argument("--ctranslate2", metavar="DOCUMENT", help="needs pip install ctranslate2")
    parser.add_argument("--json", type=Path, default=Path("speed.json"))
    parser.add_argument("--rounds", type=int, default=3, help="turns that each side takes")
    parser.add_argument("--only", nargs="+", choices=list(CALLS_IN_A_ROUND))
    parser.add_argument(
        "--memory", metavar="PAIRS", help="with --ctranslate2: also a taught profile"
    )
    options = parser.parse_args()
    if options.transformers:
        from benchmarks.speed import against_transformers

        return against_transformers.print_times(options.transformers)
    if options.ctranslate2:
        from benchmarks.speed import against_ctranslate2

        return against_ctranslate2.print_times(options.ctranslate2, options.memory)
    if not options.peer_python.is_file():
        parser.error(f"there is no interpreter at {options.peer_python}")
    options.json.parent.mkdir(parents=True, exist_ok=True)

    # TensorFlow takes every core that it may use, so the peer is given as many.
    threads = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    ours = Side(sys.executable, "-m", "benchmarks.speed.our_side")
    peer = Side(options.peer_python, "-m", "benchmarks.speed.peer_side", threads)
    results = compare(ours, peer, options.only or list(CALLS_IN_A_ROUND), options.rounds)
    peer.close()
    results |= compare_our_rules(ours, options.rounds)
    ours.close()

    speed = copy_speed(threads)
    print(f"Copying moves {speed / 1e9:.1f} GB/s on {threads} threads")
    floors = {work: traffic / speed for work, traffic in least_traffic().items()}
    for work in (work for work in floors if work in results["seconds"]):
        over = median(results["seconds"][work]["ours"]) / floors[work]
        print(f"{work:<9} floor {1000 * floors[work]:5.0f} ms: we take {over:.1f} times that")
    results |= {"threads": threads, "copy_bytes_per_second": speed, "floor_seconds": floors}
    options.json.write_text(json.dumps({"format_version": 1, **results}, indent=2) + "\n")


if __name__ == "__main__":
    main()
