"""Why larger PA steps do harm: the same step length, with and without the hypothesis's term.

python -m benchmarks.rules.pa_cause MODEL.keras CORPUS --steps 0.1 0.3

The model post-edits CORPUS/dev under SoftPPAS, whose loss is w · log p(h) − log p(y). With w = 1
that is PPAS. Then it reads the references of CORPUS/test, which it has not learned.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.online_runs import OnlineRun
from nmt_keras_ol import OnlineLearner, Translator
from nmt_keras_ol.evaluation.metrics import Bleu, Measurement, Scoring, measure
from nmt_keras_ol.evaluation.report import compare
from nmt_keras_ol.online.simulation import post_edit_one
from nmt_keras_ol.optimizers import SoftPPAS
from nmt_keras_ol.text.chunking import chunks

Pairs = list[tuple[str, str]]
READ_LINES = 300


def post_edit(translator: Translator, rule: SoftPPAS | None, pairs: Pairs) -> Measurement:
    sources, references = map(list, zip(*pairs, strict=True))
    if rule is None:
        found = translator.translate(sources)
    else:
        learner = OnlineLearner(translator, rule)
        found = [post_edit_one(translator, learner, *pair).hypothesis for pair in pairs]
    return measure(Bleu(Scoring("fr")), found, references)


def predictions(translator: Translator, pairs: Pairs) -> list[float]:
    """Means over the references' tokens: entropy, cross-entropy, and whether the best is right."""
    rows = []
    for batch in chunks(pairs, 25):
        inputs, labels = translator.encode(*map(list, zip(*batch, strict=True)))
        is_token = np.asarray(labels) != 0
        wanted = np.asarray(labels)[is_token]
        log_p = np.asarray(translator.model(inputs))[is_token]
        log_p -= np.logaddexp.reduce(log_p, axis=1, keepdims=True)
        entropy = -(np.exp(log_p) * log_p).sum(axis=1)
        surprise = -log_p[np.arange(len(wanted)), wanted]
        rows.append(np.stack([entropy, surprise, log_p.argmax(axis=1) == wanted], axis=1))
    return list(np.concatenate(rows).mean(axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--steps", type=float, nargs="+", default=[0.1], help="values of C")
    parser.add_argument("--weights", type=float, nargs="+", default=[1, 0], help="values of w")
    options = parser.parse_args()

    translator = Translator.load(options.model)
    start = translator.model.get_weights()
    taught = OnlineRun("", options.corpus / "dev").pairs()
    unseen = OnlineRun("", options.corpus / "test", limit=READ_LINES).pairs()
    frozen = post_edit(translator, None, taught)

    def print_row(name: str, bleu: Measurement) -> None:
        gain = compare(frozen, bleu, seed=1)
        *_, written, wanted = bleu.statistics.sum(axis=0)
        entropy, surprise, right = predictions(translator, unseen)
        print(
            f"| {name} | {gain.change:+.1f} [{gain.interval[0]:+.1f}, {gain.interval[1]:+.1f}] "
            f"| {written / wanted:.2f} | {entropy:.2f} | {surprise:.2f} | {100 * right:.1f} |",
            flush=True,
        )

    print("| Rule | Δ BLEU | Ratio of lengths | Entropy | Cross-entropy | Next token right, % |")
    print("|---|--:|--:|--:|--:|--:|")
    print_row("Frozen", frozen)
    for c in options.steps:
        for weight in options.weights:
            translator.model.set_weights(start)
            rule = SoftPPAS(c=c, hypothesis_weight=weight)
            print_row(f"C = {c:g}, w = {weight:g}", post_edit(translator, rule, taught))


if __name__ == "__main__":
    main()
