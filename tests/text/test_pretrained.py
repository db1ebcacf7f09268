import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from nmt_keras_ol.hub.description import describe
from nmt_keras_ol.hub.repository import Folder
from nmt_keras_ol.text.codec import restore_tokenizer
from nmt_keras_ol.text.tokenizers.pretrained import UNKNOWN
from nmt_keras_ol.text.tokenizers.tokenizer import BOS, EOS, PAD, UNK
from tests.support import sample_text

TEXTS = st.text() | st.text("ae  {}<\\~^\t\xa0…²ÀŒ▁\u200b東🙂")


@pytest.fixture(scope="module", params=["t5_folder", "marian_folder"])
def description(request):
    return describe(Folder(request.getfixturevalue(request.param)), ("en", "fr"))


@pytest.fixture(scope="module")
def codec(description):
    return description.codec()


@given(text=TEXTS)
@example(text="<pad> </s> <unk> <extra_id_0> <0x41> >>fra<<")
def test_a_target_comes_back_exactly(codec, text):
    tokenizer = codec.target_tokenizer
    ids = tokenizer.encode(text)
    assert tokenizer.decode(ids) == text
    assert all(token > EOS for token in ids)


@given(text=TEXTS)
def test_words_account_for_every_id(codec, text):
    for tokenizer in (codec.source_tokenizer, codec.target_tokenizer):
        count = len(tokenizer.encode(text))
        assert sum(ids for _, ids in tokenizer.words(text)) == len(tokenizer.split(text)) == count


def test_the_ids_are_those_of_the_hubs_tokenizer(description, codec):
    import transformers

    theirs = transformers.AutoTokenizer.from_pretrained(description.folder.name)
    english, french = (lines[:100] for lines in sample_text())
    for line in [*english, "x < 5  m² …", "{a}\xa0東京"]:
        assert [*description.source.rows[codec.encode_source(line)]] == theirs(line).input_ids
    assert UNK in codec.encode_source("{")
    for line in french:
        wanted = theirs(text_target=line).input_ids
        assert [*description.target.rows[codec.encode_target(line)]] == wanted


def test_only_text_and_the_end_can_be_written(description, codec):
    banned = set(codec.target_tokenizer.unspeakable_ids())
    no_text = {token for token, piece in enumerate(description.target.pieces) if not piece}
    assert {PAD, UNK, BOS} <= no_text - {EOS} <= banned
    assert banned & set(codec.encode_target("a\t{…} 東")) == set()
    assert banned & set(codec.target_tokenizer.encode("\n"))


def test_it_says_how_the_model_reads_a_character(codec):
    assert [*map(codec.source_reading, "a …\xa0²{")] == ["a", " ", "...", " ", "2", UNKNOWN]


def test_it_is_restored_from_its_bytes(codec):
    for tokenizer in (codec.source_tokenizer, codec.target_tokenizer):
        restored = restore_tokenizer(tokenizer.method, "en", tokenizer.serialized)
        assert restored.encode("Open {it}…") == tokenizer.encode("Open {it}…")
