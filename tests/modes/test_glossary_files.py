from tests.support import write


def test_the_later_glossary_wins_and_needs_no_memory(command, checkpoint, tmp_path):
    write(tmp_path / "a.csv", ["French;English", "couvercle;door", ";ink"])
    write(tmp_path / "b.txt", ["door\tportillon"])
    keys = dict(MODEL_PATH=checkpoint, SOURCE_FILE=write(tmp_path / "a", ["Close the door."]))
    keys |= dict(GLOSSARY_FILES=["a.csv", "b.txt"], MEMORY=False, OUTPUT_FILE="-")
    status, output, log = command(MODE="translate", **keys)
    assert (status, "portillon" in output) == (0, True)
    assert "with no translation: ink (line 3)" in log


def test_a_bad_glossary_is_refused_before_any_work(refusal, checkpoint, tmp_path):
    pairs = write(tmp_path / "a.tsv", ["Close the door.\tFermez la porte."])
    write(tmp_path / "de.csv", ["en,de", "door,Tür"])
    keys = dict(MODEL_PATH=checkpoint, SOURCE_FILE=pairs, PORT=0)
    for mode in ("translate", "online", "serve"):
        assert "the model is en to fr" in refusal(MODE=mode, GLOSSARY_FILES="de.csv", **keys)
    assert "Cannot read typo.tbx" in refusal(MODE="translate", GLOSSARY_FILES="typo.tbx", **keys)
