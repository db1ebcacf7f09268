import csv
import re
import shutil

import pytest
import sacrebleu
from distributed import LocalCluster

from nmt_keras_ol import OnlineLearner
from nmt_keras_ol.modes.research.duration import Workload, forecast, weights_of_a_new_model
from nmt_keras_ol.optimizers import PPAS
from nmt_keras_ol.settings.loading import validate
from nmt_keras_ol.settings.starters import REAL
from tests.modes.test_download import publish
from tests.support import BARE, BRIEF, TINY, read, sample_text, write, write_corpus

SOURCES, POST_EDITS = sample_text("test")
HOSTILE = "<script>alert(1)</script>"


@pytest.fixture(autouse=True)
def a_machine_of_known_speed(monkeypatch):
    monkeypatch.setattr("nmt_keras_ol.modes.research.duration._slowness", lambda: 1.0)


@pytest.fixture
def keys(checkpoint, tmp_path):
    corpus = write_corpus(tmp_path / "printers")
    for language, lines in (("en", SOURCES), ("fr", POST_EDITS)):
        write(corpus / f"dev.{language}", lines[:50])
        write(corpus / f"test.{language}", [f"{line} {HOSTILE}" for line in lines[50:70]])
    task = dict(DATA_ROOT_PATH=str(corpus), MODEL_PATH=str(checkpoint))
    grid = dict(GRID={"PPAS": {"C": [0.3, 1000]}}, GRID_WIDENINGS=0)
    return dict(MODE="reproduce", TASKS=[task], STORE_PATH="out", **grid)


def unpadded(table):
    return re.sub(" +", " ", table)


def results(folder):
    rows = csv.DictReader(read(folder / "table-6.7.csv"))
    return {row["system"]: row | {"update_ms": bool(row["update_ms"])} for row in rows}


def test_the_experiment_is_stored_redrawn_and_the_same_on_dask(
    command, keys, translator, tmp_path, request
):
    status, output, log = command(**keys, JOBS=1)
    out = tmp_path / "out"
    assert status == 0
    assert "6 runs to make" in log
    assert re.search(r"C=1000.0 .*diverged by line", log)
    assert "PPAS: the best C=0.3 lies on the grid's edge" in log
    assert "| printers | PPAS |" in unpadded(output)

    sources, references = (read(tmp_path / "printers" / f"test.{code}") for code in ("en", "fr"))
    frozen, learner = translator.translate(sources), OnlineLearner(translator, PPAS(c=0.3))
    stored, active = [], 0
    for source, reference in zip(sources, references, strict=True):
        stored += translator.translate([source])
        active += learner.train_on_sample(source, reference, stored[-1]).active
    ratio = sacrebleu.corpus_bleu(stored, [references]).ratio
    assert f"| printers | PPAS | {5 * active} | {ratio:.3f} |" in map(
        unpadded, read(out / "steps.md")
    )
    for system, lines in (("Baseline", frozen), ("PPAS", stored)):
        row, bleu = results(out)[system], sacrebleu.corpus_bleu(lines, [references]).score
        assert float(row["bleu"]) == pytest.approx(bleu, abs=1e-3)
        assert float(row["bleu_low"]) < bleu < float(row["bleu_high"])
    assert results(out)["PPAS"]["update_ms"]
    change = [float(results(out)["PPAS"][f"bleu_change{end}"]) for end in ("", "_low", "_high")]
    verdict = next(csv.DictReader(read(out / "conclusions.csv")))
    assert verdict["Δ BLEU"] == f"{change[0]:+.2f}"
    assert verdict["Interval, BLEU"] == "[{:+.2f}, {:+.2f}]".format(*change[1:])

    wanted = {f"table-6.{n}.{kind}" for n in (1, 4, 5, 6, 7) for kind in ("md", "csv", "tex")}
    wanted |= {f"figure-6.{n}.{kind}" for n in (1, 2, 3, 4) for kind in ("png", "pdf")}
    assert wanted <= {path.name for path in out.iterdir()}
    page = (out / "report.html").read_text()
    assert page.count('src="data:image/png') == page.count("src=") == 4
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert "tok:13a" in page

    request.getfixturevalue("no_figures")
    log = command(**keys, JOBS=1)[2]
    assert "only redrawing" in log and "will take" not in log
    assert (out / "report.html").read_text().count("<tr>") == page.count("<tr>")

    # Tracing an update takes most of the time, so these two runs are not made again.
    (cells := tmp_path / "dask" / "cells").mkdir(parents=True)
    for path in (out / "cells").iterdir():
        if re.search("C=1000|timing", path.read_text("utf-8")[:200]):
            shutil.copy(path, cells)
    options = dict(n_workers=2, processes=False, dashboard_address=None, host="127.0.0.1")
    with LocalCluster(protocol="tcp", threads_per_worker=1, **options) as cluster:
        on_dask = keys | dict(STORE_PATH="dask", DASK_ADDRESS=cluster.scheduler_address)
        assert command(**on_dask)[0] == 0
        assert sum(worker.state.executed_count for worker in cluster.workers.values()) == 4
    assert results(tmp_path / "dask") == results(out)
    assert read(tmp_path / "dask" / "table-6.5.md") == read(out / "table-6.5.md")


