"""The same work for either backend, which gives its results as plain values."""

import pickle
import sys
from pathlib import Path

import keras
import numpy as np

from nmt_keras_ol import OnlineLearner, Translator
from nmt_keras_ol.backends.current import backend
from nmt_keras_ol.optimizers import PAS, SoftPPAS
from nmt_keras_ol.settings.training import UpdateSettings
from nmt_keras_ol.training.step import TrainingStep
from tests.support import SOURCES, TARGETS, random_model, sample_text

RULES = {
    "Adadelta": lambda: keras.optimizers.Adadelta(1.0),
    "PAS": lambda: PAS(0.01, c=0.1, k=2, margin=1.0),
    "SoftPPAS": lambda: SoftPPAS(c=0.1),
}
# Short ones, so that JAX compiles for one length only.
PAIRS = [pair for pair in zip(*sample_text("test"), strict=True) if max(map(len, pair)) < 34][:23]


def changes_by(translator, learn):
    start = translator.model.get_weights()
    held = list(map(backend.hold, translator.model.weights))
    learn()
    end = translator.model.get_weights()
    assert all(map(np.array_equal, held, start))
    translator.model.set_weights(start)
    return np.concatenate([(new - old).ravel() for new, old in zip(end, start, strict=True)])


def results(recurrent, transformer):
    translator, found = Translator.load(recurrent), {}
    sources = [source for source, _ in PAIRS[20:]]
    for name, make in RULES.items():
        learner = OnlineLearner(translator, make(), pull=0.02 * (name == "SoftPPAS"))
        found[name] = changes_by(
            translator, lambda learn=learner.train_on_sample: [learn(*p) for p in PAIRS[:20]]
        )
    untrained = Translator(random_model(use_noise=False))
    step = TrainingStep(untrained.model, UpdateSettings(optimizer="SGD", label_smoothing=0.1))
    step.optimizer.learning_rate = 0.1
    (source_text, _), labels = untrained.encode(*zip(*PAIRS[:5], strict=True))
    found["training"] = changes_by(untrained, lambda: [step(source_text, labels) for _ in "ab"])

    texts = found["texts"] = translator.translate(sources)
    translator.remember(PAIRS[:20])
    translator.add_terms([("cover", "tambour")])
    texts += translator.translate([*sources, "Close the cover."])
    texts.append(translator.complete(sources[0], "Ouvrez la po"))

    other = Translator.load(transformer, beam_size=3, max_output_text_len_test=9)
    found["n_best"] = [(h.text, h.score) for ranked in other.n_best(SOURCES, 3) for h in ranked]
    found["scores"] = other.score(SOURCES, TARGETS)
    learner = OnlineLearner(other, PAS(0.1, c=0.1, margin=1e3), adapter=True)
    start = [weight.numpy() for weight in other.pipeline.weights]
    for _ in range(2):  # One factor starts at zero, so the other moves only at the second step.
        learner.train_on_sample(SOURCES[0], TARGETS[0], TARGETS[1])
    moves = zip(other.pipeline.weights, start, strict=True)
    found["adapter"] = np.concatenate([(new.numpy() - old).ravel() for new, old in moves])
    found["adapted_scores"] = other.score(SOURCES, TARGETS)
    return found


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(pickle.dumps(results(*sys.argv[2:])))
