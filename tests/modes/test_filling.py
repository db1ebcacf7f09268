import docx
import pytest

from nmt_keras_ol.command.translators import Translators
from nmt_keras_ol.formats.bilingual.base import Filling
from nmt_keras_ol.formats.bilingual.table_states import state_cell
from tests.formats.bilingual.helpers import DATA, document
from tests.formats.documents.samples import p, r, word


@pytest.fixture
def translate(command, checkpoint, translator, monkeypatch):
    monkeypatch.setattr(Translators, "shared", lambda *_: translator)  # Its search is compiled.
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
        ("out.csv", "Open the cover.;Levez.;\nClose the cover.;Fermez le capot.;{}\n"),
        ("out.txt", "Ouvrez le capot.\n"),
    ],
)
def test_a_table_is_filled_if_the_output_is_one_too(translate, output, wanted, tmp_path):
    (tmp_path / "in.csv").write_text("Open the cover.;Levez.\nClose the cover.;\n")
    assert translate(SOURCE_FILE="in.csv", OUTPUT_FILE=output)[0] == 0
    mark = state_cell(Filling("Fermez le capot.", False), "fr")
    assert (tmp_path / output).read_text() == wanted.format(mark)


def test_a_table_of_one_column_stays_a_table(translate, tmp_path):
    (tmp_path / "in.csv").write_text('"Open the cover."\n')
    assert translate(SOURCE_FILE="in.csv", OUTPUT_FILE="out.csv")[0] == 0
    assert (tmp_path / "out.csv").read_text() == '"Ouvrez le capot."\n'


def test_a_document_comes_back_in_its_format(translate, tmp_path):
    body = p(r("Open the "), r("cov", "<w:b/>"), r("er", "<w:b/>"), r(". Close the cover."))
    (tmp_path / "in.docx").write_bytes(word(body))
    status, _, log = translate(SOURCE_FILE="in.docx", STORE_PATH="store")
    assert status == 0 and "Translated 2 of 2 segments" in log
    [paragraph] = docx.Document(tmp_path / "store" / "translations.docx").paragraphs
    assert paragraph.text == "Ouvrez le capot. Fermez le capot."
    [bold] = [run.text for run in paragraph.runs if run.bold]
    assert bold in ("capot", "le capot")  # The model decides where the tag goes.


@pytest.mark.parametrize(
    ("name", "content", "keys", "message"),
    [
        ("a.docx", word(p(r("Go")))[:200], {}, "a.docx is cut off"),
        ("a.docx", word(p()), {}, "a.docx has no text to translate"),
        ("a.docx", word(p(r("Go"))), {"OUTPUT_FILE": "b.pdf"}, "end OUTPUT_FILE with .docx"),
        ("a.docx", word(p(r("Go"))), {"MODE": "translate,evaluate"}, "MODE=translate alone"),
        ("a.pdf", b"%PDF-1.4\n\xe2\xe3", {}, "a.pdf is a PDF"),
        ("a.csv", word(p(r("Go"))), {}, "end its name with .docx"),
    ],
    ids=range(6),
)
def test_a_document_is_refused_before_any_work(
    refusal, checkpoint, tmp_path, name, content, keys, message
):
    (tmp_path / name).write_bytes(content)
    assert message in refusal(
        **{"MODE": "translate", **keys}, MODEL_PATH=checkpoint, SOURCE_FILE=name
    )
