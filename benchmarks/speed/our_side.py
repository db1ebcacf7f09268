"""Our side of the speed benchmark: text in and text out, with the defaults that a user gets."""

import functools
import random
import string
from collections.abc import Callable

from benchmarks.speed.workload import (
    BEAM,
    DOCUMENT,
    TOKENS,
    TRAINING_BATCH,
    VOCABULARY,
    WIDTH,
    Task,
    serve,
)
from nmt_keras_ol import OnlineLearner, Translator
from nmt_keras_ol.model.graph import build_model
from nmt_keras_ol.optimizers import PAR, PAS, PPAS
from nmt_keras_ol.optimizers.gradient_rules import gradient_optimizer
from nmt_keras_ol.settings.network import NetworkSettings
from nmt_keras_ol.settings.training import UpdateSettings
from nmt_keras_ol.text.codec import Codec
from nmt_keras_ol.text.tokenizers.subwords import SubwordTokenizer
from nmt_keras_ol.text.tokenizers.tokenizer import EOS
from nmt_keras_ol.training.step import TrainingStep

_ALWAYS = 1e9  # A margin that decides the gate, whatever the loss.
_OPTIMIZERS = {
    "sgd": lambda: gradient_optimizer("SGD", 1e-4),
    "adadelta": lambda: gradient_optimizer("Adadelta", 0.1),
    "adam": lambda: gradient_optimizer("Adam", 1e-4),
    "pas": lambda: PAS(margin=_ALWAYS),
    "ppas": lambda: PPAS(margin=_ALWAYS),
    "passive": lambda: PPAS(margin=-_ALWAYS),
    "par": lambda: PAR(1e-4),
}
_random = random.Random(1)


@functools.cache
def lexicon() -> tuple[SubwordTokenizer, list[str]]:
    """A vocabulary of made-up text, and the words that are exactly one token in it."""
    words = ["".join(_random.choices(string.ascii_lowercase, k=4)) for _ in range(VOCABULARY * 2)]
    tokenizer = SubwordTokenizer.train(words, VOCABULARY)
    assert len(tokenizer) == VOCABULARY
    return tokenizer, [word for word in words if len(tokenizer.encode(word)) == 1]


def sentence(tokens: int = TOKENS) -> str:
    return " ".join(_random.choices(lexicon()[1], k=tokens - 1))


@functools.cache
def translator() -> Translator:
    settings = NetworkSettings(
        source_text_embedding_size=WIDTH,
        target_text_embedding_size=WIDTH,
        encoder_hidden_size=WIDTH,
        decoder_hidden_size=WIDTH,
    )
    model = build_model(settings, Codec("xx", "yy", lexicon()[0], lexicon()[0], 100, 100))
    # No hypothesis ends by itself, so each search makes all its steps.
    bias = model.get_layer("logits").bias
    bias.assign([-100.0 * (token == EOS) for token in range(VOCABULARY)])
    return Translator(model, beam_size=BEAM, max_output_text_len_test=TOKENS - 1)


@functools.cache
def learner(work: str) -> OnlineLearner:
    return OnlineLearner(translator(), _OPTIMIZERS[work]())


@functools.cache
def training_step() -> TrainingStep:
    step = TrainingStep(translator().model, UpdateSettings())
    step.optimizer.learning_rate = 1e-4
    return step


def update(work: str, *texts: str) -> None:
    outcome = learner(work).train_on_sample(*texts).outcome
    assert outcome == ("passive" if work == "passive" else "updated"), outcome


def training_task() -> Task:
    sides = ([sentence() for _ in range(TRAINING_BATCH)] for _ in ("sources", "targets"))
    (source_text, _), labels = translator().encode(*sides)
    return functools.partial(training_step(), source_text, labels)


def prepare(work: str, sentences: int = DOCUMENT) -> Callable[[], Task]:
    if work == "training":
        return training_task
    if work in ("beam", "batch"):
        count = sentences if work == "batch" else 1
        return lambda: functools.partial(translator().translate, [sentence() for _ in range(count)])
    return lambda: functools.partial(update, work, sentence(), sentence(), sentence())


if __name__ == "__main__":
    serve(prepare)
