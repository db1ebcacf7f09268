"""Compares online settings of a large model without searching, which takes most of a run's time.

python -m benchmarks.rules.tune_by_loss MODEL.keras CORPUS/shift-dev --lines 200 \\
    --settings ONLINE_LR=1e-4 "ONLINE_OPTIMIZER=SGD ONLINE_LR=0.003"

The figure is the cross-entropy for each token of each post-edit, taken before it is learned.
Only PAS, PPAS and PAR need a search, for the hypothesis that they learn against.
"""

import argparse
from pathlib import Path

from benchmarks.online_runs import OnlineRun
from nmt_keras_ol import Translator
from nmt_keras_ol.online.from_settings import make_learner


def loss_before_learning(translator: Translator, cell: OnlineRun, lines: int) -> float:
    rule = cell.rule_for(translator)
    learner, total, tokens = make_learner(translator, rule, seed=1), 0.0, 0
    hypothesis = None if rule.online_optimizer in ("PAS", "PPAS", "PAR") else ""
    for source, post_edit in cell.pairs()[:lines]:
        total -= translator.score([source], [post_edit])[0]
        tokens += translator.encode([source], [post_edit])[1].size
        if learner:
            learner.train_on_sample(source, post_edit, hypothesis)
    return total / tokens


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("documents", type=Path, nargs="+", help="file names without .en and .fr")
    parser.add_argument("--lines", type=int, default=200, help="from the start of each document")
    parser.add_argument("--settings", nargs="+", required=True, help="KEY=VALUE lists")
    options = parser.parse_args()
    translator = Translator.load(options.model)
    weights = translator.model.get_weights()
    names = [f"`{each.parent.name}/{each.name}`" for each in options.documents]
    print("| Settings", *names, sep=" | ", end=" |\n")
    print("|---|" + "--:|" * len(names))
    for keys in options.settings:
        losses = []
        for document in options.documents:
            translator.model.set_weights(weights)
            losses.append(
                loss_before_learning(translator, OnlineRun(keys, document), options.lines)
            )
        print(f"| `{keys}`", *(f"{loss:.3f}" for loss in losses), sep=" | ", end=" |\n", flush=True)


if __name__ == "__main__":
    main()
