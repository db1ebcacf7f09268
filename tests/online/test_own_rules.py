"""A rule lives in one place, and a researcher's own code takes that place."""

import runpy

import keras
import pytest
from keras import ops

from nmt_keras_ol.backends.tensorflow.in_place_update import InPlaceUpdate
from nmt_keras_ol.online.losses import RankingLoss
from nmt_keras_ol.online.objective import Objective
from nmt_keras_ol.online.plain_update import PlainUpdate
from nmt_keras_ol.online.weight_learner import fastest_update
from nmt_keras_ol.optimizers import PAR, PAS, PPAS, norm
from tests.online.test_any_layer import Awkward, weights_after
from tests.support import ROOT, distance, read, write

pytestmark = pytest.mark.filterwarnings("ignore:Gradients do not exist")
PA1 = runpy.run_path(str(ROOT / "examples" / "own_pa_rule.py"))["PA1"]


@pytest.fixture(scope="module")
def objective():
    keras.utils.set_random_seed(0)
    inputs = [keras.Input((None,), dtype="int32") for _ in range(2)]
    return Objective(keras.Model(inputs, Awkward()(*inputs)), RankingLoss(0.0))


def scaled(rule, drift, gradients, rate, loss):
    return [
        d - (g + 2 * g) * (rate / (1 + norm([g + g])))
        for d, g in zip(drift, gradients, strict=True)
    ]


def by_sign(rule, drift, gradients, rate, loss):
    return [d - rate * ops.sign(g) for d, g in zip(drift, gradients, strict=True)]


@pytest.mark.parametrize(
    ("rule", "edit", "path"),
    [
        (PAS, scaled, InPlaceUpdate),
        (PPAS, scaled, InPlaceUpdate),
        (PAR, scaled, InPlaceUpdate),
        (PPAS, by_sign, PlainUpdate),
    ],
)
def test_an_edit_of_a_rule_changes_the_update_on_every_path(
    objective, monkeypatch, rule, edit, path
):
    def fitted():
        weight = keras.Variable([1.0, 2.0])
        rule(0.05).apply([ops.array([3.0, 4.0])], [weight])
        return list(weight.numpy())

    before, fitted_before = weights_after(fastest_update, objective, rule(0.05)), fitted()
    monkeypatch.setattr(rule, "next_drift", edit)
    assert type(fastest_update(objective, rule(0.05))) is path
    after = weights_after(fastest_update, objective, rule(0.05))
    assert distance(after, before) > 0.05
    assert distance(after, weights_after(PlainUpdate, objective, rule(0.05))) < 1e-4
    assert fitted() != pytest.approx(fitted_before)


def test_the_examples_rule_takes_the_fast_path_and_steps_just_to_the_margin(objective):
    assert type(fastest_update(objective, PA1())) is InPlaceUpdate
    fast, plain = (weights_after(p, objective, PA1(c=0.1)) for p in (InPlaceUpdate, PlainUpdate))
    assert distance(fast, plain) < 1e-4

    theta = keras.Variable([1.0, 2.0])
    PA1(c=9).learn(lambda: (3 * theta[0] + 4 * theta[1] - 10, [ops.array([3.0, 4.0])]), [theta])
    assert theta.numpy() == pytest.approx([0.88, 1.84])  # Where ℓ is 0


def test_a_passive_sample_changes_nothing_whatever_the_rule_makes_of_zeros():
    class UnitStep(PAS):
        def next_drift(self, drift, gradients, rate, loss):
            return [d - g / norm(gradients) for d, g in zip(drift, gradients, strict=True)]

    theta = keras.Variable([1.0, 2.0])
    UnitStep().learn(lambda: (-1.0, [ops.array([3.0, 4.0])]), [theta])
    assert list(theta.numpy()) == [1.0, 2.0]


def test_a_rule_that_picks_among_the_gradients_takes_the_plain_path(objective):
    class ByTheSecond(PAS):
        def next_drift(self, drift, gradients, rate, loss):
            return super().next_drift(drift, gradients, rate / norm([gradients[1]]), loss)

    assert type(fastest_update(objective, ByTheSecond())) is PlainUpdate


def test_online_runs_an_own_rule_with_an_own_loss(command, checkpoint, tmp_path):
    keys = dict(
        MODEL_PATH=checkpoint,
        SOURCE_FILE=write(tmp_path / "text.en", ["Open the ticket."]),
        REFERENCE_FILE=write(tmp_path / "text.fr", ["Ouvrez le dossier."]),
        STORE_PATH="out",
    )
    config = ROOT / "examples" / "own_pa_rule.py"
    status, output, log = command("-c", config, **keys, C=0.001, DATA_ROOT_PATH=tmp_path)
    assert status == 0
    assert "1 lines, PA1\n" in output
    assert "C=0.001 ONLINE_LOSS=half_the_hypothesis-" in log
    assert "no effect" not in log
    header, row = (line.split("\t") for line in read(tmp_path / "out" / "online-trace.tsv"))
    assert dict(zip(header, row, strict=True))["outcome"] == "updated"
