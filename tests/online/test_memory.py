"""The memory, markup and completion, as they show in translations."""

import json
import re
import zipfile

import numpy as np
import polib
import pytest
import sacrebleu

from nmt_keras_ol import OnlineLearner, Translator
from nmt_keras_ol.adaptation.memory.datastore import FITS
from nmt_keras_ol.optimizers import SoftPPAS
from nmt_keras_ol.text.tokenizers.tokenizer import BOS, pad
from tests.support import ROOT, read, sample_text, write

SOURCES, POST_EDITS = sample_text("test")


def test_a_correction_comes_back_and_so_does_its_term(translator):
    learner = OnlineLearner(translator, None, memory=True)
    assert "tambour" not in translator.translate(["Close the cover."])[0]
    assert learner.train_on_sample("Open the cover.", "Faux.").outcome == "remembered"
    learner.train_on_sample("Open the cover.", "Ouvrez le tambour.")
    assert translator.translate(["Open the cover.", "Close the cover."]) == [
        "Ouvrez le tambour.",
        "Fermez le tambour.",
    ]
    translator.remember((f"{source} {n}", "x") for n in range(5) for source in SOURCES)
    assert translator.n_best(["Open  the cover. "], 2)[0][0].text == "Ouvrez le tambour."


def test_a_checkpoint_can_be_saved_without_the_clients_text(translator):
    def stored(path):
        with zipfile.ZipFile(path) as archive:
            return any(b"tambour secret" in archive.read(name) for name in archive.namelist())

    translator.remember([("Open the drum.", "Ouvrez le tambour secret.")])
    Translator(translator.model, use_memory=False).save("shared.keras")
    translator.model.save("whole.keras")
    without = Translator.load("whole.keras", use_memory=False)
    without.save("loaded.keras")
    without.model.save("plain.keras")
    translator.forget()
    translator.save("emptied.keras")
    assert stored("whole.keras")
    assert not any(stored(f"{name}.keras") for name in ("shared", "loaded", "plain", "emptied"))


def test_a_translator_without_the_stored_memory_uses_what_it_learns(translator):
    translator.remember([("Open the drum.", "Ouvrez le tambour secret.")])
    translator.save("whole.keras")
    without, pair = (
        Translator.load("whole.keras", use_memory=False),
        ("Open the cover.", "Ouvrez !"),
    )
    assert OnlineLearner(without, None, memory=True).train_on_sample(*pair).outcome == "remembered"
    assert without.translate([pair[0]]) == [pair[1]]
    without.model.save("plain.keras")
    assert Translator.load("plain.keras").remembered() == [pair]


def test_the_mixture_equals_its_formula_in_numpy(translator):
    translator.remember(zip(SOURCES[:5], POST_EDITS[:5], strict=True))
    searcher, network, source = (
        translator.pipeline.searcher,
        translator.pipeline.network,
        SOURCES[6],
    )
    store = searcher.recall.datastore([searcher.voters.entries(source, translator.memory)])
    ids, start = pad([network.codec.encode_source(source)]), np.array([BOS], np.int32)
    encoded, state = searcher.recall.start(ids, 1, 1, store)
    mixed = np.exp(searcher.recall.step(encoded, state, start, 0, 1)[0].logits[0])

    vectors = network.read(ids, start[None]).vectors
    query, wanted = np.array(vectors[0, 0]), np.exp(translator.model([ids, start[None]])[0, 0])
    own = wanted = wanted / wanted.sum()
    for key, (token, last, before), weights in zip(*(part[0] for part in store[:3]), strict=True):
        fits = {
            "similarity": max(key @ query / np.linalg.norm(query), 0) ** 2,
            "follows_one": last == BOS,
            "follows_two": last == before == BOS,
            "log_probability": np.log(own[token] + 1e-9),
            "doubt": 1 - own.max(),
            "already_used": 0,
        }
        vote = np.exp(weights @ [1, *(fits[name] for name in FITS)])
        wanted = wanted + vote * (np.arange(len(own)) == token)
    assert wanted.sum() > 1.01
    np.testing.assert_allclose(mixed, wanted, rtol=1e-3, atol=1e-7)


def test_states_are_read_anew_unless_the_weights_are_labelled_the_same(translator):
    def keys(label):
        searcher = translator.pipeline.searcher
        translator.pipeline.label_weights(label)
        return searcher.recall.datastore(
            [searcher.voters.entries(SOURCES[6], translator.memory)]
        ).keys

    translator.remember(zip(SOURCES[:5], POST_EDITS[:5], strict=True))
    start, before = translator.model.get_weights(), keys("first")
    translator.model.set_weights([0.5 * weight for weight in start])
    assert np.array_equal(keys("first"), before)
    assert not np.allclose(keys("second"), before)
    assert not np.allclose(keys(None), before)
    translator.model.set_weights(start)
    assert np.array_equal(keys(None), before)


