"""Each use of a checkpoint, on a public model. The models are random: their words mean nothing."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from nmt_keras_ol import OnlineLearner, Translator
from nmt_keras_ol.settings.model_defaults import DEFAULTS, ModelDefaults
from nmt_keras_ol.text.checkpoint_text import read_model_text
from tests.support import BRIEF, read, stored_weights, write, write_corpus

pytestmark = pytest.mark.usefixtures("model_cache")
AWKWARD = "À\xa0{x}… 東"


def test_it_converts_once_and_then_needs_no_network(mirror, marian_folder, command, model_cache):
    mirror.repositories["Helsinki-NLP/opus-mt-en-fr"] = marian_folder
    keys = dict(MODE="score", MODEL_PATH="opus-mt", DATA_ROOT_PATH=write_corpus(Path("corpus")))
    status, scores, log = command(**keys, OUTPUT_FILE="-")
    assert status == 0 and "Converting" in log
    [converted] = model_cache.iterdir()

    mirror.repositories.clear()
    status, again, log = command(**keys, OUTPUT_FILE="-")
    assert (status, again) == (0, scores) and "Converting" not in log
    assert "Model: hf://Helsinki-NLP/opus-mt-en-fr, en-fr. Licence: cc-by-4.0" in log
    assert Translator.load("opus-mt", src_lan="en", trg_lan="fr").source_language == "en"
    assert list(model_cache.iterdir()) == [converted]


def test_training_and_online_learning_take_its_defaults(t5_folder, command, model_cache):
    defaults = ModelDefaults(**DEFAULTS["t5"])
    corpus = write_corpus(Path("corpus"), train=8, dev=2, test=2)
    keys = dict(MODEL_PATH=t5_folder, DATA_ROOT_PATH=corpus, MAX_EPOCH=1, **BRIEF)
    status, _, log = command(MODE="train,online", **keys)
    assert status == 0

    # Adam's first step is as long as its rate. The starter config's LR is 0.005.
    [converted] = model_cache.iterdir()
    before, after = stored_weights(converted), stored_weights(Path("trained_models/model.keras"))
    step = max(np.abs(a - b).max() for a, b in zip(after, before, strict=True))
    assert step == pytest.approx(defaults.training_rates["Adam"], rel=0.05)

    rule = defaults.keys["ONLINE_OPTIMIZER"]
    assert f"Online rule: {rule} ONLINE_LR={defaults.rules[rule]['ONLINE_LR']}" in log
    results = json.loads(Path("trained_models/online-results.json").read_text())
    assert results["settings"]["BEAM_SIZE"] == defaults.keys["BEAM_SIZE"]
    assert read_model_text(Path("trained_models/adapted.keras")) == read_model_text(converted)


def test_a_typed_rate_wins(t5_folder):
    from nmt_keras_ol.command.run import Run
    from nmt_keras_ol.settings.loading import validate
    from nmt_keras_ol.settings.starters import SAMPLE

    settings = validate(SAMPLE | {"MODEL_PATH": t5_folder})
    assert Run(settings, typed_keys=["LR"]).settings.schedule.lr == SAMPLE["LR"]


def test_tags_symbols_and_typed_characters_come_through(t5_folder):
    translator = Translator.load(t5_folder, max_output_text_len_test=6)
    assert translator.pipeline.settings.beam_size == DEFAULTS["t5"]["keys"]["BEAM_SIZE"]
    marked, plain = translator.translate(["Open <b>the</b> lid ^ or ~ it…", "Open the lid."])
    assert [marked.count(part) for part in ("<b>", "</b>", "^", "~", "…")] == [1] * 5
    assert not re.search("[<\ufffc\ufffd]", plain)
    assert translator.complete("Open the lid.", AWKWARD).startswith(AWKWARD)

    [alignment] = translator.align(["Open {it} now"], ["Ouvrez-le vite"])
    assert alignment.source_words == ["Open", "{it}", "now"]
    assert alignment.attention.shape == (2, 3)


def test_the_weights_learn_characters_that_the_vocabulary_lacked(marian_folder):
    import keras

    translator = Translator.load(marian_folder, beam_size=1)
    learner = OnlineLearner(translator, keras.optimizers.Adam(0.02))
    for _ in range(400):
        learner.train_on_sample("Open the lid.", AWKWARD)
    assert translator.translate(["Open the lid."]) == [AWKWARD]


def test_an_export_needs_no_prefix(t5_folder, command):
    import tensorflow as tf

    write(Path("in.txt"), ["Open the lid."])
    keys = dict(MODEL_PATH=t5_folder, SOURCE_FILE="in.txt", BEAM_SIZE=1, **BRIEF)
    assert command(MODE="translate,export", **keys)[0] == 0
    codec = Translator.load(t5_folder).pipeline.codec
    source_ids = tf.constant([codec.encode_source("Open the lid.")[:-1]])
    exported = tf.saved_model.load("trained_models/saved_model")
    ids = exported.translate(source_ids)["ids"][0]
    assert [codec.decode_target(ids.numpy())] == read(Path("trained_models/translations.txt"))


def test_the_experiment_takes_its_rates(marian_folder, command, no_figures):
    corpus = write_corpus(Path("corpus"), dev=2, test=2)
    task = dict(DATA_ROOT_PATH=str(corpus), MODEL_PATH=str(marian_folder))
    grid = {"PAS": {"K": [1]}}
    status, _, log = command(MODE="reproduce", TASKS=[task], GRID=grid, JOBS=1, **BRIEF)
    rates = DEFAULTS["marian"]["rules"]["PAS"]
    assert status == 0
    assert f"PAS ONLINE_LR={rates['ONLINE_LR']} C={rates['C']}" in log
