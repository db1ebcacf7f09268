"""Which part of the authors' setting matters: each is taken away, or added, one at a time.

python -m benchmarks.rules.authors_setting MODEL.keras CORPUS/dev --rule PAS --step 0.01

Each row post-edits the text anew, and is compared with the frozen model under the same search.
--step is ρC for PAS, C for PPAS, and ρ for PAR.
"""

import argparse
import functools
import math
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import numpy as np
from keras import ops

from benchmarks.online_runs import OnlineRun
from benchmarks.rules.pa_cause import Pairs, predictions
from nmt_keras_ol import OnlineLearner, Translator
from nmt_keras_ol.decoding.scoring import log_probabilities
from nmt_keras_ol.evaluation.metrics import Bleu, Measurement, Scoring, measure
from nmt_keras_ol.evaluation.report import compare
from nmt_keras_ol.online.losses import RankingLoss, Scored
from nmt_keras_ol.optimizers import PAR, PAS, PPAS, PassiveAggressive, norm
from nmt_keras_ol.text.tokenizers.tokenizer import EOS, PAD, SHAPE_STEP, pad, shift_right

L2_FACTOR = 1e-4  # NMT-Keras's WEIGHT_DECAY


class Setting(NamedTuple):
    """The defaults are the authors', as far as keys can give them."""

    normalised_search: bool = False
    mean_loss: bool = True
    per_tensor: bool = True
    clipping: bool = True
    hypothesis_weight: float = 1.0
    probability_floor: bool = False
    l2_penalty: bool = False
    beams_ids: bool = False


ROWS = {
    "theirs": Setting(),
    "normalised-search": Setting(normalised_search=True),
    "summed-loss": Setting(mean_loss=False),
    "one-norm": Setting(per_tensor=False),
    "no-clipping": Setting(clipping=False),
    "no-hypothesis-term": Setting(hypothesis_weight=0.0),
    "probability-floor": Setting(probability_floor=True),
    "l2-penalty": Setting(l2_penalty=True),
    "beams-ids": Setting(beams_ids=True),
}


def rule_for(name: str, step: float, setting: Setting, tokens: float, tensors: int) -> Any:
    """A step keeps its size, on average, when the loss is summed or all tensors share one norm."""
    scale = 1 if setting.mean_loss else tokens
    limit = (5 if name == "PPAS" else 10) * scale
    clip: dict[str, Any] = {"global_clipnorm": limit} if setting.clipping else {}
    if name != "PPAS":
        return (PAS if name == "PAS" else PAR)(step / scale, c=1.0, **clip)
    if setting.per_tensor:
        return PPAS(1.0, c=step, projection="per_tensor", **clip)
    return PPAS(1.0, c=step * math.sqrt(tensors), **clip)


def floored(logits: Any, labels: Any) -> Any:
    """Log-probabilities as Keras gave them in 2017: no token's probability is under 1e-7."""
    losses = ops.sparse_categorical_crossentropy(labels, logits, from_logits=True)
    return -ops.sum(ops.minimum(losses, -math.log(1e-7)) * ops.cast(labels != PAD, "float32"), 1)


def learn_from_the_beam(learner: OnlineLearner, source: str, post_edit: str) -> None:
    """The hypothesis is the ids that the search went through, and not its text encoded again."""
    translator, weights = learner.translator, learner.post_edit_learner.weights
    assert weights is not None
    [source_ids], [wanted] = translator.pipeline.ids([source], [post_edit])
    source_text = pad([source_ids], SHAPE_STEP)
    found = translator.pipeline.searcher.beam_search()(source_text, 1).ids[0, 0].tolist()
    labels = pad([wanted, [token for token in found if token > EOS] + [EOS]], SHAPE_STEP)
    if weights.fits(source, post_edit) and not np.array_equal(*labels):
        weights.compiled(source_text, shift_right(labels), labels)


def post_edit(
    translator: Translator, rule: PassiveAggressive, setting: Setting, pairs: Pairs
) -> list[str]:
    ranking = RankingLoss(setting.hypothesis_weight, setting.mean_loss)

    def penalised(y: Scored, h: Scored) -> Any:
        return ranking(y, h) + L2_FACTOR * norm(translator.model.trainable_variables) ** 2

    learner = OnlineLearner(translator, rule, loss=penalised if setting.l2_penalty else ranking)
    scorer, found = floored if setting.probability_floor else log_probabilities, []
    with mock.patch("nmt_keras_ol.online.objective.log_probabilities", scorer):
        for source, target in pairs:
            found += translator.translate([source])
            if setting.beams_ids:
                learn_from_the_beam(learner, source, target)
            else:
                learner.train_on_sample(source, target, found[-1])
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("document", type=Path, help="a file's name without .en and .fr")
    parser.add_argument("--rule", choices=["PAS", "PPAS", "PAR"], default="PAS")
    parser.add_argument("--step", type=float, default=0.01)
    parser.add_argument("--lines", type=int, help="from the start of the document")
    parser.add_argument("--rows", nargs="*", choices=list(ROWS), default=list(ROWS))
    options = parser.parse_args()

    pairs = OnlineRun("", options.document, limit=options.lines).pairs()
    sources, references = map(list, zip(*pairs, strict=True))
    model = Translator.load(options.model).model
    start = model.get_weights()
    tokens = np.count_nonzero(Translator(model).encode(sources, references)[1]) / len(pairs)

    def bleu_of(lines: list[str]) -> Measurement:
        return measure(Bleu(Scoring("fr")), lines, references)

    @functools.cache
    def frozen(normalised: bool) -> tuple[Translator, Measurement]:
        translator = Translator(model, normalize_sampling=normalised)
        return translator, bleu_of(translator.translate(sources))

    def print_row(name: str, before: Measurement, after: Measurement) -> None:
        gain = compare(before, after, seed=1)
        *_, written, wanted = after.statistics.sum(axis=0)
        entropy, surprise, _ = predictions(frozen(False)[0], pairs)
        figures = after.score, gain.change, *gain.interval, written / wanted, entropy, surprise
        row = "{:.1f} | {:+.1f} [{:+.1f}, {:+.1f}] | {:.2f} | {:.2f} | {:.2f}".format(*figures)
        print(f"| {name} | {row} |", flush=True)

    print(
        "| Setting | BLEU | Δ BLEU | Length | Entropy | Cross-entropy |\n|---|--:|--:|--:|--:|--:|"
    )
    print_row("frozen", frozen(False)[1], frozen(False)[1])
    print_row("frozen, normalised search", frozen(False)[1], frozen(True)[1])
    for name in options.rows:
        setting = ROWS[name]
        translator, before = frozen(setting.normalised_search)
        model.set_weights(start)
        rule = rule_for(options.rule, options.step, setting, tokens, len(start))
        print_row(name, before, bleu_of(post_edit(translator, rule, setting, pairs)))


if __name__ == "__main__":
    main()
