"""The time of a translation and of an update, with the memory and with the weights alone.

python -m benchmarks.adaptation.memory_speed MODEL.keras CORPUS/shift-dev \\
    --fill CORPUS/train OTHER/train

With --fill, one more memory starts with all the pairs of those files. The systems take turns on
each sentence, so that all meet the same machine. The first lines, which compile, are not counted.
"""

import argparse
import itertools
import statistics
from pathlib import Path

from benchmarks.online_runs import OnlineRun
from nmt_keras_ol import Translator

_WARM_UP_LINES = 10


def main() -> None:
    from nmt_keras_ol.online.from_settings import make_learner
    from nmt_keras_ol.online.simulation import PostEditedLine, post_edit_one

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("document", type=Path)
    parser.add_argument("--fill", type=Path, nargs="+", default=[])
    parser.add_argument("--lines", type=int, default=150, help="the first 10 only warm up")
    options = parser.parse_args()
    stock = [pair for each in options.fill for pair in OnlineRun("", each).pairs()]
    plans = [("MEMORY=False", []), ("MEMORY=True", []), *[("MEMORY=True", stock)] * bool(stock)]

    systems = {}
    for keys, pairs in plans:
        translator = Translator.load(options.model)
        translator.remember(pairs)
        for warm_up in translator.pipeline.warm_ups(keys == "MEMORY=True"):
            warm_up()
        learner = make_learner(translator, OnlineRun(keys, Path()).rule_for(translator), 1)
        systems[f"`{keys}` | {len(translator.remembered()):,}"] = translator, learner

    done: dict[str, list[PostEditedLine]] = {name: [] for name in systems}
    lines = list(dict(OnlineRun("", options.document).pairs()).items())[: options.lines]
    for pair, (name, system) in itertools.product(lines, systems.items()):
        done[name].append(post_edit_one(*system, *pair))
    print("| Settings | Pairs at the start | Translation | Ratio | Of medians | Update |")
    print("|---|" + "--:|" * 5)
    alone = [line.translate_seconds for line in next(iter(done.values()))[_WARM_UP_LINES:]]
    for name, own in done.items():
        seconds = [line.translate_seconds for line in own[_WARM_UP_LINES:]]
        update = statistics.fmean(line.update_seconds for line in own[_WARM_UP_LINES:])
        print(
            f"| {name} | {1000 * statistics.fmean(seconds):.0f} ms",
            f"{sum(seconds) / sum(alone):.2f}",
            f"{statistics.median(seconds) / statistics.median(alone):.2f}",
            f"{1000 * update:.0f} ms |",
            sep=" | ",
        )


if __name__ == "__main__":
    main()
