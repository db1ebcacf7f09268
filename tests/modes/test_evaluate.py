import json
from pathlib import Path

import pytest
import sacrebleu

from tests.support import read, sample_text, write

SOURCES, REFERENCES = (side[:40] for side in sample_text("test"))


def test_two_systems_are_scored_and_compared(command, tmp_path):
    worse = [line.replace(" le ", " un ") for line in REFERENCES]
    status, output, _ = command(
        MODE="evaluate",
        HYPOTHESIS_FILE=write(tmp_path / "hypothesis", worse),
        BASELINE_FILE=write(tmp_path / "baseline", REFERENCES),
        REFERENCE_FILE=write(tmp_path / "reference", REFERENCES),
        RESULTS_FILE="results.json",
    )
    results = json.loads((tmp_path / "results.json").read_text())
    assert (status, results["format_version"], results["baseline"]["ter"]) == (0, 1, 0)
    assert results["bleu"] == pytest.approx(sacrebleu.corpus_bleu(worse, [REFERENCES]).score)
    assert f"{results['bleu']:.2f}" in output
    assert results["significance"]["bleu"]["p_value"] < 0.01
    assert "case:mixed" in results["signatures"]["ter"]


def test_it_scores_what_the_mode_before_it_wrote(command, checkpoint, tmp_path):
    for name, lines in (("in.en", SOURCES), ("in.fr", REFERENCES)):
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-16")
    keys = dict(MODEL_PATH=checkpoint, SOURCE_FILE="in.en", REFERENCE_FILE="in.fr", STORE_PATH=".")
    assert command(MODE="translate,evaluate", ENCODING="utf-16", **keys)[0] == 0
    bleu = sacrebleu.corpus_bleu(read(tmp_path / "translations.txt"), [REFERENCES]).score
    assert json.loads((tmp_path / "evaluation.json").read_text())["bleu"] == pytest.approx(bleu)


def test_an_empty_file_is_refused(refusal, tmp_path):
    write(tmp_path / "empty", [])
    assert "no text" in refusal(MODE="evaluate", HYPOTHESIS_FILE="empty", REFERENCE_FILE="empty")


@pytest.mark.parametrize(
    ("method", "tokens"), [("moses", "Ouvrez l' écran du bas ."), ("characters", "a <space> b")]
)
def test_output_that_was_left_as_tokens_is_scored_as_what_it_spells(command, method, tokens):
    reference = {"moses": "Ouvrez l'écran du bas.", "characters": "a b"}[method]
    Path("reference").write_text(reference, encoding="windows-1252")
    command(
        MODE="evaluate",
        OUTPUT_FILE=write(Path("ours"), [tokens]),
        REFERENCE_FILE="reference",
        ENCODING="windows-1252",
        TOKENIZATION_METHOD=method,
        APPLY_DETOKENIZATION=False,
        STORE_PATH=".",
    )
    assert json.loads(Path("evaluation.json").read_text())["ter"] == 0
