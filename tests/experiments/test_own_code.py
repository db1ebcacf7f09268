"""A researcher's own optimizer or loss in a config."""

import csv
import pickle
import sys

import keras
import pytest

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.experiments import cells
from nmt_keras_ol.online.losses import RankingLoss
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


WEIGHED = "    w: float\n    def __call__(self, y, h): return self.w * h - 2 * y"
SCHEDULE = """class Slow(keras.optimizers.schedules.LearningRateSchedule):
    def __call__(self, step): return 1 / (2 + step)
    def get_config(self): return {}"""


@pytest.mark.parametrize(
    ("code", "keys"),
    [
        (f"@dataclass\nclass W:\n{WEIGHED}", "ONLINE_LOSS=W(1).__call__"),
        (f"@dataclass(slots=True)\nclass W:\n{WEIGHED}", "ONLINE_LOSS=W(1)"),
        (f"class W(NamedTuple):\n{WEIGHED}", "ONLINE_LOSS=W(1)"),
        ("F, N = math.log1p, range(2)", "ONLINE_LOSS=lambda y, h: F(len(N)) * y"),
        (SCHEDULE, "ONLINE_OPTIMIZER=keras.optimizers.SGD(Slow())"),
    ],
    ids=["method", "slots", "named tuple", "built-in values", "schedule"],
)
def test_every_form_of_code_has_its_values_in_its_name(code, keys, tmp_path):
    def name_of(text):
        imports = "import keras, math\nfrom dataclasses import dataclass\nfrom typing import *"
        config = write(tmp_path / "c.py", [imports, text])
        return validate(read_config(config)).online.describe()

    text = f"{code}\ndef load_parameters(): return dict({keys})"
    edited = [text.replace("1p", "10").replace("1 ", "3 ").replace("(1)", "(3)")]
    edited.append(text.replace("2", "3"))
    assert name_of(text) == name_of(text)
    assert len({name_of(each) for each in (text, *edited)}) == 3


def test_a_folder_of_modules_needs_no_init_file(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    loss = "dict(ONLINE_LOSS=lambda y, h: my_rules.steps.shrunk(y))"
    config = write(
        tmp_path / "c.py", ["import my_rules.steps", f"load_parameters = lambda: {loss}"]
    )
    losses = []
    for divisor in "24":
        write(tmp_path / "my_rules" / "steps.py", [BESIDE.replace("2", divisor)])
        losses.append(validate(read_config(config)).online.online_loss)
        del sys.modules["my_rules"], sys.modules["my_rules.steps"]
    assert losses[0] != losses[1]
    assert [loss.load()(1, None) for loss in losses] == [0.5, 0.25]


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
    def __init__(self, power=1, squash=abs, betas=(0.9, 0.99), **kwargs):
        super().__init__(**kwargs)
        self.power, self.squash, self._betas = power, squash, betas


def sgd_on_a_bare_schedule():
    class Constant(keras.optimizers.schedules.LearningRateSchedule):
        def __call__(self, step):
            return 0.1

    return keras.optimizers.SGD(Constant())


def test_defaults_need_not_be_in_an_optimizers_config():
    assert validate({"ONLINE_OPTIMIZER": Forgetful()}).online.name == "Forgetful"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (lambda: {"ONLINE_OPTIMIZER": Bare}, "cannot make Bare: .*Set ONLINE_LR"),
        (lambda: {"ONLINE_OPTIMIZER": Forgetful(2)}, "add power to Forgetful.get_config"),
        (lambda: {"ONLINE_OPTIMIZER": Forgetful(squash=round)}, "add squash to"),
        (lambda: {"ONLINE_OPTIMIZER": Forgetful(betas=(0.5, 0.9))}, "add betas to"),
        (lambda: {"ONLINE_OPTIMIZER": sgd_on_a_bare_schedule()}, "Constant.*get_config"),
        (lambda: {"ONLINE_LOSS": RankingLoss}, "is a class"),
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
