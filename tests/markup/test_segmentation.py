import pytest
from hypothesis import given
from hypothesis import strategies as st

from nmt_keras_ol.markup.segmentation import clauses, cut_to_fit, list_label, sentence_spans


def within(limit):
    return lambda text: len(text) <= limit


def test_a_line_that_fits_is_not_cut():
    assert cut_to_fit("One. Two.", within(9), "en") == ["One. Two."]


def test_a_long_line_is_cut_at_sentence_ends():
    parts = cut_to_fit('Is 3.5 on? He said "go." Then stop.', within(15), "en")
    assert parts == ["Is 3.5 on?", 'He said "go."', "Then stop."]


def test_a_long_sentence_is_cut_at_a_comma_before_a_space():
    parts = cut_to_fit("one two, three four five", within(16), "en")
    assert parts == ["one two,", "three four five"]


@given(st.text("ab .,!。", min_size=1, max_size=200).map(str.strip), st.integers(1, 30))
def test_every_part_fits_and_nothing_is_lost(line, limit):
    parts = cut_to_fit(line, within(limit), "en")
    assert all(len(part) <= limit for part in parts)
    assert "".join(parts).replace(" ", "") == line.replace(" ", "")


# A bar marks each cut.
@pytest.mark.parametrize(
    ("language", "marked"),
    [
        (
            "en",
            "Ask Dr. Vale to open the cover.| Use a soft cloth, e.g. Microfibre, on the roller.| "
            "See Fig. 3 and No. 12 in the list.| The U.S. Letter tray is empty.| "
            "Prof. Oak has version 2.5 of the driver.",
        ),
        ("EN-us", "Open tray 2.| Remove the filter."),
        ("en", 'Select "Copy."| Check it.'),
        ("en", "It can't.| Open it."),
        ("en", "10. Check Fig. A now.| IV. Call File.Open on it."),
        ("en", 'Press <b>Start.</b>| <a title="Go. Now">Wait.</a>| 😀 Done.'),
        ("en", "Open the\ncover.| Close it.|\n\nnext"),
        ("en", "Send the form, with both of the receipts, to our office in\nParis by Monday."),
        ("en", "Cleaning|\nWipe the roller.|\nYou need:|\na cloth|\n- water|\nb) soap"),
        ("en", "open file|\nclose file"),
        ("fr", "M. Dupont dit : « Partez ! »| Mme. Durand part."),
        ("de", "Am 3. Oktober kam z. B. Dr. Weiß.| Er ging."),
        ("ja", "開けます。|閉めます。"),
        ("hi", "यह है।| वह है।"),
        ("xx", "Open it.| Close it."),
    ],
)
def test_text_is_cut_as_a_reader_would(language, marked):
    text = marked.replace("|", "")
    found = [text[start:end] for start, end in sentence_spans(text, language)]
    assert found == [sentence.strip() for sentence in marked.split("|")]


@given(st.lists(st.sampled_from([*'aB1 .!。"(\n\r\xa0\u2028😀', "</b>", "Go. "])).map("".join))
def test_sentences_are_in_order_and_only_spaces_lie_between_them(text):
    position = 0
    for start, end in sentence_spans(text, "en"):
        assert position <= start < end
        assert not text[position:start].strip()
        assert text[start:end] == text[start:end].strip()
        position = end
    assert not text[position:].strip()


@pytest.mark.parametrize("label", ["2. ", "b) ", "(iv) ", "• ", "- ", "3.1.2 ", "1.\t", "1. a) "])
def test_a_lists_label_is_found(label):
    assert list_label(f"{label}Open the lid.", "en") == label


@pytest.mark.parametrize(
    "line",
    [
        "1.5 ml is enough.",
        "- 20 °C is cold.",
        "2 lids",
        "2020. A year.",
        "2.",
        "A lid",
        "E. coli",
        "M. Dupont",
        "z. B. hier",
        "1.500.000 Leute",
        "3. Oktober",
        "1.5\tml",
    ],
)
def test_an_amount_an_ordinal_or_an_abbreviation_is_no_label(line):
    assert list_label(line, "de") == ""


def test_clauses_are_joined_up_to_a_length_and_brackets_stay_whole():
    parts = ["If not, press the red button", "(do not hold it in, just press it once)."]
    assert clauses(" ".join(parts), 0) == parts
    assert clauses(" ".join(parts), 150) == [" ".join(parts)]


@pytest.mark.parametrize(
    "marked",
    [
        "In the '90s we had fun.| Music was loud.| The kids' parents objected.",
        "In the ‘90s we had fun.| Music was loud.| The kids’ parents objected.",
        "'Tis late.| Get 'em now.| The kids' toys are here.",
        'A 5" disk fits.| It is old.| A 3" disk too.',
        'Type "Go 5" and wait.| Then type "Stop".| Go on.',
    ],
)
def test_an_apostrophe_or_an_inch_sign_starts_no_quotation(marked):
    text = marked.replace("|", "")
    assert [text[a:b] for a, b in sentence_spans(text, "en")] == marked.split("| ")
