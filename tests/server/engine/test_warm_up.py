"""The warm-up keeps nobody waiting, and changes nothing."""

import threading

import numpy as np
import pytest
from keras.optimizers import Adam

from nmt_keras_ol import OnlineLearner, Translator
from tests.support import BARE, assert_same_weights, random_model

pytestmark = pytest.mark.usefixtures("real_warm_up")


def test_requests_are_answered_while_it_runs(start, monkeypatch):
    has_begun, free = threading.Event(), threading.Event()
    steps = [has_begun.set, lambda: free.wait(30)]
    monkeypatch.setattr("tests.server.stand_in.Pipeline.warm_ups", lambda *_: steps)
    parts = start()
    parts.translate("a", "Ink")
    assert has_begun.wait(30)
    parts.teach("a", ("Lid", "Capot"))
    assert parts.translate("a", "Lid") == "Capot"
    assert parts.weights.rehearsals == 0
    free.set()


def test_one_that_leaves_a_trace_takes_its_turn_and_is_undone(start, monkeypatch):
    monkeypatch.setattr("tests.server.stand_in.Weights.rehearses_harmlessly", False)
    parts, done = start(), threading.Event()
    monkeypatch.setattr(parts.pipeline, "warm_ups", lambda _: [int, int, int, done.set])
    before = parts.translate("a", "Ink")
    assert done.wait(30)
    assert parts.weights.rehearsals == 1
    assert parts.engine.translate("a", ["Ink", "Lid"])[0] == before


@pytest.mark.parametrize("options", [{}, {"weight_decay": 0.1}], ids=["in place", "plain"])
def test_a_rehearsal_changes_neither_the_weights_nor_the_optimizer(options):
    translator = Translator(random_model(**{key.lower(): value for key, value in BARE.items()}))
    learner = OnlineLearner(translator, Adam(0.1, **options)).post_edit_learner.weights
    learner.step("a", "b", None)
    variables = [*translator.model.weights, *learner.state]
    before = [np.array(variable) for variable in variables]
    assert learner.rehearses_harmlessly
    learner.rehearse()
    assert_same_weights([np.array(variable) for variable in variables], before)
