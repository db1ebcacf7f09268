"""Converted models against `transformers`."""

import json
import shutil

import pytest
from safetensors.numpy import load_file, save_file

from nmt_keras_ol import Translator
from nmt_keras_ol.hub.description import describe
from nmt_keras_ol.hub.repository import Folder, open_on_hub
from tests.hub.models import T5_PREFIXES, keep_one_vocabulary, write_marian, write_t5
from tests.hub.reference import Reference
from tests.support import sample_text

SOURCES, TARGETS = (lines[:6] for lines in sample_text())
EN_FR = ("en", "fr")

pytestmark = pytest.mark.usefixtures("model_cache")


def compare(folder, prefix="", greedy=False):
    translator = Translator.load(folder, beam_size=1, max_output_text_len_test=8)
    reference, target = Reference(folder, prefix), describe(Folder(folder), EN_FR).target
    reference.assert_same_logits(translator, target, SOURCES, TARGETS)
    if greedy:  # A random model would also write sentinels.
        no_text = translator.pipeline.codec.target_tokenizer.unspeakable_ids()
        banned = target.rows[[token for token in no_text if token < target.own_size]]
        assert translator.translate(SOURCES) == reference.greedy(SOURCES, 8, banned)
    return translator


def test_t5(t5_folder):
    compare(t5_folder, T5_PREFIXES["fr"], greedy=True)


def test_marian(marian_folder):
    translator = compare(marian_folder, greedy=True)
    assert translator.pipeline.network.decoder.architecture.zero_start


def test_t5_of_version_1_1_with_only_a_tokenizer_json(tmp_path):
    import transformers

    folder = write_t5(tmp_path / "t5", feed_forward_proj="gated-gelu", tie_word_embeddings=False)
    transformers.AutoTokenizer.from_pretrained(folder).save_pretrained(folder)
    (folder / "spiece.model").unlink()
    assert compare(folder, T5_PREFIXES["fr"]).pipeline.network.output_layer


def test_marian_of_several_target_languages(tmp_path):
    tokens = [">>fra<<", ">>spa<<"]
    folder = write_marian(tmp_path / "it", "roa", tokens, activation_function="relu")
    compare(folder, ">>fra<< ")


def test_marian_with_two_vocabularies(tmp_path):
    compare(write_marian(tmp_path / "it", separate=True, scale_embedding=False))


@pytest.mark.parametrize("side", ["source", "target"])
def test_marian_that_ships_one_of_its_two_vocabularies(side, marian_folder, tmp_path):
    folder = shutil.copytree(marian_folder, tmp_path / "it")
    reference = Reference(keep_one_vocabulary(folder, side))
    target = describe(Folder(folder), EN_FR).target
    reference.assert_same_logits(Translator.load(folder), target, SOURCES, TARGETS)


@pytest.mark.parametrize(
    ("kind", "tied", "has_a_head"),
    [("t5", True, False), ("marian", True, False), ("marian", False, True)],
)
def test_a_stored_head_is_used_only_if_untied(kind, tied, has_a_head, request, tmp_path):
    original = request.getfixturevalue(f"{kind}_folder")
    folder = shutil.copytree(original, tmp_path / "it")
    config, tensors = folder / "config.json", load_file(folder / "model.safetensors")
    config.write_text(json.dumps(json.loads(config.read_text()) | {"tie_word_embeddings": tied}))
    [shared] = [tensor for name, tensor in tensors.items() if name.endswith("shared.weight")]
    save_file(tensors | {"lm_head.weight": shared[::-1].copy()}, folder / "model.safetensors")
    assert bool(Translator.load(folder).pipeline.network.output_layer) == has_a_head


def test_marian_in_half_precision_in_the_legacy_layout(marian_folder, tmp_path):
    import torch
    import transformers

    folder = shutil.copytree(marian_folder, tmp_path / "it")
    tensors = transformers.MarianMTModel.from_pretrained(folder).half().state_dict()
    tensors = {name: each for name, each in tensors.items() if "positions" not in name}
    torch.save(tensors, folder / "pytorch_model.bin", _use_new_zipfile_serialization=False)
    (folder / "model.safetensors").unlink()
    compare(folder)


@pytest.mark.hub
def test_t5_small():
    name = "google-t5/t5-small"
    translator = Translator.load(f"hf://{name}", src_lan="en", trg_lan="fr", beam_size=1)
    reference = Reference(name, T5_PREFIXES["fr"])
    target = describe(open_on_hub(f"hf://{name}"), EN_FR).target
    reference.assert_same_logits(translator, target, SOURCES, TARGETS)
    assert translator.translate(SOURCES) == reference.greedy(SOURCES, 60)

    [translation] = translator.translate(["Use { and } if x < 5 m² in C:\\temp."])
    assert all(part in translation for part in ("{ et }", "< 5 m²", "C:\\temp"))
