import pytest

from nmt_keras_ol.evaluation.effort import Strokes, stroke_ratios, type_out


def test_a_worked_example():
    offers = {
        "le d": "le disque vert",
        "le do": "le dossier vert",
        "le dossier b": "le dossier bleu.",
    }
    strokes = type_out("le dossier bleu", "le ticket vert", offers.__getitem__)
    # d, o, b, and one key to cut the full stop. The caret jumps to d, b and the end.
    assert strokes == Strokes(keys=4, words=2, moves=4)
    assert type_out("oui", "oui", None) == Strokes(0, 0, 1)
    assert stroke_ratios([strokes], ["le dossier bleu"]) == pytest.approx(
        {"ksr": 400 / 15, "wsr": 200 / 3, "ksmr": 800 / 15, "keystrokes": 4}
    )
