import csv
import json
import shutil

import pytest
import sacrebleu

from nmt_keras_ol import OnlineLearner
from nmt_keras_ol.optimizers import PPAS
from nmt_keras_ol.storage.snapshot_file import SnapshotFile
from tests.support import assert_same_weights, read, sample_text, stored_weights, write

SOURCES, POST_EDITS = sample_text("test")


@pytest.fixture
def document(checkpoint, tmp_path):
    def keys(sources, references, store="."):
        return dict(
            MODE="online",
            MODEL_PATH=checkpoint,
            SOURCE_FILE=write(tmp_path / "in.en", sources),
            REFERENCE_FILE=write(tmp_path / "in.fr", references),
            STORE_PATH=store,
        )

    return keys


def results_in(folder):
    return json.loads((folder / "online-results.json").read_text())


def test_the_default_rule_learns_a_clients_terms(command, document, tmp_path):
    status, output, _ = command(**document(SOURCES, POST_EDITS))
    results = results_in(tmp_path)
    assert status == 0
    for system, name in (("baseline", "baseline"), ("adapted", "translations")):
        bleu = sacrebleu.corpus_bleu(read(tmp_path / f"online-{name}.txt"), [POST_EDITS]).score
        assert results[system]["bleu"] == pytest.approx(bleu)
    assert results["adapted"]["bleu"] > results["baseline"]["bleu"] + 5
    assert results["adapted"]["ter"] < results["baseline"]["ter"]
    assert results["significance"]["bleu"]["p_value"] < 0.01
    assert results["harm"]["better"] > results["harm"]["worse"]
    assert output.count(" improved") == 3
    assert (tmp_path / "learning-curve.png").read_bytes().startswith(b"\x89PNG")


def test_a_line_that_learning_ruins_is_counted_and_shown(command, document, translator, tmp_path):
    sources = SOURCES[:1] * 2
    _, output, _ = command(
        **document(sources, translator.translate(sources)),
        POST_EDIT_FILE=write(tmp_path / "edits", sources),
        ONLINE_OPTIMIZER="none",
        MEMORY=True,
    )
    assert results_in(tmp_path)["harm"].items() >= {"better": 0, "worse": 50}.items()
    assert "50.0%" in output and "Line 2 got worst" in output


def test_idle_keys_and_results_that_will_be_replaced_are_warned_of(command, document):
    keys = document(SOURCES[:1], POST_EDITS[:1]) | dict(ONLINE_OPTIMIZER="none")
    status, _, log = command(**keys)
    assert status == 0 and "no effect" not in log and "will replace" not in log
    status, _, log = command(**keys, C=0.1, TEST_LINES=5)
    assert status == 0 and "will replace adapted.keras" in log
    assert "C has no effect with ONLINE_OPTIMIZER=none" in log
    assert "TEST_LINES has no effect here" in log


def test_each_line_is_translated_before_it_is_learned(command, document, translator, tmp_path):
    sources = ["Close the drum."] * 4 + ["", "Open the cover. " * 30]
    post_edits = ["Fermez le tambour."] * 4 + ["", "Ouvrez."]
    _, _, log = command(
        **document(sources, ["Not what is taught."] * 6),
        POST_EDIT_FILE=write(tmp_path / "edits", post_edits),
        ONLINE_OPTIMIZER="PPAS",
        C=0.3,
        MARGIN=99,
        LR=50,  # An offline key, which must not matter.
    )
    learner, wanted = OnlineLearner(translator, PPAS(c=0.3, margin=99)), []
    for source, post_edit in zip(sources, post_edits, strict=True):
        wanted += translator.translate([source])
        learner.train_on_sample(source, post_edit)
    assert read(tmp_path / "online-translations.txt") == wanted
    adapted = stored_weights(tmp_path / "adapted.keras")
    assert_same_weights(adapted, translator.model.get_weights(), 1e-5)

    assert "1 of 6 pairs were translated but not learned from" in log
    trace = list(csv.DictReader(read(tmp_path / "online-trace.tsv"), delimiter="\t"))
    assert [row["outcome"] for row in trace[-2:]] == ["blank", "too_long"]
    assert [row["active"] for row in (trace[0], trace[-1])] == ["1", "0"]
    for row in trace:
        assert float(row["step_length"]) == pytest.approx(0.3 * int(row["active"]), rel=1e-3)


def test_one_pair_with_no_rule_gives_the_baseline(command, document, tmp_path):
    assert command(**document(SOURCES[:1], POST_EDITS[:1]), ONLINE_OPTIMIZER="none")[0] == 0
    results = results_in(tmp_path)
    assert results["adapted"] == results["baseline"]
    assert results["significance"]["ter"]["p_value"] == 1


@pytest.mark.parametrize("rule", ["Adadelta", "PAR"])
def test_a_killed_run_resumes_to_the_same_result(command, document, rule, tmp_path, monkeypatch):
    def run(store):
        return command(**document(SOURCES[:12], POST_EDITS[:12], store), ONLINE_OPTIMIZER=rule)

    run("whole")
    real_write = SnapshotFile.write

    def write_until_killed(snapshots, progress):
        if len(progress["segments"]) == 6:
            raise KeyboardInterrupt
        real_write(snapshots, progress)

    with monkeypatch.context() as patch:
        patch.setattr(SnapshotFile, "due", True)
        patch.setattr(SnapshotFile, "write", write_until_killed)
        assert run("parts")[0] == 130
    assert "Resuming after line 5" in run("parts")[2]
    whole, parts = tmp_path / "whole", tmp_path / "parts"
    assert read(parts / "online-translations.txt") == read(whole / "online-translations.txt")
    assert_same_weights(*(stored_weights(store / "adapted.keras") for store in (parts, whole)))


def test_an_adapted_model_is_not_replaced_by_its_own_run(refusal, document, checkpoint, tmp_path):
    shutil.copy(checkpoint, tmp_path / "adapted.keras")
    keys = document(SOURCES, POST_EDITS) | dict(MODEL_PATH="adapted.keras")
    assert "adapted.keras is an input of this run" in refusal(**keys)


def test_unequal_files_are_refused(refusal, document):
    assert "in.en has 3 lines but" in refusal(**document(SOURCES[:3], POST_EDITS[:2]))
