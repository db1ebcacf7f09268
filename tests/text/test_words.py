import pickle

import numpy as np
import pytest

from nmt_keras_ol import InputError
from nmt_keras_ol.settings.network import VocabularySettings
from nmt_keras_ol.text.tokenizers.tokenizer import UNK
from nmt_keras_ol.text.word_lists import read_dictionary, read_vectors
from nmt_keras_ol.training.vocabulary import learn_codec
from tests.support import write

TEXT = "Ouvrez l'écran, R&D <s>."


def tokenizer(method, text=TEXT, **settings):
    vocabulary = VocabularySettings(tokenization_method=method, **settings)
    return learn_codec([("x", text)], ("en", "FR-ca"), vocabulary, joint=False).target_tokenizer


def test_moses_splits_by_the_language_and_escapes_nothing():
    moses = tokenizer("moses")
    assert moses.split(TEXT)[:7] == ["Ouvrez", "l'", "écran", ",", "R", "&", "D"]
    assert moses.decode(moses.encode("Ouvrez l'écran.")) == "Ouvrez l'écran."


@pytest.mark.parametrize("method", ["tokenize_none", "tokenize_none_char"])
def test_tokenised_text_and_characters_come_back_unchanged(method):
    text = f"{TEXT} </s> <pad> <space>"
    words = tokenizer(method, text)
    assert words.decode(words.encode(text)) == text
    assert min(words.encode(text)) > 3


@pytest.mark.parametrize("limit", ["output_vocabulary_size", "min_occurrences_output_vocab"])
def test_rare_words_are_unknown(limit):
    assert tokenizer("none", "c b a a b a", **{limit: 2}).encode("a b c") == [4, 5, UNK]


def test_vectors_are_read_from_glove_word2vec_and_npy(tmp_path):
    np.save(tmp_path / "v.npy", {"le": np.float32([1, 2]), "other": np.float32([3, 4])})
    write(tmp_path / "glove.txt", ["\ufeffle 1 2\r", "", "other 3 4"])
    write(tmp_path / "word2vec.vec", ["2 2", "le 1.0 2.0 ", "other 3 4 "])
    for name in ("v.npy", "glove.txt", "word2vec.vec"):
        [(word, vector)] = read_vectors(tmp_path / name, {"le", "2"}, size=2)
        assert (word, vector.tolist()) == ("le", [1, 2])
    with pytest.raises(InputError, match=r"glove\.txt, line 1: expected 5 numbers"):
        list(read_vectors(tmp_path / "glove.txt", None, size=5))


def test_a_pickled_dictionary_may_hold_only_data(tmp_path):
    path = tmp_path / "mapping.pkl"
    path.write_bytes(pickle.dumps({"mañana": "tomorrow"}, protocol=2))
    assert read_dictionary(path) == {"mañana": "tomorrow"}
    path.write_bytes(pickle.dumps({"word": print}))
    with pytest.raises(InputError, match="not plain data"):
        read_dictionary(path)


def test_a_dictionary_line_without_a_tab_is_named(tmp_path):
    with pytest.raises(InputError, match="line 2"):
        read_dictionary(write(tmp_path / "words.tsv", ["a\tb", "c d"]))
