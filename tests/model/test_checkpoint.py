import json
import zipfile

import keras
import numpy as np
import pytest

from nmt_keras_ol import InputError, Translator
from tests.support import JAX, SOURCES, TARGETS, output_of, random_model, run_python


def test_plain_fit_trains_it():
    translator = Translator(random_model("conditional-tied"))
    before = sum(translator.score(SOURCES, TARGETS))
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True, ignore_class=0)
    translator.model.compile(keras.optimizers.Adam(0.03), loss)
    translator.model.fit(*translator.encode(SOURCES, TARGETS), epochs=10, verbose=0)
    assert sum(translator.score(SOURCES, TARGETS)) > before + 20


def test_a_newer_format_asks_for_an_upgrade(checkpoint, tmp_path):
    newer = tmp_path / "newer.keras"
    with zipfile.ZipFile(checkpoint) as old, zipfile.ZipFile(newer, "w") as new:
        for name in old.namelist():
            content = old.read(name).replace(b'"format_version": 3', b'"format_version": 99')
            new.writestr(name, content)
    with pytest.raises(InputError, match=r"format is 99.*upgrade"):
        Translator.load(newer)


def test_other_files_are_refused_by_name(checkpoint, tmp_path):
    (tmp_path / "cut.keras").write_bytes(checkpoint.read_bytes()[:5000])
    keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)]).save(tmp_path / "other.keras")
    for name in ("cut.keras", "other.keras", "missing.keras"):
        with pytest.raises(InputError, match=name):
            Translator.load(tmp_path / name)


def test_plain_keras_on_jax_loads_it_after_a_plain_import_and_scores_the_same(tmp_path):
    names = ("conditional-tied", "gru-dot-words", "t5")
    translators = {tmp_path / f"{name}.keras": Translator(random_model(name)) for name in names}
    for path, translator in translators.items():
        translator.save(path)
    program = (
        "import json, sys, nmt_keras_ol, keras; assert keras.backend.backend() == 'jax'\n"
        "models = [keras.saving.load_model(path) for path in sys.argv[1:]]\n"
        "loaded = map(nmt_keras_ol.Translator, models)\n"
        f"print(json.dumps([each.score({SOURCES!a}, {TARGETS!a}) for each in loaded]))"
    )
    process = run_python(program, *translators, **JAX)
    wanted = [translator.score(SOURCES, TARGETS) for translator in translators.values()]
    np.testing.assert_allclose(json.loads(output_of(process)), wanted, rtol=1e-5)


def test_importing_our_names_prints_nothing_of_ours_and_redirects_no_descriptor():
    program = (
        "import os; del os.dup2\n"
        "from nmt_keras_ol.optimizers import PAS; from nmt_keras_ol import Translator"
    )
    assert output_of(run_python(program)) == ""
