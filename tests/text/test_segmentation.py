from hypothesis import given
from hypothesis import strategies as st

from nmt_keras_ol.text.segmentation import cut_to_fit


def within(limit):
    return lambda text: len(text) <= limit


def test_a_line_that_fits_is_not_cut():
    assert cut_to_fit("One. Two.", within(9)) == ["One. Two."]


def test_a_long_line_is_cut_at_sentence_ends():
    parts = cut_to_fit('Is 3.5 on? He said "go." Then stop.', within(15))
    assert parts == ["Is 3.5 on?", 'He said "go."', "Then stop."]


def test_a_long_sentence_is_cut_at_a_comma_before_a_space():
    assert cut_to_fit("one two, three four five", within(16)) == ["one two,", "three four five"]


@given(st.text("ab .,!。", min_size=1, max_size=200).map(str.strip), st.integers(1, 30))
def test_every_part_fits_and_nothing_is_lost(line, limit):
    parts = cut_to_fit(line, within(limit))
    assert all(len(part) <= limit for part in parts)
    assert "".join(parts).replace(" ", "") == line.replace(" ", "")
