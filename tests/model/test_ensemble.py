import numpy as np
import pytest
from keras import ops

from nmt_keras_ol import InputError, Translator
from tests.decoding.test_beam_search import graph_scores, searched
from tests.support import (
    SOURCES,
    TARGETS,
    assert_same_weights,
    random_model,
    read,
    stored_weights,
    write,
)


def saved(folder, *models):
    paths = [folder / f"{index}.keras" for index in range(len(models))]
    for model, path in zip(models, paths, strict=True):
        Translator(model).save(path)
    return paths


def test_an_ensemble_mixes_probabilities_in_the_graph_and_in_search(tmp_path):
    models = random_model(), random_model(seed=1, decoder_rnn_type="GRU", decoder_hidden_size=8)
    Translator.load(saved(tmp_path, *models), weights=[1, 3]).save(tmp_path / "both.keras")
    both = Translator.load(tmp_path / "both.keras")

    inputs, _ = both.encode(SOURCES, TARGETS)
    first, second = (ops.softmax(model(inputs)) for model in models)
    np.testing.assert_allclose(np.exp(both.model(inputs)), first / 4 + second * 3 / 4, atol=1e-6)
    found = searched(both.model, beam_size=3, max_output_text_len_test=5)
    for source, ids, score in zip(*found, strict=True):
        assert score == pytest.approx(graph_scores(both.model, source, [ids])[0], abs=1e-3)


def test_the_command_line_adapts_an_ensemble(command, checkpoint, translator, tmp_path):
    status, _, _ = command(
        MODE="online",
        MODEL_PATH=f"[{checkpoint},{checkpoint}]",
        SOURCE_FILE=write(tmp_path / "in.en", SOURCES),
        REFERENCE_FILE=write(tmp_path / "in.fr", TARGETS),
        STORE_PATH=".",
    )
    assert status == 0
    assert read(tmp_path / "online-baseline.txt") == translator.translate(SOURCES)
    adapted = Translator.load(tmp_path / "adapted.keras")
    assert sum(adapted.score(SOURCES, TARGETS)) > sum(translator.score(SOURCES, TARGETS)) + 1


def test_averaging_takes_the_weighted_mean(command, tmp_path):
    models = random_model(), random_model(seed=1)
    paths = list(map(str, saved(tmp_path, *models)))
    assert command(MODE="average", MODEL_PATH=paths, MODEL_WEIGHTS=[3, 1], STORE_PATH=".")[0] == 0
    pairs = zip(*(model.get_weights() for model in models), strict=True)
    wanted = [0.75 * first + 0.25 * second for first, second in pairs]
    assert_same_weights(stored_weights(tmp_path / "averaged.keras"), wanted, 1e-6)


def test_models_with_different_vocabularies_are_refused(tmp_path):
    paths = saved(tmp_path, random_model(), random_model(output_vocabulary_size=320))
    with pytest.raises(InputError, match=r"0\.keras.*different vocabularies"):
        Translator.load(paths)
