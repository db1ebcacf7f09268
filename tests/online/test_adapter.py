"""The adapter, against a model whose matrices have really been changed."""

import numpy as np
import pytest
from keras.optimizers import SGD, Adadelta, Adam

from nmt_keras_ol import OnlineLearner, Translator
from nmt_keras_ol.model.network import network_of
from nmt_keras_ol.online.losses import RankingLoss
from nmt_keras_ol.online.objective import Objective
from nmt_keras_ol.online.plain_update import PlainUpdate
from nmt_keras_ol.optimizers import PAR, PAS, PPAS
from tests.released.commands import serve
from tests.support import (
    BRIEF,
    SOURCES,
    TARGETS,
    assert_same_weights,
    distance,
    random_model,
    read,
    write,
)

SEARCH = dict(beam_size=2, max_output_text_len_test=4)


def adapted(kind="t5"):
    """With a random adapter: a new one changes nothing, and so would hide any fault."""
    translator, random = Translator(random_model(kind), **SEARCH), np.random.default_rng(0)
    translator.pipeline = translator.pipeline.adapted()
    for weight in translator.pipeline.weights:
        weight.assign(random.normal(0, 0.4, weight.shape))
    return translator


def values(translator):
    return [weight.numpy() for weight in translator.pipeline.weights]


def assert_just_the_matrices_differ(before, after):
    for old, new in zip(before.model.weights, after.model.weights, strict=True):
        assert np.array_equal(old.numpy(), new.numpy()) == (old.name not in ("kernel", "table"))


@pytest.mark.parametrize("kind", ["t5", "transformer"])
def test_it_computes_what_the_checkpoint_that_it_saves_does(kind, tmp_path):
    translator = adapted(kind)
    start, scores = translator.model.get_weights(), translator.score(SOURCES, TARGETS)
    translator.save(tmp_path / "merged.keras")
    merged = Translator.load(tmp_path / "merged.keras", **SEARCH)
    assert merged.pipeline.adapter is None
    assert merged.score(SOURCES, TARGETS) == pytest.approx(scores, rel=1e-5)
    assert merged.translate(SOURCES) == translator.translate(SOURCES)
    assert translator.score(SOURCES, TARGETS) == scores
    assert_same_weights(translator.model.get_weights(), start)
    assert Translator(translator.model).score(SOURCES, TARGETS) != pytest.approx(scores, rel=1e-3)


def test_a_new_one_or_one_set_aside_is_the_frozen_network():
    translator = adapted()
    sample, _ = translator.encode(SOURCES, TARGETS)
    frozen = network_of(translator.model).read(*sample).logits
    new = Translator(translator.model).pipeline.adapted().network
    assert np.array_equal(new.read(*sample).logits, frozen)
    own = translator.score(SOURCES, TARGETS)
    with translator.pipeline.adapter.set_aside():
        wanted = Translator(translator.model).score(SOURCES, TARGETS)
        assert translator.score(SOURCES, TARGETS) == pytest.approx(wanted) != own


def test_a_step_follows_the_gradient_by_finite_differences():
    translator, pair = adapted(), ([SOURCES[0]], [TARGETS[0]])
    start = values(translator)
    OnlineLearner(translator, SGD(1e-3), adapter=True).train_on_sample(SOURCES[0], TARGETS[0])
    gradient = [(new - old) / 1e-3 for new, old in zip(values(translator), start, strict=True)]
    length = distance(gradient, [0] * len(gradient))

    def score_at(step):
        for weight, old, slope in zip(translator.pipeline.weights, start, gradient, strict=True):
            weight.assign(old + step * slope / length)
        return translator.score(*pair)[0]

    assert (score_at(0.01) - score_at(-0.01)) / 0.02 == pytest.approx(length, rel=0.02)


