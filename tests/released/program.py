"""A program written against release 0.2.0's manual: every name, argument and route that it gives.

`write_0_2_0.py` runs it with that release. It must go on working as it stands, so do not edit it.
"""

import base64
import hmac
import json
import time
from pathlib import Path

import keras
import numpy as np
import pytest
import tensorflow as tf

import nmt_keras_ol
import nmt_keras_ol.model
from nmt_keras_ol import (
    Alignment,
    Hypothesis,
    InputError,
    OnlineLearner,
    Translator,
    Update,
    read_pairs,
)
from nmt_keras_ol.online.losses import RankingLoss
from nmt_keras_ol.optimizers import PAR, PAS, PPAS, SoftPPAS

SOURCE, SHOWN, POST_EDIT = "Close the door.", "Fermez la porte.", "Fermez le capot."
SEARCH = dict(
    beam_size=3,
    normalize_sampling=True,
    alpha_factor=1.0,
    length_penalty=False,
    length_norm_factor=0.2,
    coverage_penalty=False,
    coverage_norm_factor=0.2,
    maxlen_given_x_factor=2.0,
    maxlen_spare=8,
    max_output_text_len_test=None,
    minlen_given_x=False,
    minlen_given_x_factor=3.0,
    pos_unk=True,
    heuristic=0,
    mapping=None,
    protect_markup=True,
    memory_neighbours=8,
    memory_strength=0.25,
)


def translating():
    translator = Translator.load(path="words.keras", use_memory=True, **SEARCH)
    assert (translator.source_language, translator.target_language) == ("en", "fr")
    assert translator.translate(sources=[SOURCE]) == [SHOWN]
    assert translator.complete(source=SOURCE, prefix="Fermez l") == SHOWN
    [[best, second]] = translator.n_best(sources=[SOURCE], n=2)
    assert best == Hypothesis(text=SHOWN, log_probability=best.log_probability, score=best.score)
    assert best.score > second.score
    [score] = translator.score(sources=[SOURCE], targets=[SHOWN])
    assert score == pytest.approx(best.log_probability, abs=1e-4)
    [alignment] = translator.align(sources=[SOURCE], targets=[SHOWN])
    assert isinstance(alignment, Alignment)
    assert alignment.attention.shape == (len(alignment.target_words), len(alignment.source_words))
    assert [target for _, target in alignment.links] == list(range(len(alignment.target_words)))

    translator.export(folder="exported")
    assert Path("exported/assets.extra/target.json").exists()
    ensemble = Translator.load([Path("words.keras"), "words.keras"], weights=[2, 1])
    assert ensemble.score([SOURCE], [SHOWN]) == pytest.approx([score], abs=1e-4)
    with pytest.raises(InputError) as refusal:
        Translator.load("missing.keras")
    assert isinstance(refusal.value, ValueError)


def learning():
    translator = Translator.load("words.keras")
    learner = OnlineLearner(translator, PAS(), loss=lambda y, h: -y.log_probability / y.length)
    [before] = translator.score([SOURCE], [POST_EDIT])
    update = learner.train_on_sample(source=SOURCE, post_edit=POST_EDIT, hypothesis=SHOWN)
    assert isinstance(update, Update)
    assert (update.outcome, update.active) == ("updated", True)
    assert update.loss == pytest.approx(-before / 5, abs=1e-4)
    assert translator.score([SOURCE], [POST_EDIT])[0] > before
    learner.optimizer.learning_rate = 0.5

    ranking = RankingLoss(hypothesis_weight=0.5, normalize=False)
    for learner in (
        OnlineLearner(translator=translator, optimizer=keras.optimizers.Adam(1e-4), loss=ranking),
        OnlineLearner(translator, SoftPPAS(c=0.12), memory=True, pull=0.02),
    ):
        assert learner.translator is translator
        assert learner.train_on_sample(SOURCE, " ", None).outcome == "blank"


def remembering():
    translator = Translator.load("words.keras")
    pairs = read_pairs(
        path="project_save.tmx", source_language="en", target_language="fr", encoding="utf-8"
    )
    translator.remember(pairs=pairs)
    learner = OnlineLearner(translator, None, memory=True)
    assert learner.train_on_sample(SOURCE, POST_EDIT, SHOWN).outcome == "remembered"
    assert translator.remembered() == [("Lid", "Couvercle"), (SOURCE, POST_EDIT)]
    assert translator.n_best([SOURCE], 1)[0][0].log_probability == 0

    translator.save(path="adapted.keras")
    translator.model.save("by-keras.keras")
    for name in ("adapted.keras", "by-keras.keras"):
        assert Translator.load(name).translate([SOURCE]) == [POST_EDIT]
    assert Translator.load("adapted.keras", use_memory=False).translate([SOURCE]) == [SHOWN]


