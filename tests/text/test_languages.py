import pytest

from nmt_keras_ol.text.languages import same_language


@pytest.mark.parametrize(
    "codes",
    [
        "EN-us en",
        "fr-CA fr_FR",
        "de_DE@euro de-AT",
        "fr_FR.UTF-8 fr",
        "sr@latin sr",
        "sr_RS@latin sr-Latn",
        "zh-TW zh",
        "zh-CN zh_Hans",
        "zh-HK zh-TW",
        "zh-CHT zh-Hant-CN",
        "no nb-NO",
        "fre-FR fr",
        "iw he",
        "source source",
        "xx-AA xx-BB",
    ],
)
def test_regions_and_spellings_of_one_language_are_the_same(codes):
    a, b = codes.split()
    assert same_language(a, b) and same_language(b, a)


@pytest.mark.parametrize(
    "codes",
    [
        "en fr",
        "zh-TW zh-CN",
        "zh_Hant zh-CN",
        "zh-SG zh-HK",
        "sr@latin sr-Cyrl",
        "fi fil",
        "no nn",
        "nb da",
        "hr bs",
        "source target",
    ],
)
def test_another_language_or_script_is_not(codes):
    a, b = codes.split()
    assert not same_language(a, b) and not same_language(b, a)
