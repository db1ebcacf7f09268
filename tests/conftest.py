import gc
import importlib
import os
import shutil
import tempfile
import threading
from pathlib import Path

import pytest
import wrapt
from filelock import FileLock
from hypothesis import settings

import nmt_keras_ol
from nmt_keras_ol.cli import main
from tests.hub.mirror import Mirror
from tests.hub.models import write_marian, write_t5
from tests.support import BARE, arguments, write_corpus

os.environ["CUDA_VISIBLE_DEVICES"] = "-1"
os.environ["TF_NUM_INTRAOP_THREADS"] = "1"  # The models are tiny, and each core has a worker.
os.environ["OMP_NUM_THREADS"] = "1"
_ASSETS = tempfile.TemporaryDirectory()  # So that no test writes to the user's cache
os.environ["HF_ASSETS_CACHE"] = _ASSETS.name
gc.set_threshold(100_000)  # Tracing makes many objects, and the collector would keep visiting them.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
SLOWEST_FILES = {
    *("test_jax", "test_updates", "test_train", "test_distribution", "test_reproduce"),
    *("test_examples", "test_online", "test_0_2_0", "test_beam_search", "test_network"),
}


def pytest_addoption(parser):
    parser.addoption(
        "--checkpoint",
        type=lambda name: Path(name).resolve(),
        help="keep the tests' trained model in this .keras file, and reuse it in later runs",
    )


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    """No test may meet the repository's config.py, or leave files beside it."""
    monkeypatch.chdir(tmp_path)


@wrapt.when_imported("nmt_keras_ol.backends.current")  # Tests of text never start TensorFlow.
def make_graphs_quick(_):
    importlib.import_module("tests.graphs")


@wrapt.when_imported("nmt_keras_ol.server.engine.warm_up")
def skip_warm_ups(module):
    """A test's server builds just the graphs that it needs, and only one thread may share them."""
    module.WarmUp.real_start, module.WarmUp.start = module.WarmUp.start, lambda _: None


@pytest.fixture
def real_warm_up(monkeypatch):
    from nmt_keras_ol.server.engine.warm_up import WarmUp

    monkeypatch.setattr(WarmUp, "start", WarmUp.real_start)


@pytest.fixture
def users_graphs():
    """For a test that counts traces, or that TensorFlow's optimizer could break."""
    from tests.graphs import graphs_as_in_use

    with graphs_as_in_use():
        yield


def pytest_collection_modifyitems(items):
    """The slowest files start first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: item.path.stem not in SLOWEST_FILES)


@pytest.fixture(autouse=True, scope="module")
def a_small_heap():
    """What outlives a file, such as the shared graphs, would slow every later collection."""
    yield
    gc.collect()
    gc.freeze()


def pytest_collection_finish():
    gc.freeze()  # What the imports made stays to the end, so no collection need visit it.


@pytest.fixture
def no_figures(monkeypatch):
    """For experiments whose pictures nobody looks at."""
    monkeypatch.setattr("nmt_keras_ol.experiments.report.draw_figures", lambda *_: [])


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory, pytestconfig):
    """A small model that translates the synthetic sample fairly well."""
    folder, run = tmp_path_factory.mktemp("trained"), tmp_path_factory.getbasetemp()
    of_all_workers = run.parent if "PYTEST_XDIST_WORKER" in os.environ else run
    kept = pytestconfig.getoption("checkpoint") or of_all_workers / "trained.keras"
    with FileLock(f"{kept}.lock"):
        if kept.exists():
            return shutil.copy(kept, folder / "model.keras")
        shutil.copy(train_on_the_sample(folder), kept)
    return folder / "model.keras"


def train_on_the_sample(folder):
    config = folder / "empty.py"
    config.write_text("def load_parameters():\n    return {}\n")
    keys = arguments(
        MODE="train",
        DATA_ROOT_PATH=write_corpus(folder / "corpus", train=2000, dev=20),
        STORE_PATH=folder,
        INPUT_VOCABULARY_SIZE=600,
        OUTPUT_VOCABULARY_SIZE=600,
        SOURCE_TEXT_EMBEDDING_SIZE=32,
        TARGET_TEXT_EMBEDDING_SIZE=32,
        ENCODER_HIDDEN_SIZE=32,
        DECODER_HIDDEN_SIZE=32,
        DECODER_RNN_TYPE="ConditionalLSTM",
        MAX_INPUT_TEXT_LEN=40,
        MAX_OUTPUT_TEXT_LEN=40,
        LABEL_SMOOTHING=0.1,
        LR=0.01,
        BATCH_SIZE=32,
        MAX_EPOCH=12,
        EVAL_EACH=4,
        PLOT_EVALUATION=False,
        **BARE,
    )
    assert main(["-c", str(config), *keys]) == 0
    return folder / "model.keras"


@pytest.fixture(scope="session")
def _shared_translator(checkpoint):
    translator = nmt_keras_ol.Translator.load(checkpoint)
    return translator, translator.model.get_weights()


@pytest.fixture
def translator(_shared_translator):
    """The trained model, with its search compiled once, and its weights as they were saved."""
    translator, weights = _shared_translator
    translator.model.set_weights(weights)
    translator.forget()
    translator.pipeline.always_checks = False  # Filling a file turns it on.
    return translator


@pytest.fixture
def command(capfd):
    """Runs the command line in this process; returns its status, output and log."""

    def run(*flags, **keys):
        capfd.readouterr()
        status = main([*map(str, flags), *arguments(**keys)])
        return status, *capfd.readouterr()

    return run


@pytest.fixture
def refusal(command):
    """Runs a command that must fail before any work; returns its one line of error."""

    def run(*flags, **keys):
        status, output, log = command(*flags, VERBOSE=0, **keys)
        assert (status, output) == (2, "")
        [line] = [line for line in log.splitlines() if not line.startswith("Warning: ")]
        assert line.startswith("Error: ")
        return line

    return run


@pytest.fixture(scope="session")
def t5_folder(tmp_path_factory):
    return write_t5(tmp_path_factory.mktemp("public") / "t5")


@pytest.fixture(scope="session")
def marian_folder(tmp_path_factory):
    return write_marian(tmp_path_factory.mktemp("public") / "marian")


@pytest.fixture
def model_cache(tmp_path, monkeypatch):
    """The folder of converted public models, which starts empty."""
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "assets"))
    return tmp_path / "assets" / "nmt-keras-ol"


@pytest.fixture
def mirror(model_cache, tmp_path, monkeypatch):
    """It takes the hub's place, and nothing has been downloaded yet."""
    with Mirror() as server:
        constants = {
            "ENDPOINT": server.address,
            "HUGGINGFACE_CO_URL_TEMPLATE": server.address
            + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path / "downloads"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
            "HF_HUB_DISABLE_TELEMETRY": True,
        }
        for name, value in constants.items():
            monkeypatch.setattr(f"huggingface_hub.constants.{name}", value)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()
