"""Compares online settings of a large model without searching, which takes most of a run's time.

python -m benchmarks.rules.tune_by_loss MODEL.keras CORPUS/shift-dev --lines 200 \\
    --settings ONLINE_LR=1e-4 "ONLINE_OPTIMIZER=SGD ONLINE_LR=0.003"

The figure is the cross-entropy for each token of each post-edit, taken before it is learned.
Only PAS, PPAS and PAR need a search, for the hypothesis that they learn against.
"""

import argparse
import functools
from collections.abc import Callable
from pathlib import Path

from benchmarks.online_runs import OnlineRun
from nmt_keras_ol import OnlineLearner, Translator
from nmt_keras_ol.backends.current import backend
from nmt_keras_ol.online.from_settings import make_learner
from nmt_keras_ol.settings.online import OnlineSettings


@functools.cache
def translator_of(model: Path, has_adapter: bool) -> Translator:
    """One for each kind of learning."""
    return Translator.load(model)


@functools.lru_cache(maxsize=1)
def learner_of(
    translator: Translator, rule: OnlineSettings
) -> tuple[OnlineLearner | None, Callable[[], None]]:
    """With what takes its learning back. Compiling takes long, so it serves for every rate."""
    learner = make_learner(translator, rule, seed=1)
    state = [*translator.pipeline.weights, *(learner.post_edit_learner.state if learner else [])]
    start = list(map(backend.hold, state))

    def reset() -> None:
        for variable, value in zip(state, start, strict=True):
            backend.restore(variable, value)

    return learner, reset


def loss_before_learning(model: Path, cell: OnlineRun) -> float:
    translator = translator_of(model, bool(cell.settings.online.online_adapter))
    rule = cell.rule_for(translator).with_tuned_defaults()
    learner, reset = learner_of(translator, rule.model_copy(update={"online_lr": 1.0}))
    if learner and learner.optimizer:
        learner.optimizer.learning_rate = rule.online_lr
    hypothesis = None if rule.online_optimizer in ("PAS", "PPAS", "PAR") else ""
    total, tokens = 0.0, 0
    for source, post_edit in cell.pairs():
        total -= translator.score([source], [post_edit])[0]
        tokens += translator.encode([source], [post_edit])[1].size
        if learner:
            learner.train_on_sample(source, post_edit, hypothesis)
    reset()
    return total / tokens


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("documents", type=Path, nargs="+", help="file names without .en and .fr")
    parser.add_argument("--lines", type=int, default=200, help="from the start of each document")
    parser.add_argument("--settings", nargs="+", required=True, help="KEY=VALUE lists")
    options = parser.parse_args()
    names = [f"`{each.parent.name}/{each.name}`" for each in options.documents]
    print("| Settings", *names, sep=" | ", end=" |\n")
    print("|---|" + "--:|" * len(names))
    for keys in options.settings:
        cells = (OnlineRun(keys, each, limit=options.lines) for each in options.documents)
        losses = [f"{loss_before_learning(options.model, cell):.3f}" for cell in cells]
        print(f"| `{keys}`", *losses, sep=" | ", end=" |\n", flush=True)


if __name__ == "__main__":
    main()
