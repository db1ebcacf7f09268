"""Finds how large a step each of the thesis's PA rules can take on a model without harm.

python -m benchmarks.rules.harmless_steps MODEL.keras CORPUS/dev --store FOLDER

Beside the change in BLEU stands what one step does to the post-edit that it learns from.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.online_runs import OnlineRun
from benchmarks.rules.tune_rules import gains
from nmt_keras_ol import Translator
from nmt_keras_ol.online.from_settings import make_learner

STEPS = {
    "PAS": ["C=0.0003", "C=0.001", "C=0.003"],
    "PPAS": ["C=0.0003", "C=0.001", "C=0.003"],
    "PAR": ["ONLINE_LR=3e-06", "ONLINE_LR=1e-05", "ONLINE_LR=3e-05"],
}
SCORED_LINES = 100


def rises(translator: Translator, run: OnlineRun, hypotheses: list[str]) -> np.ndarray:
    """How log p(post-edit) changes in each step that moves the weights."""
    start, changes = translator.model.get_weights(), []
    learner = make_learner(translator, run.rule_for(translator), seed=1)
    assert learner is not None
    for (source, post_edit), hypothesis in zip(run.pairs(), hypotheses, strict=False):
        [before] = translator.score([source], [post_edit])
        if learner.train_on_sample(source, post_edit, hypothesis).active:
            changes.append(translator.score([source], [post_edit])[0] - before)
    translator.model.set_weights(start)
    return np.array(changes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("document", type=Path, help="a file's name without .en and .fr")
    parser.add_argument("--store", type=Path, required=True, help="keeps each finished run")
    parser.add_argument("--defaults", action="store_true", help="try only each rule's default")
    options = parser.parse_args()

    runs = [
        OnlineRun(f"ONLINE_OPTIMIZER={rule} {step}".strip(), options.document)
        for rule, steps in STEPS.items()
        for step in ([""] if options.defaults else steps)
    ]
    gain = gains(options.model, runs, options.store)
    translator = Translator.load(options.model)
    hypotheses = translator.translate(runs[0].lines("en")[:SCORED_LINES])
    print("| Settings | Δ BLEU | Post-edit likelier, % of steps | Mean rise, nats |")
    print("|---|--:|--:|--:|")
    for run in runs:
        rise = rises(translator, run, hypotheses)
        figures = f"{gain[run]:+.2f} | {100 * np.mean(rise > 0):.0f} | {rise.mean():.3f}"
        print(f"| `{run.keys}` | {figures} |", flush=True)


if __name__ == "__main__":
    main()
