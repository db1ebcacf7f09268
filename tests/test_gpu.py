"""What can be tested of the GPU's code without one."""

import os
import runpy

import numpy as np
import pytest

import nmt_keras_ol
from benchmarks.gpu import compare
from benchmarks.speed.backends import Outcome

CPU = {
    "none": Outcome(["Un.", "Deux."], np.zeros(3), 0.1),
    "PAS": Outcome(["Un.", "Trois."], np.ones(3), 0.1),
}


def test_the_benchmark_bears_rounding_and_other_times():
    compare(CPU, CPU | {"PAS": CPU["PAS"]._replace(change=np.ones(3) + 1e-5, seconds=0.01)})


@pytest.mark.parametrize(
    ("rule", "planted"),
    [
        ("none", dict(translations=["Un.", "Deux !"])),
        ("none", dict(change=np.array([0, 0, 1e-6]))),
        ("PAS", dict(change=np.array([1, 1, 1.01]))),
        ("PAS", dict(change=np.array([1, 1, np.nan]))),
    ],
)
def test_the_benchmark_fails_on_a_difference(rule, planted):
    with pytest.raises(SystemExit, match=f"differ from the CPU's for: {rule}$"):
        compare(CPU, CPU | {rule: CPU[rule]._replace(**planted)})


@pytest.mark.parametrize(
    ("own", "wanted"),
    [({}, ["true", "false"]), ({"TF_FORCE_GPU_ALLOW_GROWTH": "false"}, ["false", "false"])],
)
def test_memory_is_taken_on_demand_unless_the_user_says_otherwise(own, wanted, monkeypatch):
    monkeypatch.setattr(os, "environ", environment := dict(own))
    monkeypatch.setattr("wrapt.register_post_import_hook", lambda *_: None)
    runpy.run_path(nmt_keras_ol.__file__)
    names = "TF_FORCE_GPU_ALLOW_GROWTH", "XLA_PYTHON_CLIENT_PREALLOCATE"
    assert [environment[name] for name in names] == wanted
