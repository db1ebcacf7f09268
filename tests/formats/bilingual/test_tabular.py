import pytest

from nmt_keras_ol import InputError, read_pairs
from nmt_keras_ol.formats.bilingual.base import Filling
from nmt_keras_ol.formats.pair_files import open_document
from nmt_keras_ol.formats.parallel import Reader
from tests.formats.bilingual.helpers import DATA, EN_FR, confirmed, filled, pairs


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
        ("a.csv", 'Job,7\nFrench,English\n"Dites, « salut »","Say ""hi""",\n'),
        ("a.csv", 'Traduction;Original\rDites, « salut »;Say "hi"\r'),
        ("a.csv", 'eng;fre\nSay "hi";Dites, « salut »\n'),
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
        ("en,fr\nYes, open it,Oui, ouvrez\n", EN_FR, "line 2 has 4 cells.* a comma in quotes"),
        ("en,fr\nYes, open it,\n", EN_FR, "line 2 has 3 cells"),
        ("en;fr\nGo;\nYes; open it;Oui\n", EN_FR, "line 3 has 3 cells.* a semicolon in quotes"),
        ("Go,\nPay 1,500 euros,\n", EN_FR, "line 2 has 3 cells"),
        ("key,text\nsave,Save\n", EN_FR, "names the columns key, text, .* write en above the text"),
        ("ID,English\n1,Save\n", EN_FR, "names the columns ID, English"),
        ("menu.open,Open\nBTN_OK,Fine\n3,Go\n", EN_FR, "has keys such as menu.open"),
        ("Ouvrez la porte de la maison.,Open the door of the house.\n", EN_FR, "fr before en"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(text, languages, message):
    with pytest.raises(InputError, match=message):
        pairs(text, "a.csv", languages)


def test_a_table_that_was_stored_still_opens():
    opened = open_document(b"key,text\nsave,Save\n", "a.csv", EN_FR, "utf-8", as_stored=True)
    assert [entry.source for entry in opened.entries] == ["key", "save"]


@pytest.mark.parametrize("first", ["Key,Clé", "English,Anglais", "No,Non", '1.5,"1,5"', "e.g.,ex."])
def test_a_pair_that_looks_like_a_header_or_a_key_is_a_pair(first):
    assert len(pairs(f"{first}\n{first}\n", "a.csv")) == 2


@pytest.mark.parametrize(
    ("header", "language"),
    [
        ("No,English,Norwegian", "nb"),
        ("ID,Source,Target", "id"),
        ("Portuguese (Brazil),English,Portuguese (Portugal)", "pt_PT"),
    ],
)
def test_the_nearest_heading_wins(header, language):
    assert pairs(f"{header}\n1,Go,Right\n", "a.csv", ("en", language)) == [("Go", "Right")]


def test_a_column_of_sentences_stays_one_column_of_text():
    texts = {"Go": "Va, donc", "Wait, stop": "=1+1", 'A "B"': "a;b", "Two\nlines": "Deux"}
    content = 'Go\r\n\r\nWait, stop\r\n"A ""B"""\r\n"Two\nlines"\r\n'
    after = filled("a.csv", content=content, translate=texts.get)
    assert after == b'"Va, donc"\r\n\r\n =1+1\r\n"a;b"\r\n"Deux"\r\n'


def test_a_column_is_read_as_lines_without_its_quotes(tmp_path):
    (path := tmp_path / "a.csv").write_text('"Wait, stop"\n\n"Two\nlines"\nGo\n\n')
    assert list(Reader(EN_FR).lines(path, 0)) == ["Wait, stop", "", "Two lines", "Go", ""]


def test_a_table_turns_to_utf_8_when_its_encoding_is_too_small():
    opened = open_document("Café;\n".encode("cp1252"), "a.csv", EN_FR, "windows-1252")
    assert opened.filled({0: Filling("Thé", True)}) == "Café;Thé\n".encode("cp1252")
    assert opened.filled({0: Filling("茶", True)}) == "Café;茶\n".encode("utf-8-sig")


def test_an_untouched_row_keeps_its_quote_and_no_cell_becomes_a_formula():
    text = 'A 5" disk\tUn disque de 5"\r\nSum\t\r\n'
    assert confirmed(text, "a.tsv", {1: "=1"}) == text.replace("Sum\t", "Sum\t =1")


@pytest.mark.parametrize(
    ("text", "is_a_table"),
    [("Go\nWait, stop\n", False), ("Go,Va\n", True), ("Go,Va\n" * 4 + "Short\n", True)],
)
def test_csv_with_one_column_is_plain_text(text, is_a_table, tmp_path):
    (path := tmp_path / "a.csv").write_text(text)
    assert Reader(EN_FR).holds_pairs(path) == is_a_table
