import pytest

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.hub.configs import Card
from nmt_keras_ol.hub.pairs import marian_pair


def choose(declared, wanted, tokens="", listed=""):
    sides = dict(zip(("source_lang", "target_lang"), declared.split(), strict=False))
    pieces = [f">>{code}<<" for code in tokens.split()]
    return marian_pair("it", sides, Card(None, tuple(listed.split())), pieces, wanted)


@pytest.mark.parametrize(
    ("declared", "tokens", "listed", "wanted", "prefix"),
    [
        ("de en", "", "", ("DE-at", "en_US"), ""),
        ("zho eng", "", "zh en", ("zh", "en"), ""),
        ("en roa", "spa fra frm_Latn", "en es fr", ("en", "fr"), ">>fra<<"),
        ("en ROMANCE", "fr_CA fr fr_BE", "", ("en", "fr"), ">>fr<<"),
        ("en ROMANCE", "fr_CA fr fr_BE", "", ("en", "fr-CA"), ">>fr_CA<<"),
        ("eng zho", "yue cmn_Hans cmn_Hant", "", ("en", "zh-TW"), ">>cmn_Hant<<"),
        ("eng zho", "cmn cmn_Hans cmn_Hant zho", "", ("en", "zh"), ">>cmn_Hans<<"),
        ("eng zho", "cmn cmn_Hans cmn_Hant", "", ("en", "zh-CN"), ">>cmn_Hans<<"),
        ("eng zho", "cmn cmn_Hans cmn_Hant", "", ("en", "zh_HK"), ">>cmn_Hant<<"),
        ("eng zho", "cmn cmn_Hans yue yue_Hans", "", ("en", "yue"), ">>yue<<"),
        ("en sh", "hbs hrv srp_Cyrl srp_Latn", "", ("en", "sr"), ">>srp_Cyrl<<"),
        ("en sh", "hbs hrv srp_Cyrl srp_Latn", "", ("en", "sr@latin"), ">>srp_Latn<<"),
        ("en pt", "pob por", "", ("en", "pt-BR"), ">>pob<<"),
        ("en pt", "pob por", "", ("en", "pt"), ">>por<<"),
        ("en pt", "pob por", "", ("en", "pt_PT"), ">>por<<"),
        ("en roa", "por spa", "", ("en", "pt_BR"), ">>por<<"),
        ("en pt", "pob por", "", ("en", "pob"), ">>pob<<"),
        ("en gmq", "dan nno nob", "", ("en", "no"), ">>nob<<"),
        ("ROMANCE en", "", "roa en", ("it", "en"), ""),
        ("roa eng", "", "it fr en", ("it", "en"), ""),
        ("", "", "", ("fi", "sv"), ""),
    ],
)
def test_a_pair_gets_its_language_token(declared, tokens, listed, wanted, prefix):
    assert choose(declared, wanted, tokens, listed) == (*wanted, prefix)


@pytest.mark.parametrize(
    ("declared", "tokens", "listed", "wanted", "offered"),
    [
        ("de en", "", "de en", ("en", "de"), "de to en"),
        ("en roa", "spa fra", "", ("en", "de"), "en to es, fr"),
        ("roa eng", "", "it fr en", ("de", "en"), "it, roa to en"),
    ],
)
def test_a_pair_that_the_model_lacks_is_refused(declared, tokens, listed, wanted, offered):
    with pytest.raises(InputError, match=f"does not translate {'-'.join(wanted)}, but .*{offered}"):
        choose(declared, wanted, tokens, listed)


def test_a_model_of_one_pair_needs_no_languages():
    assert choose("de en", (None, None)) == ("de", "en", "")
