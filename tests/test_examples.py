import re
import runpy
import shutil

import pytest

from nmt_keras_ol.settings.loading import read_config, validate
from nmt_keras_ol.settings.starters import REAL
from nmt_keras_ol.training.step import TrainingStep
from tests.support import (
    BRIEF,
    ROOT,
    SOURCES,
    TINY,
    output_of,
    read,
    run_python,
    write_corpus,
)

EXAMPLES = ROOT / "examples"


@pytest.fixture
def run_at_a_tiny_size(command, tmp_path):
    keys = TINY | BRIEF | dict(SOURCE_TEXT_EMBEDDING_SIZE=7, MAX_UPDATES=2, STORE_PATH=".")
    keys |= dict(MODE="train,online", SRC_LAN="en", TRG_LAN="fr", TEXT_FILES={"train": "train."})
    keys |= dict(DATA_ROOT_PATH=write_corpus(tmp_path / "corpus"))
    return lambda name, **more: command("-c", EXAMPLES / name, **keys, **more)[0]


def test_the_thesiss_config_runs_the_main_job(run_at_a_tiny_size, tmp_path):
    assert run_at_a_tiny_size("thesis.py") == 0
    assert len(read(tmp_path / "online-translations.txt")) == 6


@pytest.mark.parametrize("name", ["manuals.py", "eutrans.py", "eutrans_transformer.py"])
def test_another_config_goes_through_it_with_no_update(
    name, run_at_a_tiny_size, tmp_path, monkeypatch
):
    monkeypatch.setattr(TrainingStep, "__call__", lambda *_: 1.0)
    assert run_at_a_tiny_size(name, ONLINE_OPTIMIZER="none") == 0
    assert len(read(tmp_path / "online-translations.txt")) == 6


def test_the_starter_for_real_text_is_the_measured_recipe():
    assert read_config(EXAMPLES / "manuals.py") | {"STORE_PATH": REAL["STORE_PATH"]} == REAL


def test_memory_alone_gives_the_best_settings():
    best, alone = validate(read_config(EXAMPLES / "best.py")), validate({"MEMORY": True})
    assert best.search.model_dump() == alone.search.model_dump()
    rules = [each.online.with_tuned_defaults().model_dump() for each in (best, alone)]
    assert rules[0] == rules[1]


@pytest.mark.parametrize("name", ["reproduce.py", "reproduce_full.py"])
def test_the_experiments_configs_pass_every_check(name, tmp_path, monkeypatch, command):
    for task in ("manuals", "emea", "ted"):
        write_corpus(tmp_path / "corpora" / task)
    monkeypatch.setattr("nmt_keras_ol.modes.research.reproduce.Reproduce.__call__", lambda _: None)
    assert command("-c", EXAMPLES / name)[0] == 0


def test_a_copy_of_the_experiments_config_needs_no_other_file():
    shutil.copy(EXAMPLES / "reproduce.py", "mine.py")
    program = "import mine; print(mine.load_parameters()['MODE'])"
    assert output_of(run_python(program)) == "reproduce\n"


def test_the_manuals_python_runs_from_top_to_bottom(checkpoint, tmp_path):
    for name in ("model.keras", "a.keras", "b.keras"):
        shutil.copy(checkpoint, name)
    sides = '<tuv xml:lang="en"><seg>Hi.</seg></tuv><tuv xml:lang="fr"><seg>Salut.</seg></tuv>'
    (tmp_path / "client.tmx").write_text(f"<tmx><header/><body><tu>{sides}</tu></body></tmx>")
    (tmp_path / "client.csv").write_text("en,fr\ndoor,trappe\n")
    page, names = (ROOT / "docs" / "python.md").read_text(encoding="utf-8"), {}
    page = page[: page.index("## SavedModel")]  # That has a test of its own.
    for block in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(block, names)
    assert names["update"].outcome == "updated" and names["result"].finite
    assert names["translator"].translate(SOURCES[:1])[0]


def test_the_checkpoint_example(checkpoint, capfd):
    runpy.run_path(str(EXAMPLES / "use_checkpoint.py"))["main"](str(checkpoint))
    graph, before, after = map(float, re.findall(r"log p .*: +(\S+)", capfd.readouterr().out))
    assert graph == pytest.approx(before, abs=0.002)
    assert after > before


def test_the_classifier_example(capfd):
    runpy.run_path(str(EXAMPLES / "pa_classifier.py"))["main"](100)
    before, after = map(int, re.findall(r"(\d+)%", capfd.readouterr().out))
    assert after > max(before, 85)


def test_the_fine_tuning_example(checkpoint, capfd):
    runpy.run_path(str(EXAMPLES / "fine_tune.py"))["main"](str(checkpoint))
    output = capfd.readouterr().out
    assert "After:  Fermez le dossier." in output
    assert "Orders: [1, 1, 0, 0]" in output


def test_an_export_searches_in_a_process_without_the_package(command, checkpoint, translator):
    assert command(MODE="export", MODEL_PATH=checkpoint, STORE_PATH=".")[0] == 0
    program = (
        "import runpy, sys; sys.modules['nmt_keras_ol'] = None; sys.argv.pop(0)\n"
        "runpy.run_path(sys.argv[0], run_name='__main__')"
    )
    process = run_python(program, EXAMPLES / "use_saved_model.py", "saved_model", *SOURCES)
    assert output_of(process).splitlines() == translator.translate(SOURCES)
    assert command(MODE="export", MODEL_PATH=checkpoint, STORE_PATH=".")[0] == 2
