import itertools

import keras
import numpy as np
import pytest
import tensorflow as tf

from nmt_keras_ol import Translator
from nmt_keras_ol.model.graph import build_model
from nmt_keras_ol.settings.loading import validate
from nmt_keras_ol.settings.training import UpdateSettings
from nmt_keras_ol.training.step import TrainingStep
from nmt_keras_ol.training.vocabulary import learn_codec
from tests.support import SOURCES, TARGETS, distance, random_model


def stepped(**settings):
    """A model's weights by id before one step of SGD at rate 1, and the model after it."""
    model = random_model(use_noise=False)
    before = {id(weight): weight.numpy() for weight in model.weights}
    (source_text, _), labels = Translator(model).encode(SOURCES, TARGETS)
    step = TrainingStep(model, UpdateSettings(optimizer="SGD", **settings))
    step.optimizer.learning_rate = 1.0
    return step(source_text, labels), before, model


@pytest.fixture(scope="module")
def obvious():
    """The loss and gradients of that step, by Keras's own loss and a plain tape."""
    model = random_model(use_noise=False)
    inputs, labels = Translator(model).encode(SOURCES, TARGETS)
    with tf.GradientTape() as tape:
        logits = model(inputs)
        losses = keras.losses.categorical_crossentropy(
            tf.one_hot(labels, logits.shape[-1]), logits, from_logits=True, label_smoothing=0.2
        )
        loss = tf.reduce_mean(losses[labels != 0])
    return float(loss), [
        tf.convert_to_tensor(g).numpy() for g in tape.gradient(loss, model.weights)
    ]


def steps_of(before, model):
    return [before[id(weight)] - weight.numpy() for weight in model.weights]


def test_accumulated_batches_with_penalties_and_clipping_make_the_obvious_step(obvious):
    loss, before, model = stepped(
        label_smoothing=0.2,
        accumulate_gradients=2,
        regularization_fn="L1_L2",
        weight_decay=0.01,
        recurrent_weight_decay=0.03,
        clip_c=0.5,
        clip_v=0.02,
    )
    encoder, decoder = model.get_layer("encoder"), model.get_layer("decoder")
    cells = [*encoder.levels[0], decoder.levels[0], decoder.context_projection]
    recurrent = {id(weight) for cell in cells for weight in cell.weights}
    gradients = [
        g + (0.03 if key in recurrent else 0.01) * (2 * w + np.sign(w))
        for g, (key, w) in zip(obvious[1], before.items(), strict=True)
    ]
    norm = float(tf.linalg.global_norm(gradients))
    wanted = [np.clip(0.5 * g / norm, -0.02, 0.02) for g in gradients]
    assert loss == pytest.approx(obvious[0], rel=1e-5)
    assert distance(steps_of(before, model), wanted) < 1e-4


def test_mixed_precision_is_close_and_a_frozen_encoder_stays(obvious):
    _, before, model = stepped(
        label_smoothing=0.2, clip_c=0, mixed_precision=True, trainable_encoder=False
    )
    frozen = set(map(id, model.get_layer("encoder").weights))
    wanted = [g * (key not in frozen) for g, key in zip(obvious[1], before, strict=True)]
    found = steps_of(before, model)
    assert 1e-4 < distance(found, wanted) / float(tf.linalg.global_norm(wanted)) < 0.05
    assert not any(step.any() for step, key in zip(found, before, strict=True) if key in frozen)


@pytest.mark.parametrize(
    ("encoder", "decoder", "attention", "more"),
    [
        ("LSTM", "LSTM", "dot", {"N_LAYERS_ENCODER": 2, "N_LAYERS_DECODER": 2}),
        ("GRU", "GRU", "add", {"BATCH_NORMALIZATION_MODE": 0, "OPTIMIZER": "Nadam"}),
        ("GRU", "ConditionalGRU", "scaled-dot", {"GRU_RESET_AFTER": False, "AMSGRAD": True}),
    ],
)
def test_each_cell_and_attention_learns_to_reverse_unseen_words(encoder, decoder, attention, more):
    # The conditional LSTM is the model that most other tests share.
    parts = ("SOURCE_TEXT_EMBEDDING", "TARGET_TEXT_EMBEDDING", "ENCODER_HIDDEN", "DECODER_HIDDEN")
    settings = validate(
        {f"{part}_SIZE": 16 for part in parts}
        | dict(ENCODER_RNN_TYPE=encoder, DECODER_RNN_TYPE=decoder, ATTENTION_MODE=attention)
        | dict(TOKENIZATION_METHOD="characters", **more)
    )
    words = ["".join(w) for n in (2, 3, 4) for w in itertools.product("abcd", repeat=n)]
    np.random.default_rng(0).shuffle(words)
    pairs = [(word, word[::-1]) for word in words]
    keras.utils.set_random_seed(0)
    model = build_model(
        settings.network, learn_codec(pairs, ("a", "b"), settings.vocabulary, False)
    )
    translator = Translator(model)
    (source_text, _), labels = translator.encode(*zip(*pairs[30:], strict=True))
    step = TrainingStep(model, settings.update)
    for update in range(120):
        step.optimizer.learning_rate = 0.02 if update < 90 else 0.003
        step(source_text[update % 3 :: 3], labels[update % 3 :: 3])
    inputs, labels = translator.encode(*zip(*pairs[:30], strict=True))
    assert np.mean((np.argmax(model(inputs), axis=-1) == labels)[labels != 0]) > 0.95
