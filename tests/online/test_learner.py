import keras
import numpy as np
import pytest

from nmt_keras_ol import OnlineLearner, Translator, Update
from nmt_keras_ol.online.from_settings import make_learner
from nmt_keras_ol.online.losses import RankingLoss
from nmt_keras_ol.optimizers import PAR, PAS, PPAS, SoftPPAS
from nmt_keras_ol.settings.online import TUNED, OnlineSettings
from tests.online.few_weights import few_weights
from tests.support import assert_same_weights, distance, sample_text

SOURCE, POST_EDIT, SHOWN = "Close the ticket.", "Fermez le dossier.", "Fermez le billet."


@pytest.mark.parametrize("rule", TUNED)
def test_each_rule_at_its_default_moves_toward_the_post_edit(translator, rule):
    learner = make_learner(translator, OnlineSettings(online_optimizer=rule), seed=1)
    post_edit, shown = translator.score([SOURCE] * 2, [POST_EDIT, SHOWN])
    update = learner.train_on_sample(SOURCE, POST_EDIT, SHOWN)

    weight = {"PAS": 1, "PPAS": 1, "PAR": 1}.get(rule, TUNED[rule].hypothesis_weight or 0)
    assert update.active
    assert update.loss == pytest.approx(weight * shown - post_edit, abs=1e-3)
    assert translator.score([SOURCE], [POST_EDIT])[0] > post_edit


def test_an_optimizer_can_be_named_as_in_keras():
    translator = Translator(few_weights())
    [before] = translator.score([SOURCE], [POST_EDIT])
    learner = OnlineLearner(translator, "adam")
    learner.train_on_sample(SOURCE, POST_EDIT)
    assert isinstance(learner.optimizer, keras.optimizers.Adam)
    assert translator.score([SOURCE], [POST_EDIT])[0] > before
    with pytest.raises(ValueError, match="eve"):
        OnlineLearner(translator, "eve")


def test_a_repeated_correction_is_learned_and_then_left_alone(
    translator, monkeypatch, users_graphs
):
    traces, loss = [], RankingLoss.__call__
    monkeypatch.setattr(RankingLoss, "__call__", lambda *args: traces.append(1) or loss(*args))
    learner = OnlineLearner(translator, SoftPPAS(c=0.1))
    outcomes = [learner.train_on_sample(SOURCE, POST_EDIT).outcome for _ in range(15)]
    assert (outcomes[0], outcomes[-1]) == ("updated", "already_right")
    assert translator.translate([SOURCE]) == [POST_EDIT]

    for source, post_edit in zip(*(side[:20] for side in sample_text("test")), strict=True):
        learner.train_on_sample(source, post_edit)
    assert len(traces) == 1


@pytest.mark.parametrize("rule", [PAS, PPAS, PAR])
def test_no_pa_rule_changes_anything_when_the_hypothesis_is_right(translator, rule):
    before = translator.model.get_weights()
    learner = OnlineLearner(translator, rule(0.1, c=1.0, margin=5.0))
    assert learner.train_on_sample(SOURCE, POST_EDIT, POST_EDIT) == Update("already_right")
    assert_same_weights(translator.model.get_weights(), before)


@pytest.mark.parametrize(
    ("source", "post_edit", "outcome"),
    [
        (" ", POST_EDIT, "blank"),
        (SOURCE, "", "blank"),
        (SOURCE * 50, POST_EDIT, "too_long"),
        (SOURCE, POST_EDIT * 50, "too_long"),
    ],
    ids=["no-source", "no-post-edit", "long-source", "long-post-edit"],
)
def test_what_cannot_be_learned_is_reported(translator, source, post_edit, outcome):
    learner = OnlineLearner(translator, keras.optimizers.SGD(1.0))
    assert learner.train_on_sample(source, post_edit) == Update(outcome)


@pytest.mark.parametrize("make", [keras.optimizers.Adam, keras.optimizers.RMSprop, PPAS])
def test_an_infinite_gradient_is_skipped_with_a_warning(make):
    translator = Translator(few_weights())
    before = translator.model.get_weights()
    learner = OnlineLearner(translator, make(), loss=lambda y, h: -np.inf * y.log_probability)
    with pytest.warns(RuntimeWarning, match="not finite"):
        assert learner.train_on_sample(SOURCE, POST_EDIT, SHOWN) == Update("not_finite")
    assert_same_weights(translator.model.get_weights(), before)


def test_the_normalised_loss_divides_each_term_by_its_own_length():
    translator = Translator(few_weights())
    targets = [POST_EDIT, "Fermez le billet et le bac vert."]
    lengths = (translator.encode([SOURCE] * 2, targets)[1] != 0).sum(axis=1)
    post_edit, shown = translator.score([SOURCE] * 2, targets) / lengths
    learner = OnlineLearner(translator, PAS(), loss=RankingLoss(normalize=True))
    assert learner.train_on_sample(SOURCE, *targets).loss == pytest.approx(shown - post_edit, 1e-3)


def test_frozen_layers_stay_and_a_new_rate_takes_effect(translator):
    encoder = translator.model.get_layer("encoder")
    encoder.trainable = False
    try:
        learner = OnlineLearner(translator, keras.optimizers.SGD(1e-3))
        frozen, start, lengths = encoder.get_weights(), translator.model.get_weights(), []
        for rate in (1e-3, 3e-3):
            translator.model.set_weights(start)
            learner.optimizer.learning_rate = rate
            learner.train_on_sample(SOURCE, POST_EDIT)
            lengths.append(distance(translator.model.get_weights(), start))
        assert_same_weights(encoder.get_weights(), frozen)
        assert lengths[1] == pytest.approx(3 * lengths[0], rel=1e-3)
    finally:
        encoder.trainable = True


@pytest.mark.parametrize("rule", [PAS, PPAS, PAR, SoftPPAS])
def test_the_classes_default_to_the_tuned_settings(rule):
    config = rule().get_config()
    found = config["learning_rate"], config["c"], config.get("hypothesis_weight")
    assert found == pytest.approx(tuple(TUNED[rule.__name__]))