def optimizing():
    shared = dict(learning_rate=0.1, c=0.2, k=3, margin=1.0)
    weight = keras.Variable([3.0, 4.0])

    def evaluate():
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(weight * weight)
        return loss, tape.gradient(loss, [weight])

    for optimizer in (
        PAS(**shared),
        PPAS(**shared, projection="ball"),
        SoftPPAS(**shared, projection="per_tensor", hypothesis_weight=0.5),
        PAR(**shared, noise=0.0, seed=2),
    ):
        twin = keras.optimizers.deserialize(keras.optimizers.serialize(optimizer))
        assert twin.get_config() == optimizer.get_config()
        weight.assign([3.0, 4.0])
        lesson = twin.learn(evaluate, [weight])
        assert (float(lesson.loss), bool(lesson.active), bool(lesson.finite)) == (25, True, True)
        assert evaluate()[0] < 25

    weight.assign([3.0, 4.0])
    PPAS(0.1, 0.5).apply(evaluate()[1], [weight])
    np.testing.assert_allclose(weight.numpy(), [2.7, 3.6], rtol=1e-6)


def in_plain_keras():
    model = keras.saving.load_model("words.keras", safe_mode=True)
    translator = nmt_keras_ol.Translator(model=model)
    assert translator.model is model
    inputs, labels = translator.encode(sources=[SOURCE], targets=[SHOWN])
    assert np.argmax(model(inputs), axis=-1).tolist() == labels.tolist()
    encoder = keras.Model(model.inputs[0], model.get_layer("encoder").output)
    assert tuple(encoder(inputs[0]).shape) == (*inputs[0].shape, 8)


def over_http(client, prefix):
    """`client` sends the API key `key` as a bearer token, and its profile has learned nothing."""

    def ask(method, route, **request):
        return client.request(method, f"{prefix}/{route}", **request).raise_for_status()

    en_fr, bare = dict(source="en", target="fr", api_key="key"), {"Authorization": ""}
    assert "<html" in ask("GET", "").text
    assert ask("GET", "languages").json()[0] == {"code": "en", "name": "en", "targets": ["fr"]}
    form = en_fr | dict(q=SOURCE, source="auto")
    assert ask("POST", "translate", data=form, headers=bare).json()["translatedText"] == SHOWN
    taught = ask("POST", "suggest", json=en_fr | dict(q=SOURCE, s=POST_EDIT)).json()
    assert taught == {"success": True, "id": taught["id"]}
    found = ask("POST", "translate", json=en_fr | dict(q=[f" {SOURCE}"], target="fr_FR")).json()
    assert found == {"translatedText": [f" {POST_EDIT}"]}
    query = dict(q=SOURCE, langpair="en|fr", key="key")
    found = ask("GET", "translate", params=query, headers=bare).json()
    assert (found["responseStatus"], found["responseData"]["translatedText"]) == (200, POST_EDIT)
    assert ask("GET", "translate", params=query | dict(langpair="en|de")).json()["responseDetails"]
    typed = dict(source=SOURCE, prefix="Fe")
    assert ask("POST", "api/complete", json=typed).json() == {"translation": POST_EDIT}

    change = dict(change_id=1, action="Translation added", translation="fr")
    body, now = json.dumps(change | dict(source=["Door"], target=["Porte"])), int(time.time())
    signature = base64.b64encode(hmac.digest(b"secret", f"a.{now}.{body}".encode(), "sha256"))
    signed = {"webhook-id": "a", "webhook-timestamp": str(now)}
    signed["webhook-signature"] = f"v1,{signature.decode()}"
    assert ask("POST", "weblate", content=body, headers=bare | signed).json() == {"learned": 1}

    report = ask("POST", "api/import?name=a.tsv", content="A\tUn\nB\tDeux\n").json()
    assert (report["done"], report["total"], report["seconds_left"]) == (2, 2, 0)
    [listed] = ask("GET", "api/post-edits?count=1&containing=capot").json()
    wanted = dict(id=taught["id"], source=SOURCE, target=POST_EDIT, origin="suggest")
    assert (wanted.items() <= listed.items(), listed["time"][-1]) == (True, "Z")
    undone = ask("DELETE", f"api/post-edits/{report['first']}?through={report['last']}")
    assert undone.json() == {"undone": 2}
    Path("exported.tmx").write_bytes(ask("GET", "api/post-edits.tmx").content)
    assert list(read_pairs("exported.tmx", "en", "fr")) == [(SOURCE, POST_EDIT), ("Door", "Porte")]
    refusal = client.get(f"{prefix}/api/post-edits", headers=bare)
    assert (refusal.status_code, list(refusal.json())) == (403, ["error"])


PARTS = [translating, learning, remembering, optimizing, in_plain_keras]
