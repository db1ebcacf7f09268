import os
import subprocess
import sys

import pytest

from nmt_keras_ol.text.corpus import iterate_lines
from tests.support import AWKWARD, ROOT, SOURCES, TARGETS, arguments, read, write


def test_a_pipe_gets_the_translations_and_nothing_else(checkpoint, translator, tmp_path):
    config = write(tmp_path / "empty.py", ["def load_parameters(): return {}"])
    keys = arguments(MODE="translate", MODEL_PATH=checkpoint, SOURCE_FILE="-", OUTPUT_FILE="-")
    result = subprocess.run(
        [sys.executable, ROOT / "main.py", "-c", config, *keys, "VERBOSE=0"],
        input=b"\xef\xbb\xbf" + AWKWARD.read_bytes().replace(b"\n", b"\r\n"),
        capture_output=True,
        # Importing TensorFlow here has set its log level, which the command would respect.
        env={key: value for key, value in os.environ.items() if key != "TF_CPP_MIN_LOG_LEVEL"},
    )
    assert result.returncode == 0
    assert all(line.startswith("Warning: ") for line in result.stderr.decode().splitlines())
    wanted = translator.translate(list(iterate_lines(AWKWARD)))
    assert result.stdout.decode().split("\n") == [*wanted, ""]


def test_another_encoding_works_once_it_is_named(
    command, refusal, checkpoint, translator, tmp_path
):
    (tmp_path / "in.txt").write_text("\n".join(SOURCES), encoding="utf-16-le")
    keys = dict(MODE="translate", MODEL_PATH=checkpoint, SOURCE_FILE="in.txt", OUTPUT_FILE="out")
    assert "in.txt is not UTF-8 text (line 1). Save it as UTF-8" in refusal(**keys)
    assert command(**keys, ENCODING="utf-16")[0] == 0
    assert read(tmp_path / "out") == translator.translate(SOURCES)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (dict(OUTPUT_FILE="in.txt"), "in.txt is an input"),
        (dict(OUTPUT_FILE="."), "Cannot write"),
        (dict(SOURCE_FILE="gone.txt"), "Cannot read gone.txt"),
        (dict(MODEL_PATH=None), "train one, or set MODEL_PATH"),
        (dict(MODE="score"), "Set REFERENCE_FILE"),
    ],
)
def test_bad_paths_are_refused(refusal, checkpoint, tmp_path, change, message):
    write(tmp_path / "in.txt", SOURCES)
    keys = dict(MODE="translate", MODEL_PATH=checkpoint, SOURCE_FILE="in.txt")
    assert message in refusal(**keys | change)


def test_score_writes_one_log_probability_a_line(command, checkpoint, translator, tmp_path):
    _, output, _ = command(
        MODE="score",
        MODEL_PATH=checkpoint,
        SOURCE_FILE=write(tmp_path / "in.en", [*SOURCES, ""]),
        REFERENCE_FILE=write(tmp_path / "in.fr", [*TARGETS, ""]),
        OUTPUT_FILE="-",
    )
    wanted = translator.score([*SOURCES, ""], [*TARGETS, ""])
    assert list(map(float, output.splitlines())) == pytest.approx(wanted, abs=1e-4)


def test_n_best_lists_and_alignments_are_written(command, checkpoint, translator, tmp_path):
    sources = [SOURCES[0], "", "Open the $cover$ \\bad{."]
    keys = dict(MODEL_PATH=checkpoint, SOURCE_FILE=write(tmp_path / "in.en", sources))
    assert command(**keys, MODE="translate,align", N_BEST=3, PICTURE_LINE=3, STORE_PATH=".")[0] == 0
    translations = translator.translate(sources)
    rows = [line.split(" ||| ") for line in read(tmp_path / "n-best.txt")]
    assert [row[0] for row in rows] == list("0001222")
    assert [rows[index][1] for index in (0, 3, 4)] == translations
    source, target, links = read(tmp_path / "alignments.txt")[0].split(" ||| ")
    assert (source, target, len(links.split())) == (
        sources[0],
        translations[0],
        len(target.split()),
    )
    assert (tmp_path / "attention.png").read_bytes().startswith(b"\x89PNG")
