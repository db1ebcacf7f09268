"""One translation and one update, with memories of several sizes and without one.

python benchmarks/memory_speed.py MODEL.keras CORPUS/shift-dev FILL/train OTHER/train

The memories are filled from the last files. If those are too short, pairs repeat with a number
added. The systems take turns on each sentence, so that all meet the same machine. At the end, each
source that was corrected is translated again.
"""

import argparse
import itertools
import statistics
import time
from pathlib import Path

from online_runs import OnlineRun

from nmt_keras_ol import Translator
from nmt_keras_ol.text.codec import clean


def main() -> None:
    from nmt_keras_ol.online.rules import make_learner
    from nmt_keras_ol.online.simulation import post_edit_one

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("document", type=Path)
    parser.add_argument("fill", type=Path, nargs="+")
    parser.add_argument("--lines", type=int, default=150)
    options = parser.parse_args()
    stock = dict(pair for each in options.fill for pair in OnlineRun("", each).pairs())
    pairs = [(s + " 2" * n, t + " 2" * n) for n in range(10) for s, t in stock.items()]

    systems = {}
    for keys, size in [
        ("ONLINE_OPTIMIZER=Adadelta", 0),
        ("ONLINE_OPTIMIZER=SoftPPAS", 0),
        ("MEMORY=True", 10_000),
        ("MEMORY=True", 100_000),
    ]:
        translator, started = Translator.load(options.model), time.perf_counter()
        translator.remember(pairs[:size])
        name = (
            f"`{keys}` | {len(translator.remembered()):,} | {time.perf_counter() - started:.1f} s"
        )
        systems[name] = (
            translator,
            make_learner(translator, OnlineRun(keys, Path()).settings.online, 1),
        )

    seconds: dict[str, list[float]] = {name: [] for name in systems}
    no_repeats = dict(OnlineRun("", options.document).pairs())
    lines = list(no_repeats.items())[: options.lines]
    for pair, (name, system) in itertools.product(lines, systems.items()):
        segment = post_edit_one(*system, *pair)
        seconds[name].append(segment.translate_seconds + segment.update_seconds)
    means = {name: statistics.fmean(each[5:]) for name, each in seconds.items()}
    print("| Settings | Stored pairs | Filling | Mean time | Ratio |\n|---|--:|--:|--:|--:|")
    for name, mean in means.items():
        print(f"| {name} | {1000 * mean:.0f} ms | {mean / next(iter(means.values())):.2f} |")

    translator = list(systems.values())[-1][0]
    translator.remember(pairs[-1000:])
    again = translator.translate([source for source, _ in lines])
    right = sum(found == clean(wanted) for found, (_, wanted) in zip(again, lines, strict=True))
    print(f"\nRight after 1,000 more pairs: {right} of {len(lines)}")


if __name__ == "__main__":
    main()
