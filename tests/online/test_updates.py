"""The update paths against the obvious code: the whole graph, a plain tape, Keras's optimizer."""

import functools
from contextlib import nullcontext

import keras
import pytest
import tensorflow as tf
from keras.optimizers import SGD, Adadelta, Adagrad, Adam, RMSprop

from nmt_keras_ol import OnlineLearner, Translator
from nmt_keras_ol.backends.tensorflow.in_place_update import InPlaceUpdate
from nmt_keras_ol.decoding.scoring import log_probabilities
from nmt_keras_ol.online.objective import Objective
from nmt_keras_ol.online.weight_learner import default_loss
from nmt_keras_ol.optimizers import PAR, PAS, PPAS, SoftPPAS
from nmt_keras_ol.optimizers.base import PassiveAggressive
from tests.graphs import graphs_as_in_use
from tests.online.few_weights import few_weights
from tests.support import SOURCES, TARGETS, assert_same_weights, distance, random_model

LONG, SHORT = "Ouvrez le bac et le bac et la porte.", "Le bac."
# Words repeat within a pair, and come back after an absence. The third pair is passive.
SAMPLES = [
    (SOURCES[0], TARGETS[0], SHORT),
    (SOURCES[1], TARGETS[1], SHORT),
    (SOURCES[2], TARGETS[2], LONG * 2),
    (SOURCES[0], LONG, TARGETS[2]),
]


@functools.cache
def setup(variant):
    model = few_weights() if variant == "few-weights" else random_model(variant)
    translator = Translator(model, max_output_text_len_test=6)

    ids = tf.TensorSpec((2, None), "int32")

    @tf.function(input_signature=[[ids, ids], ids, tf.TensorSpec((2,))], autograph=False)
    def differentiate(inputs, labels, weights):
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(weights * log_probabilities(model(inputs), labels))
        gradients = tape.gradient(loss, model.trainable_variables)
        return loss, [tf.convert_to_tensor(gradient) for gradient in gradients]

    return translator, model.get_weights(), differentiate


def learn_plainly(variant, optimizer):
    translator, _, differentiate = setup(variant)
    weights = tf.constant([-1.0, default_loss(optimizer).hypothesis_weight])
    for source, *targets in SAMPLES:
        batch = translator.encode([source] * 2, targets)
        evaluate = functools.partial(differentiate, *batch, weights)
        if isinstance(optimizer, PassiveAggressive):
            optimizer.learn(evaluate, translator.model.trainable_variables)
        else:
            optimizer.apply(evaluate()[1], translator.model.trainable_variables)


CASES = {
    "sgd": (True, lambda: SGD(0.002)),
    "clipped-nesterov": (True, lambda: SGD(0.02, 0.9, nesterov=True, global_clipnorm=1.0)),
    "adagrad": (True, lambda: Adagrad(0.01, initial_accumulator_value=0.0, epsilon=1e-4)),
    "adadelta": (True, lambda: Adadelta(1.0, rho=0.7, epsilon=1e-6)),
    "adam": (True, lambda: Adam(0.003, epsilon=1e-2)),
    "pas": (True, lambda: PAS(0.01, c=0.2)),
    "ppas-ball": (True, lambda: PPAS(0.001, c=0.1, projection="ball")),
    "ppas-per-tensor": (True, lambda: PPAS(0.1, c=0.02, projection="per_tensor")),
    "soft-ppas": (True, lambda: SoftPPAS(c=0.1, hypothesis_weight=0.5)),
    "pas-three-steps": (False, lambda: PAS(0.01, c=0.2, k=3, margin=1.0)),
    "par": (True, lambda: PAR(0.002, c=5.0, noise=0.1)),
    "rmsprop": (False, lambda: RMSprop(0.003, epsilon=1e-4)),
}
OPTIMIZED = ("few-weights", "thesis", "t5")  # Each rule, and each family of networks


@pytest.mark.parametrize(
    ("variant", "case"),
    [
        *(("few-weights", case) for case in CASES),
        ("thesis", "pas"),
        ("conditional-tied", "soft-ppas"),
        ("gru-dot-words", "soft-ppas"),
        ("deep-conditional-gru-characters", "soft-ppas"),
        ("ensemble", "soft-ppas"),
        ("t5", "adadelta"),
        ("marian", "adam"),
        ("marian", "rmsprop"),
    ],
)
def test_weights_and_hypotheses_are_those_of_the_obvious_code(variant, case):
    is_fast, make = CASES[case]
    translator, start, _ = setup(variant)
    model = translator.model
    model.set_weights(start)
    learn_plainly(variant, make())
    wanted, wanted_hypotheses = model.get_weights(), translator.translate(SOURCES)

    model.set_weights(start)
    with graphs_as_in_use() if variant in OPTIMIZED else nullcontext():
        learner = OnlineLearner(translator, make())
        outcomes = [learner.train_on_sample(*sample).outcome for sample in SAMPLES]

    objective = Objective(model, default_loss(learner.optimizer))
    assert InPlaceUpdate.suits(objective, learner.optimizer) == is_fast
    assert outcomes.count("passive") == isinstance(learner.optimizer, PAS | PPAS)
    assert distance(wanted, start) > 0.05
    assert distance(model.get_weights(), wanted) < 1e-3 * distance(wanted, start)
    assert translator.translate(SOURCES) == wanted_hypotheses


def test_an_update_leaves_tensors_that_were_read_before_it(users_graphs):
    translator, start, _ = setup("few-weights")
    translator.model.set_weights(start)
    held = [tf.identity(weight.value) for weight in translator.model.weights]
    OnlineLearner(translator, SGD(0.1)).train_on_sample(*SAMPLES[0])
    assert_same_weights(held, start)


def test_options_and_subclasses_that_the_fast_path_does_not_know_avoid_it():
    class Mine(keras.optimizers.SGD):
        pass

    objective = Objective(setup("thesis")[0].model, default_loss(SGD()))
    for optimizer in (Mine(), SGD(weight_decay=0.1), SGD(clipnorm=1.0), Adam(amsgrad=True)):
        assert not InPlaceUpdate.suits(objective, optimizer)


def test_a_gpu_takes_the_plain_path(monkeypatch):
    objective = Objective(setup("thesis")[0].model, default_loss(SGD()))
    monkeypatch.setattr(tf.config, "list_logical_devices", lambda kind: [f"{kind}:0"])
    assert not InPlaceUpdate.suits(objective, SGD())
