"""JAX against TensorFlow: the translations, and each rule's weights after 20 updates.

python -m benchmarks.speed.backends MODEL.keras CORPUS/dev [--rules Adam PAS]
"""

import argparse
import multiprocessing
import os
import statistics
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.online_runs import OnlineRun
from nmt_keras_ol.backends.starting import start_backend
from nmt_keras_ol.settings.online import TUNED, OnlineSettings

UPDATES = 20
Pairs = Sequence[tuple[str, str]]


class Outcome(NamedTuple):
    translations: list[str]
    change: np.ndarray  # Of all weights, as one vector
    seconds: float  # The median for a translation and its update


def outcomes(model: Path, pairs: Pairs, rules: Sequence[str]) -> dict[str, Outcome]:
    from nmt_keras_ol import Translator
    from nmt_keras_ol.online.from_settings import make_learner
    from nmt_keras_ol.online.simulation import post_edit_one

    translator, found = Translator.load(model), {}
    start, defaults = translator.model.get_weights(), translator.pipeline.network.text.defaults
    for name in ["none", *rules]:
        keys = {"memory": True} if name == "Memory" else {"online_optimizer": name}
        learner = make_learner(
            translator, OnlineSettings.model_validate(keys).for_model(defaults), 1
        )
        its_pairs = pairs[:UPDATES] if learner else pairs
        lines = [post_edit_one(translator, learner, *pair) for pair in its_pairs]
        steps = zip(translator.model.get_weights(), start, strict=True)
        found[name] = Outcome(
            [line.hypothesis for line in lines],
            np.concatenate([(new - old).ravel() for new, old in steps]),
            statistics.median(line.translate_seconds + line.update_seconds for line in lines),
        )
        translator.model.set_weights(start)
        translator.forget()
    return found


def _start_with(environment: Mapping[str, str]) -> None:
    os.environ.update(environment)
    start_backend()


def print_comparison(
    sides: Mapping[str, Mapping[str, str]], model: Path, pairs: Pairs, rules: Sequence[str]
) -> None:
    """Each of the two sides is a name, and the environment of the process that it gets."""
    results = []
    for name, environment in sides.items():
        started, context = time.monotonic(), multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(1, context, _start_with, (environment,)) as pool:
            results.append(pool.submit(outcomes, model, pairs, rules).result())
        print(f"{name} took {time.monotonic() - started:.0f} s, with its compiling")
    times = " | ".join(f"{name}, ms a line" for name in sides)
    print(f"\n| Rule | Same translations | Gap over the weights' change | {times} |")
    print("|---|--:|--:|--:|--:|")
    for rule, one in results[0].items():
        other = results[1][rule]
        same = sum(map(str.__eq__, one.translations, other.translations))
        moved = np.linalg.norm(one.change)
        gap = f"{np.linalg.norm(one.change - other.change) / moved:.0e}" if moved else ""
        times = f"{1000 * one.seconds:.0f} | {1000 * other.seconds:.0f}"
        print(f"| {rule} | {same}/{len(one.translations)} | {gap} | {times} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("document", type=Path, help="a file name without .en and .fr")
    parser.add_argument("--rules", nargs="+", default=[*TUNED, "Memory"])
    parser.add_argument("--lines", type=int, default=200, help="for the frozen model")
    options = parser.parse_args()
    sides = {"TensorFlow": {"KERAS_BACKEND": "tensorflow"}, "JAX": {"KERAS_BACKEND": "jax"}}
    pairs = OnlineRun("", options.document).pairs()[: options.lines]
    print_comparison(sides, options.model, pairs, options.rules)


if __name__ == "__main__":
    main()