def test_the_memory_changes_no_update_and_the_pull_shortens_the_way(translator):
    def travelled(**options):
        translator.model.set_weights(start)
        learner = OnlineLearner(translator, SoftPPAS(c=0.01), **options)
        for _ in range(8):
            learner.train_on_sample("Open the cover.", "Ouvrez le tambour.", "Autre.")
        return translator.model.get_weights()[0] - start[0]

    start = translator.model.get_weights()
    np.testing.assert_allclose(travelled(memory=True, pull=0.1), 0.9**8 * travelled(), atol=1e-6)


def test_a_completion_starts_with_what_was_typed(translator):
    source = "Open the cover."
    [best] = translator.translate([source])
    for end in range(len(best) + 1):
        assert translator.complete(source, best[:end]) == best
    assert translator.complete(source, "Fer").startswith("Fermez l")
    for prefix in ("Ouvrez  ", " é😀", "e\u0301", "Ouvrez " * 60, "<b>", "a\nb"):
        assert translator.complete(source, prefix).startswith(prefix)
    assert translator.complete("Open the cover. " * 30, "Ouvrez l").startswith("Ouvrez le ")


@pytest.mark.parametrize("source", ['<x id="1"/>Press <b>Start</b>.', "Saved %s of %d files."])
def test_tags_and_placeholders_come_through_once(translator, source):
    marks = re.compile(r"<.*?>|%\w")
    for text in (*translator.translate([source]), translator.complete(source, "Ouv")):
        assert marks.findall(text) == marks.findall(source)


def test_the_command_line_from_a_tmx_to_a_filled_po(command, checkpoint, tmp_path):
    pairs = ["Open the lid.\tOuvrez.", *map("\t".join, zip(SOURCES[:40], POST_EDITS, strict=False))]
    keys = dict(MODEL_PATH=checkpoint, STORE_PATH=".", SOURCE_FILE=write(tmp_path / "a.tsv", pairs))
    old = write(tmp_path / "old.en", ["Open the lid."]), write(tmp_path / "old.fr", ["Vieux."])
    keys |= dict(MEMORY_FILES=[str(path) for path in (*old, ROOT / "tests/data/printer.tmx")])
    assert command(MODE="online", ORIGINAL_FILES=ROOT / "tests/data/printer.po", **keys)[0] == 0
    results = json.loads((tmp_path / "online-results.json").read_text())
    stored, effort = read(tmp_path / "online-translations.txt"), results["effort"]
    assert stored[0] == "Vieux."  # Not its own reference
    bleu = sacrebleu.corpus_bleu(stored, [["Ouvrez.", *POST_EDITS[:40]]]).score
    assert results["adapted"]["bleu"] == pytest.approx(bleu)
    assert bleu > results["baseline"]["bleu"] + 5
    assert effort["adapted"]["repeated_share"] < effort["baseline"]["repeated_share"] / 2
    assert effort["adapted"]["original_field_bleu"] is not None

    catalogue = ['msgid "Open the lid.\\n"', 'msgstr ""', "", 'msgid "A & B"', 'msgstr ""']
    keys |= dict(MODEL_PATH="adapted.keras", SOURCE_FILE=write(tmp_path / "a.po", catalogue))
    assert command(MODE="translate", **keys)[0] == 0
    filled = polib.pofile(str(tmp_path / "translations.po")).fuzzy_entries()
    assert [entry.msgstr for entry in filled] == ["Ouvrez.\n", "A et B é"]
    assert Translator.load("adapted.keras").remembered()[-1] == (SOURCES[39], POST_EDITS[39])


def test_learning_saves_keystrokes(command, checkpoint, tmp_path):
    pairs = write(tmp_path / "a.tsv", ["Open the cover.\tOuvrez le tambour."] * 2)
    keys = dict(MODEL_PATH=checkpoint, SOURCE_FILE=pairs, RESULTS_FILE="r.json", MEMORY=True)
    assert command(MODE="interactive", ONLINE_OPTIMIZER="none", **keys)[0] == 0
    results = json.loads((tmp_path / "r.json").read_text())
    assert results["keystrokes_saved_percent"] == 50  # The second time is free.
    assert {"MODEL_PATH", "MODEL_WEIGHTS", "BEAM_SIZE", "MEMORY"} <= results["settings"].keys()
    assert results["baseline"]["ksr"] == pytest.approx(100 * results["baseline"]["keystrokes"] / 36)


def test_bad_memory_files_are_refused(refusal, checkpoint, tmp_path):
    keys = dict(MODE="translate", MODEL_PATH=checkpoint, SOURCE_FILE=write(tmp_path / "a", ["a"]))
    assert "its translation must follow it" in refusal(**keys, MEMORY_FILES="a")
    assert "Cannot read typo.tmx" in refusal(**keys, MEMORY_FILES="typo.tmx")
    assert "MEMORY=False" in refusal(**keys, MEMORY_FILES="a.tmx", MEMORY=False)
    write(tmp_path / "a.tmx", ["<tmx/>"])
    assert "a.tmx has no translation from en to fr" in refusal(**keys, MEMORY_FILES="a.tmx")
