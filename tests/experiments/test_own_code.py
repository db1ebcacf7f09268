"""A researcher's own optimizer or loss in a config."""

import csv
import pickle
import sys

import keras
import pytest

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.experiments import cells
from nmt_keras_ol.optimizers import PPAS
from nmt_keras_ol.settings.loading import read_config, validate
from tests.support import ROOT, read, write, write_corpus

CONFIG = """
import keras
from beside import shrunk
POWER = 1
class Mine(keras.optimizers.SGD):
    def update_step(self, gradient, weight, rate):
        super().update_step(shrunk(gradient) ** POWER, weight, rate)
def load_parameters():
    return dict(ONLINE_OPTIMIZER=Mine(0.5), ONLINE_LOSS=lambda y, h: -y.log_probability, SEED=1)
"""
BESIDE = "def shrunk(x):\n    return x / 2\n"


@pytest.fixture
def rule_of(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def rule_of(old="", new=""):
        write(tmp_path / "beside.py", [BESIDE.replace(old, new)])
        try:
            return validate(
                read_config(write(tmp_path / "c.py", [CONFIG.replace(old, new)]))
            ).online
        finally:
            del sys.modules["beside"]

    return rule_of


def test_a_name_changes_with_the_code_and_all_that_it_uses_but_not_with_its_place(rule_of):
    same = rule_of().describe()
    assert rule_of("SEED=1", "SEED=2").describe() == same
    assert rule_of("POWER = 1", "# A note\n\nPOWER = 1").describe() == same
    edits = [("POWER = 1", "POWER = 3"), ("x / 2", "x / 3"), ("0.5", "0.4"), ("-y.", "-h.")]
    edits += [("** POWER", "* POWER"), (".SGD", ".Adam")]
    assert len({same, *(rule_of(*edit).describe() for edit in edits)}) == 1 + len(edits)


def test_it_travels_with_the_module_beside_its_config(rule_of):
    rule, weight = pickle.loads(pickle.dumps(rule_of())), keras.Variable(1.0)
    rule.own_optimizer.build().apply([keras.ops.array(1.0)], [weight])
    assert weight.numpy() == 0.75


def test_keys_change_only_what_they_name():
    given = PPAS(0.5, c=0.3, k=2, margin=1.0, projection="ball")
    rule = validate({"ONLINE_OPTIMIZER": given, "C": 0.1, "MARGIN": 0}).online
    made = rule.own_optimizer.build(**rule.with_tuned_defaults().own_arguments)
    wanted = {"learning_rate": 0.5, "c": 0.1, "k": 2, "margin": 0, "projection": "ball"}
    assert made.get_config().items() >= wanted.items()
    assert (made is given, rule.is_passive_aggressive) == (False, True)


class Bare(keras.optimizers.Optimizer):
    pass


class Forgetful(keras.optimizers.SGD):
    def __init__(self, power=1, **kwargs):
        super().__init__(**kwargs)
        self.power = power


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (lambda: {"ONLINE_OPTIMIZER": Bare}, "cannot make Bare: .*Set ONLINE_LR"),
        (lambda: {"ONLINE_OPTIMIZER": Forgetful(2)}, "add power to Forgetful.get_config"),
        (lambda: {"ONLINE_OPTIMIZER": len}, "no rule's name and no optimizer"),
        (lambda: {"ONLINE_LOSS": lambda y: y}, r"function of \(post_edit, hypothesis\)"),
        (lambda: {"ONLINE_LOSS": "mse"}, "set it in a config file"),
    ],
)
def test_what_cannot_work_is_refused_at_once(keys, message):
    with pytest.raises(InputError, match=message):
        validate(keys()).online.with_tuned_defaults()


def test_the_packages_code_is_in_a_cells_name(tmp_path, monkeypatch):
    for name in [*cells._SEARCH_CODE, *cells._LEARNING_CODE]:  # noqa: SLF001
        assert (ROOT / "nmt_keras_ol" / name).exists()
        write(tmp_path / name if name.endswith(".py") else tmp_path / name / "a.py", [])
    monkeypatch.setattr(cells, "__file__", str(tmp_path / "experiments" / "cells.py"))

    def changed_by(name):
        before = [cells.code_digest.__wrapped__(learns) for learns in (False, True)]
        write(tmp_path / name, ["x = 1"])
        return [cells.code_digest.__wrapped__(n) != before[n] for n in (False, True)]

    assert changed_by("optimizers/a.py") == [False, True]
    assert changed_by("decoding/a.py") == [True, True]
    assert changed_by("server/a.py") == [False, False]


def test_the_example_is_a_row_of_the_results_and_resumes_until_it_is_edited(
    command, checkpoint, tmp_path, no_figures, monkeypatch
):
    example = (ROOT / "examples" / "own_rule.py").read_text(encoding="utf-8")
    assert len(example.splitlines()) <= 20
    example = example.replace("[1e-4, 3e-4, 1e-3]", "[1e-3]").replace("[1e-3, 3e-3]", "[1e-3]")
    corpus = write_corpus(tmp_path / "corpus", dev=2, test=2)
    keys = dict(MODEL_PATH=checkpoint, DATA_ROOT_PATH=corpus, STORE_PATH="out", JOBS=1)

    def log_of(text):
        status, _, log = command("-c", write(tmp_path / "c.py", [text]), **keys)
        assert status == 0
        return log

    log_of(example)
    rows = list(csv.DictReader(read(tmp_path / "out" / "table-6.7.csv")))
    assert [row["system"] for row in rows] == ["Baseline", "SGD", "Sign descent"]
    assert float(rows[-1]["bleu"]) > 0
    assert "only redrawing" in log_of(example)
    again = log_of(example.replace("rate * ", "rate / 2 * "))
    assert ("SignDescent-" in again, "SGD ONLINE_LR" in again) == (True, False)

    digest = cells.code_digest
    monkeypatch.setattr(cells, "code_digest", lambda learns: "new" if learns else digest(False))
    assert "Other code has made 6 of them" in log_of(example)
