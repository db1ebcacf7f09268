import csv
import re

import pytest
import sacrebleu
from distributed import LocalCluster

from nmt_keras_ol import OnlineLearner
from nmt_keras_ol.optimizers import PPAS
from tests.support import BARE, BRIEF, TINY, read, sample_text, write, write_corpus

SOURCES, POST_EDITS = sample_text("test")
HOSTILE = "<script>alert(1)</script>"


@pytest.fixture
def keys(checkpoint, tmp_path):
    corpus = write_corpus(tmp_path / "printers")
    for language, lines in (("en", SOURCES), ("fr", POST_EDITS)):
        write(corpus / f"dev.{language}", lines[:50])
        write(corpus / f"test.{language}", [f"{line} {HOSTILE}" for line in lines[50:70]])
    task = dict(DATA_ROOT_PATH=str(corpus), MODEL_PATH=str(checkpoint))
    grid = dict(GRID={"PPAS": {"C": [0.3, 1000]}}, GRID_WIDENINGS=0)
    return dict(MODE="reproduce", TASKS=[task], STORE_PATH="out", **grid)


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
    assert "| printers | PPAS |" in output

    sources, references = (read(tmp_path / "printers" / f"test.{code}") for code in ("en", "fr"))
    frozen, learner = translator.translate(sources), OnlineLearner(translator, PPAS(c=0.3))
    stored, active = [], 0
    for source, reference in zip(sources, references, strict=True):
        stored += translator.translate([source])
        active += learner.train_on_sample(source, reference, stored[-1]).active
    ratio = sacrebleu.corpus_bleu(stored, [references]).ratio
    assert f"| printers | PPAS | {5 * active} | {ratio:.3f} |" in read(out / "steps.md")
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
    assert "only redrawing" in command(**keys, JOBS=1)[2]
    assert (out / "report.html").read_text().count("<tr>") == page.count("<tr>")

    options = dict(n_workers=2, processes=False, dashboard_address=None, host="127.0.0.1")
    with LocalCluster(protocol="tcp", threads_per_worker=1, **options) as cluster:
        on_dask = keys | dict(STORE_PATH="dask", DASK_ADDRESS=cluster.scheduler_address)
        assert command(**on_dask)[0] == 0
        assert sum(worker.state.executed_count for worker in cluster.workers.values()) == 5
    assert results(tmp_path / "dask") == results(out)
    assert read(tmp_path / "dask" / "table-6.5.md") == read(out / "table-6.5.md")


def test_each_seed_trains_a_baseline_once_and_only_what_changed_is_rerun(
    command, tmp_path, no_figures
):
    keys = TINY | dict(MODE="reproduce", MAX_UPDATES=1, SEEDS=[4, 5], STORE_PATH=".", JOBS=1)
    keys |= dict(TASKS=write_corpus(tmp_path / "tiny"), GRID={"none": {}}, **BRIEF, **BARE)
    assert command(**keys)[2].count("Training a baseline") == 2
    assert re.search(
        r"\| tiny \| Baseline \| [\d.]+ ± .* \| 2 \|", (tmp_path / "seeds.md").read_text()
    )
    log = command(**keys | dict(SEEDS=5))[2]
    assert "Training" not in log
    assert "2 runs to make" in log  # It is now the seed that tunes, and reads in order.
    assert not (tmp_path / "seeds.md").exists()


def test_mistakes_show_before_any_work(refusal, keys, tmp_path):
    assert "TASKS, task 2: DATA_ROOT_PATH=typo" in refusal(
        **keys | dict(TASKS=["printers", "typo"])
    )
    assert "the same name" in refusal(**keys | dict(TASKS=keys["TASKS"] * 2))
    assert "DASK_ADDRESS=nonsense://x" in refusal(**keys, DASK_ADDRESS="nonsense://x")
    write(tmp_path / "printers" / "test.fr", ["Un."])
    assert "test.en has 20 lines but" in refusal(**keys)
    assert not (tmp_path / "out").exists()
