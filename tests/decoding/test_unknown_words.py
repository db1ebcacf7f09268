import numpy as np
import pytest

from nmt_keras_ol import Translator
from nmt_keras_ol.decoding.unknown_words import Speller
from nmt_keras_ol.settings.search import SearchSettings
from nmt_keras_ol.text.codec import Codec
from nmt_keras_ol.text.tokenizers.tokenizer import UNK
from nmt_keras_ol.text.tokenizers.words import WordTokenizer
from tests.support import random_model, write

CODEC = Codec("en", "fr", *[WordTokenizer("none", "fr", ["et"])] * 2, 9, 9)


@pytest.mark.parametrize(
    ("settings", "text"),
    [
        (dict(pos_unk=False), "<unk> et <unk> <unk>"),
        (dict(heuristic=0), "Bill et drum belt"),
        (dict(heuristic=1), "Facture et tambour belt"),
        (dict(heuristic=2), "Bill et tambour belt"),
    ],
)
def test_each_heuristic(tmp_path, settings, text):
    mapping = write(tmp_path / "words.tsv", ["drum\ttambour", "", "Bill\tFacture"])
    speller = Speller(CODEC, SearchSettings(mapping=mapping, **settings))
    assert speller.spell([-3, 4, -1, -2, 0], "drum belt Bill") == text


def test_search_copies_the_word_that_the_graph_attends_to():
    model = random_model(tokenization_method="none", attention_mode="dot", seed=2)
    bias = model.get_layer("logits").bias
    bias.assign(bias.numpy() + 50 * (np.arange(bias.shape[0]) == UNK))
    translator = Translator(model, max_output_text_len_test=6)
    source = "Open the zebra and Check yak cover."
    [translation] = translator.translate([source])
    [alignment] = translator.align([source], ["xx " * 6])
    assert translation.split() == [alignment.source_words[i] for i, _ in alignment.links]
    assert len(set(translation.split())) > 1
