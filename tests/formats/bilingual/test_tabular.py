import pytest

from nmt_keras_ol import InputError, read_pairs
from nmt_keras_ol.formats.parallel import Reader
from tests.formats.bilingual.helpers import DATA, EN_FR, confirmed, filled, pairs, states


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", 'Say "hi"\tDites, « salut »\n\nAlone\t\n'),
        ("a.tsv", '\ufeff"Say ""hi"""\t"Dites, « salut »"\t\r\n\t\t\r\n'),
        ("a.tsv", 'id\tFR-fr\tEN\n7\tDites, « salut »\tSay "hi"\n'),
        ("a.csv", '"Say ""hi""","Dites, « salut »"'),
        ("a.csv", 'sep=;\nSay "hi";Dites, « salut »\nAlone;\n'),
        ("a.csv", 'Memory\n\nFrançais (France),English\n"Dites, « salut »", "Say ""hi"""\n'),
        ("a.csv", 'Date;March\nTarget (fr);Source (en)\nDites, « salut »;Say "hi"\n'),
    ],
)
def test_a_table_as_typed_and_as_a_spreadsheet_saves_it(name, text):
    assert pairs(text, name) == [('Say "hi"', "Dites, « salut »")]


@pytest.mark.parametrize("delimiter", ";,\t")
def test_quoted_cells_with_any_delimiter(delimiter):
    assert pairs((DATA / "quoted.csv").read_text("utf-8").replace(";", delimiter), "a.csv") == [
        ('Select the "main" menu.', 'Choisissez le menu "principal".'),
        ("Open the lid.", "Levez le couvercle."),
    ]


def test_a_header_under_a_title_is_found():
    assert list(read_pairs(DATA / "titled.tsv", "en", "fr")) == [
        ("Open the cover.", "Ouvrez le capot."),
        ("Use the key.", "Prenez la clé."),
    ]


def test_names_of_languages_among_pairs_are_a_pair():
    assert len(pairs("Go\tVa\nEnglish\tFrançais\n", "a.tsv")) == 2


@pytest.mark.parametrize(
    ("text", "languages", "message"),
    [
        ("Go;Va, donc\n", EN_FR, "can be cut at a comma or at a semicolon: put en and fr"),
        ('"a\nb",c\nd\n', EN_FR, "line 3: expected a source, a comma and its target"),
        ("en,de\nGo,Geh\n", EN_FR, "line 1 names the columns en, de, but the model is en to fr"),
        ("en,zh-TW\nGo,走\n", ("en", "zh-CN"), "names the columns en, zh-TW"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(text, languages, message):
    with pytest.raises(InputError, match=message):
        pairs(text, "a.csv", languages)


def test_a_column_of_sentences_is_translated_whole():
    assert filled("a.csv", content="Go\nWait, stop\n") == b"GO\nWAIT, STOP\n"


def test_an_untouched_row_keeps_its_quote_and_no_cell_becomes_a_formula():
    text = 'A 5" disk\tUn disque de 5"\r\nSum\t\r\n'
    assert confirmed(text, "a.tsv", {1: "=1"}) == text.replace("Sum\t", "Sum\t =1")


def test_a_table_gains_no_column():
    after = filled("a.csv", content="en;fr;note\nGo;Va;\nStop\n")
    assert after == b"en;fr;note\nGo;Va;\nStop;STOP\n"
    assert pairs(confirmed(after, "a.csv", {1: "Halte"}), "a.csv")[1] == ("Stop", "Halte")


def test_a_column_of_states_is_read_and_written():
    text = "en,fr,Status\nA,a,Approved\nB,b,needs-review\nC,,locked\nD,D,new\n"
    assert states(text, "a.csv") == ["confirmed", "draft", "locked", "untranslated"]
    after = filled("a.csv", content=text, translate=str.lower).decode()
    assert after == text.replace("D,D,new", "D,d,machine draft")


@pytest.mark.parametrize(
    ("text", "is_a_table"),
    [("Go\nWait, stop\n", False), ("Go,Va\n", True), ("Go,Va\n" * 4 + "Short\n", True)],
)
def test_csv_with_one_column_is_plain_text(text, is_a_table, tmp_path):
    (path := tmp_path / "a.csv").write_text(text)
    assert Reader(EN_FR).holds_pairs(path) == is_a_table
