"""What was stored with release 0.2.0 opens whole, and a program written for it still runs."""

import re
from pathlib import Path

import pytest
import tensorflow as tf

from nmt_keras_ol import Translator
from nmt_keras_ol.online.weight_learner import WeightLearner
from tests.released import commands, program
from tests.released.commands import SOURCES, TARGETS
from tests.released.records import HERE, stored_json, table, unpack
from tests.server.desk import downloaded

RELEASED = stored_json(HERE / "0.2.0.json")


@pytest.fixture(autouse=True)
def stored_files(in_an_empty_folder):
    unpack("0.2.0")


def key_paths(value, parents=()):
    children = value.items() if isinstance(value, dict) else ()
    return {parents}.union(*(key_paths(child, (*parents, key)) for key, child in children))


@pytest.mark.parametrize("name", RELEASED["checkpoints"])
def test_a_checkpoint_scores_and_remembers_as_it_did(name):
    translator, wanted = Translator.load(f"{name}.keras"), RELEASED["checkpoints"][name]
    assert translator.score(SOURCES, TARGETS) == pytest.approx(wanted["scores"], abs=1e-4)
    assert list(map(list, translator.remembered())) == wanted["remembered"]


def test_a_checkpoint_translates_as_it_did_with_its_memory_and_without():
    translator, wanted = Translator.load("memory.keras"), RELEASED["checkpoints"]["memory"]
    assert translator.translate(SOURCES[:1]) == ["Ouvrez le tiroir."]
    without = Translator(translator.model, use_memory=False)
    assert without.translate(SOURCES) == wanted["translations"]


def test_a_saved_model_translates_as_it_did():
    extras = Path("saved_model/assets.extra")
    source, target = (stored_json(extras / f"{side}.json") for side in ("source", "target"))
    ids = [4 + source.index(word) for word in ("Close", "the", "door", ".")]
    model = tf.saved_model.load("saved_model")
    found = model.translate(tf.constant([ids]))["ids"][0]
    assert [target[n - 4] for n in found.numpy() if n >= 4] == ["Fermez", "la", "porte", "."]


@pytest.mark.parametrize("optimizer", commands.TRAIN)
def test_a_training_goes_on_with_its_optimizers_state(optimizer, log_of):
    keys = commands.one_more_epoch(commands.TRAIN[optimizer])
    assert "Resuming after update" in log_of(keys)
    scores = Translator.load(commands.last_epoch(keys)).score(SOURCES, TARGETS)
    assert scores == pytest.approx(RELEASED["scores_after_one_more_epoch"][optimizer], abs=1e-4)


@pytest.mark.parametrize("rule", commands.ONLINE)
def test_a_stopped_online_run_ends_as_it_would_have_in_the_same_formats(rule, log_of):
    assert "Resuming after line 10" in log_of(commands.ONLINE[rule])
    folders = f"online-{rule}", f"finished-{rule}"
    trace, released = (table(f"{folder}/online-trace.tsv", "\t") for folder in folders)
    assert list(trace[0])[: len(released[0])] == list(released[0])
    for column in ("loss", "step_length"):
        wanted = [float(row[column]) for row in released]
        assert [float(row[column]) for row in trace] == pytest.approx(wanted, rel=2e-4)
    results, released = (stored_json(f"{folder}/online-results.json") for folder in folders)
    assert key_paths(released) <= key_paths(results)


@pytest.mark.parametrize(
    ("keys", "name"),
    [(commands.EVALUATE, "evaluation.json"), (commands.INTERACTIVE, "interactive-results.json")],
    ids=["evaluate", "interactive"],
)
def test_results_keep_their_keys(keys, name, log_of):
    log_of(keys | dict(STORE_PATH="new"))
    assert key_paths(stored_json(f"results/{name}")) <= key_paths(stored_json(f"new/{name}"))


def test_an_experiment_finds_its_model_and_its_cells(log_of):
    released = table("experiment/table-6.7.csv", ",")
    log = log_of(commands.REPRODUCE | dict(REUSE_OLD_RUNS=True))
    assert ("only redrawing" in log, "Training" in log) == (True, False)
    for row, wanted in zip(table("experiment/table-6.7.csv", ","), released, strict=True):
        for column in ("system", "bleu", "ter", "update_ms"):
            assert row[column] == wanted[column]


def test_a_server_has_its_journal_its_snapshots_and_its_routes(monkeypatch):
    wanted, step, stepped = RELEASED["served"], WeightLearner.step, []

    def noted_step(learner, source, *others):
        stepped.append(source)
        return step(learner, source, *others)

    def check(client):
        stepped.clear()  # Of the start's warming up
        asked = dict(q=list(wanted["translations"]), source="en", target="fr")
        found = client.post("/p/acme/translate", json=asked).json()["translatedText"]
        assert found == list(wanted["translations"].values())
        assert not stepped, "the snapshot was not used"
        for profile, rows in wanted["post_edits"].items():
            listed = client.get(f"/p/{profile}/api/post-edits").json()
            assert [{key: row[key] for key in rows[0]} for row in listed] == rows
        document = f"/p/acme/api/documents/{wanted['document']}"
        assert wanted["effort"].items() <= client.get(f"{document}/effort").json().items()
        rows = [line.split("\t")[:2] for line in downloaded(client, document).text.splitlines()]
        assert rows == [line.split("\t") for line in wanted["download"].splitlines()]
        for prefix in ("", "/p/new"):
            program.over_http(client, prefix)

    monkeypatch.setattr(WeightLearner, "step", noted_step)
    commands.serve(commands.SERVE, check)


@pytest.mark.parametrize("part", program.PARTS, ids=lambda part: part.__name__)
def test_a_program_written_for_it_runs(part):
    part()


def test_every_key_is_still_known(command):
    assert set(RELEASED["keys"].split()) <= set(re.findall(r"(\w+)=", command("--keys")[1]))
