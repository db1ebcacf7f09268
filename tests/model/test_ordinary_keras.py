"""What a Keras programmer does to any model."""

import runpy

import keras
import numpy as np
import pytest

from nmt_keras_ol import Translator
from nmt_keras_ol.model.network import network_of
from tests.support import ROOT, SOURCES, TARGETS, random_model


def clone_of(model):
    clone = keras.models.clone_model(model)
    clone.set_weights(model.get_weights())
    return clone


def test_a_clone_translates_alike_and_has_a_memory_of_its_own(checkpoint):
    original = Translator.load(checkpoint)
    wanted = original.translate(SOURCES)
    clone = Translator(clone_of(original.model))
    assert clone.translate(SOURCES) == wanted

    original.remember([("Close.", "Secret.")])
    assert clone.remembered() == []
    second = Translator(clone_of(original.model))
    original.forget()
    assert second.remembered() == [("Close.", "Secret.")]


@pytest.mark.parametrize("kind", ["t5", "ensemble"])
def test_every_kind_of_model_is_cloned_with_its_tokenizers(kind):
    model = random_model(kind)
    inputs, _ = Translator(model).encode(SOURCES, TARGETS)
    clone = clone_of(model)
    assert not {*map(id, clone.weights)} & {*map(id, model.weights)}
    assert np.array_equal(clone(Translator(clone).encode(SOURCES, TARGETS)[0]), model(inputs))


def test_a_file_saved_without_the_memory_does_not_get_that_of_a_live_model():
    with_memory = Translator(random_model())
    with_memory.remember([("Close.", "Secret.")])
    Translator(with_memory.model, use_memory=False).save("clean.keras")
    assert Translator.load("clean.keras").remembered() == []


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", ["conditional-tied", "t5"])
def test_quantize_and_lora_leave_a_model_as_it_was(kind):
    model = random_model(kind)
    inputs, _ = Translator(model).encode(SOURCES, TARGETS)
    before = model(inputs)
    model.quantize("int8")
    with pytest.raises(NotImplementedError, match=r"\ATokenEmbedding takes no LoRA[^\n]*\Z"):
        network_of(model).embed_source.enable_lora(4)
    assert np.array_equal(model(inputs), before)


def test_fit_with_a_pa_optimizer_lowers_the_thesiss_loss(checkpoint, capsys):
    runpy.run_path(str(ROOT / "examples" / "fit_with_pa.py"))["main"](checkpoint)
    before, losses, after = capsys.readouterr().out.splitlines()
    first, *_, last = map(float, losses.split()[1:])
    assert first > 0 > last
    assert (before, after) == ("Before: Ouvrez le billet.", "After: Ouvrez le dossier.")
