import pytest

from nmt_keras_ol.text.spacing import visible


def test_what_parts_a_word_unseen_goes():
    assert visible("\ufeffRe\u200bplace the bat\xadte\u200cry\u2060.") == "Replace the battery."


@pytest.mark.parametrize("text", ["می\u200cخواهم", "Hi 👩\u200d🔧", "क्\u200dष"])
def test_joiners_that_spell_something_stay(text):
    assert visible(text) == text
