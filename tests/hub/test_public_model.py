import json
import shutil
import socket
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download

from nmt_keras_ol.hub.folder import public_name
from nmt_keras_ol.hub.public_model import PublicModel
from tests.support import write

EN_FR = ("en", "fr")


@pytest.fixture
def folder(t5_folder, model_cache, tmp_path):
    return Path(shutil.copytree(t5_folder, tmp_path / "copy"))


@pytest.fixture
def translate(refusal, model_cache):
    """The error of a translation, which must leave nothing behind."""

    def run(**keys):
        write(Path("in.txt"), ["Open the cover."])
        line = refusal(**{"MODE": "translate", "SOURCE_FILE": "in.txt"} | keys)
        assert not Path("trained_models").exists()
        assert not list(model_cache.glob("*"))
        return line

    return run


def unplug(monkeypatch):
    """Points the client at a port of this machine on which nothing listens."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{unused.getsockname()[1]}"
    template = address + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)


def test_names_are_told_from_checkpoints(folder):
    assert public_name("hf://a/b") == public_name(Path("hf://a/b/")) == "hf://a/b"
    assert public_name("OPUS-MT") == "opus-mt"
    assert public_name(str(folder)) == folder
    assert public_name("model.keras") is public_name(".") is None


@pytest.mark.parametrize("name", ["opus-mt-en-fr", "opus-mt-tc-big-en-fr"])
def test_opus_mt_says_which_model_and_its_licence(name, mirror, marian_folder):
    mirror.repositories[f"Helsinki-NLP/{name}"] = marian_folder
    assert PublicModel("opus-mt", ("EN-us", "fr")).summary() == (
        f"Model: hf://Helsinki-NLP/{name}, EN-us-fr. Licence: cc-by-4.0"
    )


def test_another_pair_folder_or_converter_converts_anew(folder, monkeypatch):
    paths = [PublicModel(folder, EN_FR).path, PublicModel(folder, ("en", "de")).path]
    assert PublicModel(folder, EN_FR).path == paths[0]
    weights = folder / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + bytes(4))
    paths.append(PublicModel(folder, EN_FR).path)
    monkeypatch.setattr("nmt_keras_ol.hub.public_model.CONVERTER_VERSION", 0)
    paths.append(PublicModel(folder, EN_FR).path)
    assert len(set(paths)) == 4


def test_an_earlier_download_serves_another_pair_with_no_network(mirror, folder, monkeypatch):
    mirror.repositories["some/t5"] = folder
    downloaded = PublicModel("hf://some/t5", EN_FR).download(print, False)
    unplug(monkeypatch)
    assert PublicModel("hf://some/t5", ("en", "de")).download(print, False) == downloaded


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (dict(MODEL_PATH="hf://some/other"), "hub has no model hf://some/other"),
        (dict(MODEL_PATH="hf://a/b/c"), "not a name such as"),
        (dict(MODEL_PATH="some/t5"), "named hf://owner/model"),
        (dict(MODEL_PATH="opus-mt", TRG_LAN="xx"), "no usable OPUS-MT model of en-xx"),
        (dict(TRG_LAN="es"), "does not translate en-es, but en-de, en-fr"),
        (dict(SOURCE_FILE="missing.txt"), "missing.txt"),
        (dict(MODE="translate,average"), "average needs several"),
    ],
)
def test_a_mistake_shows_before_the_weights_are_fetched(keys, message, mirror, folder, translate):
    mirror.repositories["some/t5"] = folder
    assert message in translate(**{"MODEL_PATH": "hf://some/t5"} | keys)
    assert "model.safetensors" not in mirror.downloads


def test_no_network_is_one_line(mirror, translate, monkeypatch):
    unplug(monkeypatch)
    assert "Cannot reach the Hugging Face hub" in translate(MODEL_PATH="opus-mt")


def test_a_download_that_is_cut_off_leaves_nothing(mirror, folder, translate, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: None)  # Between the client's tries.
    mirror.repositories["some/t5"], mirror.cuts_off = folder, "model.safetensors"
    assert "download of model.safetensors" in translate(MODEL_PATH="hf://some/t5")
    assert not [*Path("downloads").rglob("*.incomplete"), *Path("downloads").rglob("*.safetensors")]


@pytest.mark.parametrize("name", ["config.json", "spiece.model", "model.safetensors"])
@pytest.mark.parametrize("filler", [b"", b"\0"])
def test_a_damaged_download_is_fetched_again(name, filler, mirror, folder):
    mirror.repositories["some/t5"] = folder
    cached = PublicModel("hf://some/t5", EN_FR).download(print, False).with_name(name)
    whole = cached.read_bytes()
    cached.write_bytes(whole[:-100] + filler * 100)
    mirror.downloads.clear()
    PublicModel("hf://some/t5", EN_FR).download(print, False)
    assert (cached.read_bytes(), mirror.downloads) == (whole, [name])


def test_the_advice_for_a_link_into_the_cache_recovers(mirror, folder, translate):
    mirror.repositories["some/t5"] = folder
    link = PublicModel("hf://some/t5", EN_FR).download(print, False)
    link.write_bytes(link.read_bytes()[:-100])
    advice = translate(MODEL_PATH=link.parent)
    Path(advice.partition("delete ")[2].removesuffix(" and get it again")).unlink()
    hf_hub_download("some/t5", link.name)
    assert link.read_bytes() == (folder / link.name).read_bytes()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (dict(model_type="bart"), "architecture bart"),
        (dict(feed_forward_proj="mish"), "feed_forward_proj='mish'"),
        (dict(task_specific_params=None), "no translation task"),
        (dict(vocab_size=20), "vocabulary does not fit"),
        (dict(d_ff=9), "has the shape (14, 12)"),
        (dict(num_layers=3), "weights lack encoder.block.2"),
    ],
)
def test_a_config_that_does_not_fit_is_one_line(changes, message, folder, translate):
    config = folder / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | changes))
    assert message in translate(MODEL_PATH=folder)


@pytest.mark.parametrize("name", ["config.json", "spiece.model", "model.safetensors"])
def test_a_file_that_is_cut_or_missing_is_one_line(name, folder, translate):
    path = folder / name
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert f"{name} is cut short" in translate(MODEL_PATH=folder)
    path.unlink()
    assert name in translate(MODEL_PATH=folder)
