"""What was stored with release 0.3.0, in the formats that were new in it, opens whole."""

import contextlib
import shutil

import pytest
from playwright.sync_api import expect

from nmt_keras_ol import Translator
from tests.released import commands, contents
from tests.released.records import HERE, stored_json, table, unpack

RELEASED = stored_json(HERE / "0.3.0.json")


@pytest.fixture
def stored_files(in_an_empty_folder):
    unpack("0.3.0")


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """All that the tests ask of the stored server, which is slow to start."""

    def read(client):
        ids = RELEASED["ids"].items()
        return {
            "profiles": {name: contents.of_profile(client, name) for name in contents.PROFILES},
            "documents": {name: contents.of_document(client, each) for name, each in ids},
            "unsent": shutil.which("chromium") and after_a_visit(client, **RELEASED["unsent"]),
            "redo": client.post(f"/p/acme/api/post-edits/{RELEASED['undone']}/redo").json(),
        }

    with contextlib.chdir(tmp_path_factory.mktemp("released")):
        unpack("0.3.0")
        return commands.serve(commands.SERVE_TRANSFORMER, read)


def after_a_visit(client, document, storage):
    with contents.browser_tab(client, storage) as tab:
        tab.goto(f"{contents.PAGE}#{document}")
        expect(tab.locator("#target")).to_be_visible(timeout=60_000)
        expect(tab.locator("#connection")).to_have_text("All saved", timeout=60_000)
    return contents.of_document(client, document)["segments"]


def kept_in(found, wanted):
    """`found` without the fields that an answer has gained since."""
    if isinstance(found, dict) and isinstance(wanted, dict):
        return {key: kept_in(found[key], wanted[key]) for key in wanted if key in found}
    if isinstance(found, list) and isinstance(wanted, list) and len(found) == len(wanted):
        return list(map(kept_in, found, wanted))
    return found


@pytest.mark.parametrize("name", RELEASED["checkpoints"])
def test_a_checkpoint_has_its_tokenizers_its_memory_and_its_scores(name, stored_files):
    translator = Translator.load(f"{name}.keras")
    assert contents.of_checkpoint(translator) == RELEASED["checkpoints"][name]
    if wanted := RELEASED["scores"].get(name):
        scores = translator.score(contents.SOURCES, contents.TARGETS)
        assert scores == pytest.approx(wanted, rel=1e-5, abs=1e-4)


def test_an_experiment_finds_its_cells(stored_files, log_of, no_figures):
    names = ("experiment/table-6.7.csv", "experiment/steps.csv")
    released = [table(name, ",") for name in names]
    assert "only redrawing" in log_of(commands.REPRODUCE_TRANSFORMER | dict(REUSE_OLD_RUNS=True))
    assert kept_in([table(name, ",") for name in names], released) == released


def test_each_profile_has_its_post_edits_imports_terms_and_documents(served):
    assert kept_in(served["profiles"], RELEASED["profiles"]) == RELEASED["profiles"]
    assert served["redo"]["redone"] == 1


@pytest.mark.parametrize("name", RELEASED["documents"])
def test_a_document_has_its_segments_and_gives_the_same_file(name, served):
    found, wanted = served["documents"][name], RELEASED["documents"][name]
    assert kept_in(found["segments"], wanted["segments"]) == wanted["segments"]
    assert found["download"] == wanted["download"]


def test_only_the_problem_that_was_not_accepted_is_left(served):
    found, wanted = (each["documents"]["problems.txt"] for each in (served, RELEASED))
    assert found["with_problems"] == wanted["with_problems"]


@pytest.mark.skipif(not shutil.which("chromium"), reason="the page needs chromium on PATH")
def test_the_page_sends_the_edits_that_were_left_in_the_browser(served):
    assert [(each["text"], each["state"]) for each in served["unsent"]] == [
        ("Vérifiez le couvercle.", "confirmed"),
        ("Nettoyez le", "draft"),
    ]
