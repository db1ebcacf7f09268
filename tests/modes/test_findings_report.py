"""What MODE=translate says of its findings. The model is a stand-in that loses numbers."""

import csv
import re
from pathlib import Path
from types import SimpleNamespace

import polib
import pytest

from nmt_keras_ol.command.translators import Translators
from tests.formats.bilingual.helpers import po, xliff_1
from tests.support import read, write

GOOD, BAD = "Open the cover.", "Open the cover 2."


@pytest.fixture
def translate(command, checkpoint, translator, monkeypatch):
    def lossy(texts, *_):
        return [re.sub(r" \d+", "", t.replace("Open the cover", "Ouvrez le capot")) for t in texts]

    def n_best(texts, _):
        return [[SimpleNamespace(text=text)] for text in lossy(texts)]

    monkeypatch.setattr(translator.pipeline, "translate", lossy)
    monkeypatch.setattr(translator, "n_best", n_best)
    monkeypatch.setattr(Translators, "shared", lambda *_: translator)

    def run(name, lines, **keys):
        keys = dict(MODEL_PATH=checkpoint, OUTPUT_FILE="-", STORE_PATH="store", VERBOSE=0) | keys
        status, output, log = command(
            MODE="translate", SOURCE_FILE=write(Path(name), lines), **keys
        )
        assert status == 0
        return output, log.splitlines()

    return run


def test_nothing_is_said_of_a_sound_translation(translate):
    assert translate("in.txt", [GOOD, ""]) == ("Ouvrez le capot.\n\n", [])
    assert not Path("store").exists()


def test_findings_are_counted_and_placed_on_the_log_alone(translate):
    output, log = translate("in.txt", [GOOD, "", BAD])
    assert output == "Ouvrez le capot.\n\nOuvrez le capot.\n"
    assert log == [
        "Warning: line 3: Missing number: 2",
        "Warning: 1 finding in 1 of 3 lines: 1 number",
    ]


def test_many_go_into_a_table_that_lasts_as_long_as_its_output(translate):
    _, log = translate("in.txt", [BAD] * 600, OUTPUT_FILE="out.txt")
    table = Path("store/out.txt.findings.tsv")
    assert log[10:] == [
        f"Warning: 600 findings in 600 of 600 lines: 600 number. All are in {table}"
    ]
    rows = [line.split("\t") for line in read(table)]
    assert [row[0] for row in rows] == ["where", *(f"line {n}" for n in range(1, 601))]
    assert rows[1][1:] == ["number", "Missing number: 2", BAD, "Ouvrez le capot."]
    translate("in.txt", [GOOD], OUTPUT_FILE="out.txt")
    assert not table.exists()


def test_a_table_that_cannot_be_written_does_not_stop_the_translation(translate):
    Path("store").touch()
    output, log = translate("in.txt", [BAD] * 12)
    assert len(output.splitlines()) == 12
    assert "Only the first 10 are listed. Cannot write" in log[-1]


def test_a_text_drives_no_terminal_and_is_no_formula(translate):
    sources = ["=\\033[H\\t\u202e\u009b", '\\"=', "\\t@", "\\r+"] * 3
    messages = (f'msgctxt "{n}"\nmsgid "{s}{BAD}"\nmsgstr ""\n' for n, s in enumerate(sources))
    _, log = translate("in.po", [po(""), *messages])
    assert all(line.startswith("Warning: ") and line.isprintable() for line in log)
    rows = list(csv.reader(read(Path("store/findings.tsv")), delimiter="\t"))
    assert len(rows) > 11 and {len(row) for row in rows} == {5}
    assert all(cell.isprintable() and cell[0] not in "=+-@" for row in rows for cell in row)


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("a.md", f"{GOOD}\n\nOpen the cover 2 **vite**.", "segment 2, “Ouvrez le capot vite.”"),
        ("a.csv", f"en,fr\n{GOOD},\n{BAD},", f"line 3, “{BAD}”"),
        (
            "a.xlf",
            xliff_1(f'<trans-unit id="menu"><source>{BAD}</source></trans-unit>'),
            f"segment 1, unit menu, “{BAD}”",
        ),
    ],
    ids=["document", "table", "xliff"],
)
def test_a_segment_is_named_by_what_a_person_can_search_for(translate, name, content, place):
    assert translate(name, [content])[1][0] == f"Warning: {place}: Missing number: 2"


def test_a_filled_catalogue_has_them_as_notes(translate):
    output, log = translate("a.po", [po(f'msgid "{GOOD}"\nmsgstr ""\n\nmsgid "{BAD}"\nmsgstr ""')])
    assert [e.tcomment for e in polib.pofile(output)] == ["", "nmt-keras-ol: Missing number: 2"]
    assert log[-1] == "Warning: 1 finding in 1 of 2 segments: 1 number"
