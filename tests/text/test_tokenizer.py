import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from nmt_keras_ol import InputError
from nmt_keras_ol.text.tokenizers.subwords import SubwordTokenizer
from nmt_keras_ol.text.tokenizers.tokenizer import BOS, EOS, PAD, UNK, pad, shift_right
from tests.support import sample_text

TOKENIZER = SubwordTokenizer.train(sample_text()[1][:200], 400)


# U+2581 is SentencePiece's own sign for a space, and comes back as one.
@given(st.text(st.characters(codec="utf-8", exclude_characters="\u2581")))
@example("L'élève n’a qu'un livre\u00a0: %s.")
@example("L'élève n’a qu'un livre : %s.")
@example("<s> </s> <unk> <pad>  two  spaces\t設定 🖨")
def test_any_text_comes_back_unchanged(text):
    ids = TOKENIZER.encode(text)
    assert TOKENIZER.decode(ids) == text
    assert not {PAD, UNK, BOS, EOS} & set(ids)


def test_line_breaks_are_among_the_ids_that_search_may_not_use():
    assert {TOKENIZER.encode(f"a{end}")[-1] for end in "\n\r"} <= set(TOKENIZER.unspeakable_ids())


def test_a_vocabulary_too_small_for_the_alphabet_names_the_key():
    with pytest.raises(InputError, match="INPUT_VOCABULARY_SIZE"):
        SubwordTokenizer.train(["".join(map(chr, range(0x4E00, 0x4F00)))], 300)


def test_the_decoder_sees_each_label_one_step_late():
    labels = pad([[7, 8, EOS], [9, EOS]])
    assert shift_right(labels).tolist() == [[BOS, 7, 8], [BOS, 9, PAD]]


@given(st.text("le capot\u00e9\u8a2d.", max_size=30).map(str.strip))
def test_words_account_for_every_id(text):
    words = TOKENIZER.words(text)
    assert [word for word, _ in words] == text.split()
    assert sum(count for _, count in words) == len(TOKENIZER.encode(text))
