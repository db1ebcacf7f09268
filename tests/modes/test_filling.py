import pytest

from nmt_keras_ol.modes.run import Run
from tests.text.formats.helpers import DATA, document


@pytest.fixture
def translate(command, checkpoint, translator, monkeypatch):
    monkeypatch.setattr(Run, "translator", lambda *_: translator)  # Its search is compiled.
    return lambda **keys: command(MODE="translate", MODEL_PATH=checkpoint, **keys)


def test_only_untranslated_segments_are_filled(translate, tmp_path):
    status, _, log = translate(SOURCE_FILE=DATA / "locked.sdlxliff", OUTPUT_FILE="out.sdlxliff")
    assert status == 0
    assert "Left as they were: 1 draft, 1 confirmed, 1 locked" in log
    entries = document((tmp_path / "out.sdlxliff").read_bytes(), "out.sdlxliff").entries
    assert [entry[1:3] for entry in entries[:2]] == [("Ouvrez le capot.", "draft"), ("", "locked")]


@pytest.mark.parametrize(
    ("output", "wanted"),
    [
        ("out.csv", "Open the cover.;Levez.\nClose the cover.;Fermez le capot.\n"),
        ("out.txt", "Ouvrez le capot.\n"),
    ],
)
def test_a_table_is_filled_if_the_output_is_one_too(translate, output, wanted, tmp_path):
    (tmp_path / "in.csv").write_text("Open the cover.;Levez.\nClose the cover.;\n")
    assert translate(SOURCE_FILE="in.csv", OUTPUT_FILE=output)[0] == 0
    assert (tmp_path / output).read_text() == wanted