@pytest.mark.parametrize(
    "rule",
    [
        lambda: Adam(0.01),
        lambda: Adadelta(1.0),
        lambda: PAS(0.1, c=0.1, margin=1e3),
        lambda: PPAS(0.1, c=0.1, margin=1e3),
        lambda: PAR(0.01, noise=0),
    ],
    ids=["Adam", "Adadelta", "PAS", "PPAS", "PAR"],
)
def test_a_rule_moves_only_the_adapter_and_as_its_own_code_does(rule):
    translator, twin = adapted("marian"), adapted("marian")
    frozen, start = translator.model.get_weights(), values(translator)
    learner = OnlineLearner(translator, rule(), loss=RankingLoss(), adapter=True)
    assert learner.train_on_sample(SOURCES[0], TARGETS[0], TARGETS[1]).active
    assert_same_weights(translator.model.get_weights(), frozen)

    objective, optimizer = Objective(twin.model, RankingLoss(), twin.pipeline.adapter), rule()
    optimizer.build(objective.variables)
    (source, below), labels = twin.encode(SOURCES[:1] * 2, TARGETS[:2])
    PlainUpdate(objective, optimizer)(source[:1], below, labels)
    assert distance(values(translator), values(twin)) < 0.01 * distance(values(twin), start)


def test_what_cannot_have_an_adapter_or_would_ignore_one_is_refused(translator):
    with pytest.raises(ValueError, match="Only a Transformer"):
        OnlineLearner(translator, "Adam", adapter=True)
    with pytest.raises(ValueError, match="pass adapter=True"):
        OnlineLearner(adapted(), "Adam")


def test_the_key_is_refused_for_a_recurrent_model_before_any_work(checkpoint, refusal):
    line = refusal(MODE="online", MODEL_PATH=checkpoint, ONLINE_ADAPTER=True)
    assert "ONLINE_ADAPTER needs a Transformer" in line


def test_the_online_mode_saves_a_model_that_has_learned_in_its_matrices(command, tmp_path):
    (before := Translator(random_model("marian"))).save(tmp_path / "model.keras")
    files = dict(SOURCE_FILE=write(tmp_path / "a.en", SOURCES), MODEL_PATH="model.keras")
    files |= dict(REFERENCE_FILE=write(tmp_path / "a.fr", TARGETS), STORE_PATH=tmp_path)
    status, _, log = command(MODE="online", ONLINE_ADAPTER=True, BEAM_SIZE=1, **files, **BRIEF)
    assert (status, "ONLINE_ADAPTER=True" in log) == (0, True)
    assert all(float(row.split("\t")[4]) > 0 for row in read(tmp_path / "online-trace.tsv")[1:])
    after = Translator.load(tmp_path / "adapted.keras")
    assert sum(after.score(SOURCES, TARGETS)) > sum(before.score(SOURCES, TARGETS))
    assert_just_the_matrices_differ(before, after)


@pytest.mark.parametrize("models", ["a.keras", "[a.keras,b.keras]"])
def test_the_server_adapts_a_transformer_and_exports_an_ordinary_checkpoint(
    models, tmp_path, monkeypatch
):
    def taught_and_exported(client):
        edit = dict(q=SOURCES[0], s=TARGETS[0], source="en", target="fr")
        client.post("/p/acme/suggest", json=edit).raise_for_status()
        client.post("/p/acme/translate", json=edit | {"q": SOURCES[1]}).raise_for_status()
        return client.get("/p/acme/api/model.keras").raise_for_status().content

    monkeypatch.chdir(tmp_path)
    write(tmp_path / "empty.py", ["def load_parameters(): return {}"])
    for name in "ab":
        Translator(random_model("marian")).save(f"{name}.keras")
    keys = dict(MODE="serve", MODEL_PATH=models, STORE_PATH="store", PORT=0, API_KEY="key")
    (tmp_path / "acme.keras").write_bytes(serve(keys | BRIEF, taught_and_exported))
    before, after = Translator.load(models.strip("[]").split(",")), Translator.load("acme.keras")
    assert after.translate(SOURCES[:1]) == TARGETS[:1]
    assert_just_the_matrices_differ(before, after)
