"""The search, on made-up scores."""

import math

import pytest

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.evaluation.metrics import Scoring
from nmt_keras_ol.experiments.cells import Baseline, Bitext, GridCell, Result, Store
from nmt_keras_ol.experiments.experiment import Task, systems_of
from nmt_keras_ol.experiments.pool import Pool
from nmt_keras_ol.settings.loading import validate
from nmt_keras_ol.settings.online import OnlineSettings
from nmt_keras_ol.settings.search import SearchSettings
from tests.support import write

TEXT = Bitext(["a", "b"], ["c", "d"])


@pytest.fixture
def baseline(tmp_path):
    return Baseline.at(write(tmp_path / "model", ["weights"]), SearchSettings(), Scoring("fr"))


def systems(grid, **config):
    return systems_of(validate({"GRID": grid}).experiment.grid, config)


def searched(baseline, store, grid, bleu_of, widenings=0):
    """Runs the grid to its end. `bleu_of(rule)` is whole numbers by line, or None to diverge."""
    task, runs = Task("t", {1: baseline}, TEXT, TEXT, TEXT, systems(grid), widenings), 0
    while (search := task.search(task.systems[0], store)).ready:
        for cell in {cell.key: cell for cell in search.ready}.values():
            bleu, runs = bleu_of(cell.rule), runs + 1
            lines = bleu if isinstance(bleu, list) else [bleu]
            counts = {"bleu": [[line] * 4 + [100] * 6 for line in lines]}
            store[cell] = Result([], diverged=True) if bleu is None else Result([], counts)
    return search, runs


def test_a_stage_keeps_the_best_values_of_those_before(baseline, tmp_path):
    grid = {"PPAS": [{"C": [0.1, 1, 10]}, {"MARGIN": [-1, 0, 1]}]}
    scores = {(0.1, 0): 20, (1, 0): 30, (10, 0): None, (1, -1): 10, (1, 1): 40}
    search, runs = searched(baseline, Store(tmp_path), grid, lambda r: scores[r.c, r.margin])
    assert (runs, search.best.keys) == (5, {"C": 1, "MARGIN": 1})
    assert search.best.merit == pytest.approx(40)
    assert list(search.edges()) == ["MARGIN"]
    assert [trial.bleu is None for trial in search.along("C")] == [False, False, True]
    assert searched(baseline, Store(tmp_path), grid, None)[1] == 0


@pytest.mark.parametrize(
    ("peak", "widenings", "tried", "edges"),
    [
        (0.3, 3, [0.1, 0.3, 1], []),
        (3, 3, [0.1, 0.3, 1, 3, 10], []),
        (0.03, 3, [0.01, 0.03, 0.1, 0.3, 1], []),
        (1000, 2, [0.1, 0.3, 1, 3, 10], ["ONLINE_LR"]),
    ],
)
def test_a_grid_grows_by_half_decades_while_its_best_is_on_the_edge(
    baseline, tmp_path, peak, widenings, tried, edges
):
    def bleu_of(rule):
        return round(90 - 10 * abs(math.log10(rule.online_lr / peak)))

    grid = {"SGD": {"ONLINE_LR": [0.1, 0.3, 1]}}
    search, runs = searched(baseline, Store(tmp_path), grid, bleu_of, widenings)
    assert (search.stages, runs) == ([{"ONLINE_LR": tried}], len(tried))
    assert list(search.edges()) == edges


def test_a_grid_that_only_diverges_grows_downward(baseline, tmp_path):
    grid, scores = {"SGD": {"ONLINE_LR": [1, 3]}}, {0.3: 20, 0.1: 10}
    search, _ = searched(baseline, Store(tmp_path), grid, lambda r: scores.get(r.online_lr), 3)
    assert search.chosen.keys == {"ONLINE_LR": 0.3}


def test_the_smallest_step_within_a_standard_error_of_the_best_is_chosen(baseline, tmp_path):
    # Against 40 on each of 16 lines, ±10 gives a standard error of 2.5, and a steady gap none.
    scores = {0.1: [47, 27] * 8, 0.3: [39] * 16, 1: [48, 28] * 8, 3: [40] * 16}
    grid = {"SGD": {"ONLINE_LR": list(scores)}}
    search, _ = searched(baseline, Store(tmp_path), grid, lambda rule: scores[rule.online_lr])
    assert (search.best.keys, search.chosen.keys) == ({"ONLINE_LR": 3}, {"ONLINE_LR": 1})


@pytest.mark.parametrize(
    ("name", "extra", "runs"),
    [
        ("PAS", {}, 5),  # Five products.
        ("PAS", {"K": 2}, 9),
        ("PPAS", {}, 3),
        ("PPAS", {"PROJECTION": "ball"}, 9),
        ("PAR", {}, 9),
        ("PAR", {"PAR_NOISE": 0}, 3),
        ("Adam", {}, 3),
    ],
)
def test_cells_that_the_equations_make_equal_run_once(baseline, tmp_path, name, extra, runs):
    grid = {name: {"ONLINE_LR": [0.003, 0.03, 0.3], "C": [0.01, 0.1, 1], **extra}}
    assert searched(baseline, Store(tmp_path), grid, lambda _: 1)[1] == runs


def test_a_key_changes_with_all_that_affects_the_cell_and_nothing_else(baseline, tmp_path):
    sgd, par = (OnlineSettings(online_optimizer=name) for name in ("SGD", "PAR"))
    retrained = write(tmp_path / "other", ["other weights"])
    cells = [
        GridCell(baseline, TEXT, sgd),
        GridCell(baseline, Bitext(["a", "b"], ["c", "e"]), sgd),
        GridCell(baseline, TEXT, sgd, original_field=TEXT),
        GridCell(baseline, TEXT, sgd.model_copy(update={"online_clip_c": 1.0})),
        GridCell(Baseline.at(retrained, baseline.search, baseline.scoring), TEXT, sgd),
        GridCell(
            Baseline.at(baseline.path, SearchSettings(beam_size=2), baseline.scoring), TEXT, sgd
        ),
        GridCell(baseline, TEXT, par),
        GridCell(baseline, TEXT, par, seed=2),
    ]
    assert len({cell.key for cell in cells}) == len(cells)
    assert GridCell(baseline, TEXT, sgd.model_copy(update={"k": 3}), seed=2).key == cells[0].key


def test_a_system_that_always_diverges_is_not_tested(baseline, tmp_path):
    store, grid = Store(tmp_path), {"SGD": {"ONLINE_LR": [1, 10]}}
    searched(baseline, store, grid, lambda _: None)
    ready, foreseen = Task("t", {1: baseline}, TEXT, TEXT, TEXT, systems(grid)).plan(store)
    assert [cell.rule.describe() for cell in Pool(store, 1).missing(ready + foreseen)] == ["none"]


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ({"PSA": {"C": 1}}, "GRID, PSA: name one of"),
        ({"pas": {"C": [1, -1]}}, "GRID, pas: C=-1"),
        ({"PAS": {"MARGN": 1}}, "Did you mean MARGIN"),
        ({"SGD": {"LR": 0.1}}, "LR is not a key of online learning"),
        ({"SGD": {"ONLINE_LR": []}}, "GRID="),
    ],
)
def test_a_wrong_grid_is_refused(grid, message):
    with pytest.raises(InputError, match=message):
        systems(grid)
