import importlib.util
import re
import shutil
from pathlib import Path

import pytest

from nmt_keras_ol import Translator
from nmt_keras_ol.training.batches import TrainingPairs
from tests.support import (
    BARE,
    BRIEF,
    TINY,
    assert_same_weights,
    distance,
    random_model,
    read,
    sample_text,
    stored_weights,
    write,
    write_corpus,
)


@pytest.fixture
def keys(tmp_path):
    corpus = write_corpus(tmp_path / "corpus")
    return TINY | BARE | dict(MODE="train", DATA_ROOT_PATH=corpus, DROPOUT_P=0.1, EVAL_EACH=14)


def test_a_run_that_is_stopped_or_killed_reaches_the_same_weights(
    command, keys, tmp_path, monkeypatch
):
    keys |= dict(MAX_EPOCH=99, WARMUP_EPOCHS=1, ANNEAL_EPOCHS=(3, 12), EVAL_EACH=8)
    keys |= BRIEF | dict(USE_NOISE=True)
    command(**keys, STORE_PATH="whole", MAX_UPDATES=50)
    command(**keys, STORE_PATH="parts", MAX_UPDATES=22)

    steps, real_batch = iter(range(21)), TrainingPairs.batch

    def batch_until_killed(*arguments):
        if next(steps, None) is None:
            raise KeyboardInterrupt
        return real_batch(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(TrainingPairs, "batch", batch_until_killed)
        assert command(**keys, STORE_PATH="parts", MAX_UPDATES=50)[0] == 130
    _, _, log = command(**keys, STORE_PATH="parts", MAX_UPDATES=50)
    assert re.search(r"Resuming after update 4[0-3]\b", log)
    whole, parts = (stored_weights(tmp_path / name / "model.keras") for name in ("whole", "parts"))
    assert_same_weights(parts, whole)


def test_a_resumed_run_uses_the_new_rate(command, keys, tmp_path):
    keys |= BRIEF
    model = tmp_path / "trained_models" / "model.keras"
    command(**keys, MAX_UPDATES=3, LR=0.01)
    before = stored_weights(model)
    assert "ended at update 3" in command(**keys, MAX_UPDATES=3)[2]
    assert "Resuming after update 3" in command(**keys, MAX_UPDATES=6, LR=1e-7)[2]
    assert 0 < distance(stored_weights(model), before) < 1e-3


def test_a_saved_model_goes_on_with_its_own_vocabulary(command, keys, checkpoint, tmp_path):
    sources, targets = (side[:50] for side in sample_text("test"))
    write(keys["DATA_ROOT_PATH"] / "train.en", [*sources, "", "word " * 99])
    write(keys["DATA_ROOT_PATH"] / "train.fr", [*targets, "vide", "long"])
    status, _, log = command(**keys, MODEL_PATH=checkpoint, MAX_EPOCH=3, LR=0.003, SRC_LAN="xx")
    assert status == 0
    assert "on 50 pairs; left out 1 blank and 1 too long" in log
    old, new = map(Translator.load, (checkpoint, tmp_path / "trained_models" / "model.keras"))
    assert (old.encode(sources, targets)[1] == new.encode(sources, targets)[1]).all()
    assert sum(new.score(sources, targets)) > sum(old.score(sources, targets)) + 50


def test_the_model_that_a_run_starts_from_is_not_replaced(refusal, keys, checkpoint, tmp_path):
    shutil.copy(checkpoint, tmp_path)
    assert "another STORE_PATH" in refusal(**keys, MODEL_PATH="model.keras", STORE_PATH=".")
    assert (tmp_path / "model.keras").read_bytes() == checkpoint.read_bytes()


@pytest.mark.parametrize(("split", "count"), [("train", 40), ("dev", 4), ("test", 6)])
def test_unequal_files_of_any_later_mode_stop_the_run_at_once(
    refusal, keys, split, count, tmp_path
):
    path = keys["DATA_ROOT_PATH"] / f"{split}.fr"
    write(path, read(path)[1:])
    line = refusal(**keys | dict(MODE="train,online"))
    assert f"{split}.en has {count} lines" in line
    assert f"{split}.fr has {count - 1}" in line
    assert not (tmp_path / "trained_models").exists()


def test_the_workflow_of_nmt_keras(command, keys, tmp_path, monkeypatch):
    vectors = write(tmp_path / "vectors.txt", ["the 1 2 3 4 5 6", "unseen 0 0 0 0 0 0"])
    keys |= dict.fromkeys(BARE, True)  # The bare network would not end a sentence so soon.
    keys |= dict(MODE="training", STORE_PATH=".", TOKENIZATION_METHOD="tokenize_moses", EVAL_EACH=1)
    keys |= dict(SAVE_EACH_EVALUATION=True, TENSORBOARD=True, TASK_NAME="mine", LR=0.03)
    keys |= dict(SRC_PRETRAINED_VECTORS=vectors, SRC_PRETRAINED_VECTORS_TRAINABLE=False)
    keys |= dict(EVAL_ON_SETS=["val", "test"], APPLY_DETOKENIZATION=False)
    assert command(**keys, MAX_EPOCH=2)[2].count("TASK_NAME") == 1
    assert (tmp_path / "training-curve.png").read_bytes().startswith(b"\x89PNG")
    [events] = (tmp_path / "tensorboard_logs").iterdir()
    assert b"development_bleu" in events.read_bytes()

    second = (tmp_path / "epoch_2.keras").read_bytes()
    real_find = importlib.util.find_spec
    with monkeypatch.context() as patch:
        patch.setattr(
            importlib.util, "find_spec", lambda n, *a: n != "tensorboard" and real_find(n, *a)
        )
        status, _, log = command(**keys, RELOAD=2, MAX_EPOCH=3)
    assert (status, log.count("Epoch "), "Warning: TENSORBOARD" in log) == (0, 1, True)
    assert (tmp_path / "epoch_2.keras").read_bytes() == second
    third = Translator.load(tmp_path / "epoch_3.keras", beam_size=2)
    the = third.encode(["the"], [""])[0][0][0, 0]
    assert third.model.get_layer("source_embedding").table.numpy()[the].tolist() == [
        1,
        2,
        3,
        4,
        5,
        6,
    ]

    assert command(**keys | dict(MODE="sampling", RELOAD=3))[0] == 0
    wanted = third.translate(sample_text("dev")[0][:4])
    found = read(tmp_path / "translations.txt")
    assert [line.replace(" ", "") for line in found] == [line.replace(" ", "") for line in wanted]
    assert all(line.endswith(" .") for line in found)
    assert len(read(tmp_path / "translations-test.txt")) == 6


@pytest.mark.parametrize("name", ["train.fr", "test.fr"])
def test_no_file_of_the_corpus_can_be_an_output(refusal, keys, name):
    keys |= dict(MODE="train,translate", OUTPUT_FILE=keys["DATA_ROOT_PATH"] / name)
    assert f"{name} is an input" in refusal(**keys)


def test_reloading_a_poor_checkpoint_does_not_cost_the_best_model(command, keys, checkpoint):
    shutil.copy(checkpoint, "model.keras")
    Translator(random_model()).save("epoch_1.keras")
    assert command(**keys, STORE_PATH=".", RELOAD=1, MAX_EPOCH=2)[0] == 0
    assert_same_weights(stored_weights(Path("model.keras")), stored_weights(checkpoint))
