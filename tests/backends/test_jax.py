"""JAX against TensorFlow. JAX runs in processes that cannot import TensorFlow."""

import json
import pickle

import numpy as np
import pytest

from nmt_keras_ol import Translator
from tests.backends import both
from tests.support import (
    BARE,
    BRIEF,
    JAX,
    TINY,
    arguments,
    distance,
    output_of,
    random_model,
    read,
    run_python,
    stored_weights,
    write_corpus,
)

NO_TENSORFLOW = "import runpy, sys; sys.modules['tensorflow'] = None; "


def run_module(name, *argv, **environment):
    return run_python(
        f"{NO_TENSORFLOW}runpy.run_module({name!r}, None, '__main__')", *argv, **environment
    )


@pytest.fixture(scope="module")
def outcomes(checkpoint, tmp_path_factory):
    folder = tmp_path_factory.mktemp("backends")
    Translator(random_model("t5")).save(transformer := folder / "t5.keras")
    process = run_module("tests.backends.both", folder / "jax", checkpoint, transformer, **JAX)
    wanted = both.results(checkpoint, transformer)
    output_of(process)
    return pickle.loads((folder / "jax").read_bytes()), wanted


@pytest.mark.parametrize("rule", [*both.RULES, "training", "adapter"])
def test_the_weights_are_the_same_to_rounding(outcomes, rule):
    found, wanted = (each[rule] for each in outcomes)
    moved = np.linalg.norm(wanted)
    assert moved > 0.01
    assert np.linalg.norm(found - wanted) < 2e-3 * moved


def test_the_translations_are_the_same_with_memory_terms_and_a_prefix(outcomes):
    found, wanted = (each["texts"] for each in outcomes)
    assert found == wanted
    assert "tambour" in found[-2]
    assert found[-1].startswith("Ouvrez la po")


def test_a_transformer_finds_the_same_lists_and_scores(outcomes):
    found, wanted = outcomes
    assert [text for text, _ in found["n_best"]] == [text for text, _ in wanted["n_best"]]
    assert dict(found["n_best"]) == pytest.approx(dict(wanted["n_best"]), abs=1e-4)
    assert found["scores"] == pytest.approx(wanted["scores"], rel=1e-5)
    assert found["adapted_scores"] == pytest.approx(wanted["adapted_scores"], rel=1e-5)
    assert found["adapted_scores"] != found["scores"]


def test_the_main_job_takes_jax_where_there_is_no_tensorflow(tmp_path):
    corpus = write_corpus(tmp_path / "c", 8, 2, 2)
    keys = TINY | BRIEF | BARE | dict(DATA_ROOT_PATH=corpus, STORE_PATH=".")
    keys |= dict(MAX_UPDATES=2, DROPOUT_P=0.1, MIXED_PRECISION=True, MEMORY=False, TENSORBOARD=True)
    environment = JAX | dict(KERAS_BACKEND="tensorflow")
    output_of(run_module("nmt_keras_ol", *arguments(**keys), **environment))
    assert len(read(tmp_path / "translations.txt")) == 2
    assert "jax" in json.dumps(json.loads((tmp_path / "online-results.json").read_text()))
    assert distance(*(stored_weights(tmp_path / f"{n}.keras") for n in ("model", "adapted"))) > 0