def test_each_seed_trains_a_baseline_once_and_only_what_changed_is_rerun(
    command, tmp_path, no_figures
):
    keys = TINY | dict(MODE="reproduce", MAX_UPDATES=1, SEEDS=[4, 5], STORE_PATH=".", JOBS=1)
    keys |= dict(TASKS=write_corpus(tmp_path / "tiny"), GRID={"none": {}}, **BRIEF, **BARE)
    keys |= dict(BIDIRECTIONAL_ENCODER=False)  # One loop less to trace
    keys |= dict(PROJECTION="ball")  # The row "none" ignores it.
    log = command(**keys)[2]
    assert log.count("Training a baseline") == 2
    assert log.index("This will take about") < log.index("Training a baseline")
    assert re.search(
        r"\| tiny \| Baseline \| [\d.]+ ± .* \| 2 \|",
        unpadded((tmp_path / "seeds.md").read_text("utf-8")),
    )
    log = command(**keys | dict(SEEDS=[4, 6], TRAIN_EACH_SEED=False))[2]
    assert "Training" not in log
    assert unpadded((tmp_path / "seeds.md").read_text("utf-8")).count(" | 2 |") == 2
    log = command(**keys | dict(SEEDS=5))[2]
    assert "Training" not in log
    assert "2 runs to make" in log  # It is now the seed that tunes, and reads in order.
    assert not (tmp_path / "seeds.md").exists()

    other = dict(DATA_ROOT_PATH=str(write_corpus(tmp_path / "other", dev=3)), MODEL_OF="tiny")
    _, output, log = command(**keys | dict(SEEDS=5, TASKS=[str(keys["TASKS"]), other]))
    assert ("Training" in log, "| other | Baseline |" in unpadded(output)) == (False, True)
    assert "no earlier task" in command(**keys | dict(TASKS=[other]))[2]

    # A task with the same recipe was stopped after it had saved its best model so far.
    for folder in list((tmp_path / "models").iterdir()):
        shutil.copytree(folder, folder.with_name(folder.name.replace("tiny", "twin")))
    twin = dict(DATA_ROOT_PATH=str(keys["TASKS"]), NAME="twin")
    assert "Training a baseline for twin" in command(**keys | dict(SEEDS=5, TASKS=[twin]))[2]


def test_corpora_are_fetched_and_a_task_without_one_is_left_out(
    command, refusal, checkpoint, tmp_path, no_figures
):
    (publish(tmp_path / "site") / "ted2013-en-fr.zip").unlink()
    own = write_corpus(tmp_path / "corpora" / "manuals", test=2)
    tasks = [dict(CORPUS=name, CORPUS_SAMPLE=1) for name in ("ted", "emea", "manuals")]
    keys = dict(MODE="reproduce", MODEL_PATH=checkpoint, CORPUS_MIRROR="site", STORE_PATH=".")
    keys |= dict(TASKS=[*tasks, dict(CORPUS="ted", NAME="talks")], GRID={"none": {}}, JOBS=1)
    assert "GRID, Nesterov" in refusal(**keys | dict(GRID={"Nesterov": {}}))
    assert "no corpus for ted. Cannot download" in refusal(**keys | dict(TASKS=tasks[:1]))

    status, output, log = command(**keys)
    remedy = "put it at corpora/ted/archives/ted2013-en-fr.zip"
    assert status == 2
    assert re.search(f"Error: The report lacks ted, talks. .*{remedy}", log)
    assert log.count("is left out") == 1
    assert re.findall(r"\| (\w+) \| Baseline \|", unpadded(output)) == ["emea", "manuals"]
    assert len(read(tmp_path / "corpora" / "emea" / "train.en")) == 1
    assert len(read(own / "train.en")) == 40 and "used as it is, with 40 training pairs" in log
    page = (tmp_path / "report.html").read_text("utf-8")
    assert re.search(f"(?s)missing from this report.*talks.*{remedy}", page)


def test_the_estimate_follows_the_work(monkeypatch):
    def training(pairs=30_000, **keys):
        settings = validate(REAL | keys)
        return Workload(settings, weights_of_a_new_model(settings)).training([80] * pairs, 0)

    assert weights_of_a_new_model(validate(REAL)) == pytest.approx(4.2e6, rel=0.1)
    assert training(60_000) == training(MAX_EPOCH=18) == pytest.approx(2 * training(), rel=0.01)
    assert training(MAX_UPDATES=625) == training(MAX_EPOCH=1)
    assert training(DECODER_HIDDEN_SIZE=512) > 1.5 * training()
    monkeypatch.setattr("joblib.cpu_count", lambda: 4)
    assert "about 60 minutes" in forecast([], [900] * 16, None)
    assert "about 4.0 hours" in forecast([], [900] * 16, 1)


def test_mistakes_show_before_any_work(refusal, keys, tmp_path):
    assert "TASKS, task 2: DATA_ROOT_PATH=typo" in refusal(
        **keys | dict(TASKS=["printers", "typo"])
    )
    assert "the same name" in refusal(**keys | dict(TASKS=keys["TASKS"] * 2))
    assert "DASK_ADDRESS=nonsense://x" in refusal(**keys, DASK_ADDRESS="nonsense://x")
    write(tmp_path / "printers" / "test.fr", ["Un."])
    assert "test.en has 20 lines but" in refusal(**keys)
    assert not (tmp_path / "out").exists()
