import os
import sys

import pytest

from nmt_keras_ol import InputError, Translator
from tests.support import output_of, run_python

CHECK = """
import sys; sys.modules['huggingface_hub'] = None
from pathlib import Path
from nmt_keras_ol.hub.public_model import PublicModel
print(PublicModel(Path(sys.argv[1]), (None, None)).path)
"""


@pytest.fixture
def no_client(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    monkeypatch.delitem(sys.modules, "nmt_keras_ol.hub.repository", raising=False)
    monkeypatch.delenv("HF_ASSETS_CACHE", raising=False)
    monkeypatch.setenv("HF_HOME", os.fspath(tmp_path))


def test_a_folder_loads(no_client, marian_folder, tmp_path):
    translator = Translator.load(marian_folder, beam_size=1, max_output_text_len_test=3)
    assert len(translator.translate(["Open the cover."])) == 1
    [converted] = (tmp_path / "assets" / "nmt-keras-ol").glob("*.keras")
    converted.unlink()
    # Only a new process shows that no module imports the client at its top.
    assert output_of(run_python(CHECK, marian_folder)) == f"{converted}\n"


def test_loading_reports_through_logging(no_client, marian_folder, caplog, capsys):
    with caplog.at_level("INFO", "nmt_keras_ol"):
        Translator.load(marian_folder)
    assert "Licence: cc-by-4.0" in caplog.text
    assert "Converting it" in caplog.text
    assert capsys.readouterr() == ("", "")


def test_a_name_on_the_hub_says_what_to_install(no_client):
    with pytest.raises(InputError, match="pip install huggingface-hub"):
        Translator.load("hf://owner/model")
