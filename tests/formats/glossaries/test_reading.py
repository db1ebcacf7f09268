import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nmt_keras_ol import InputError, read_glossary
from nmt_keras_ol.formats.glossaries.reading import glossary_in
from nmt_keras_ol.formats.glossaries.tables import tsv_file
from nmt_keras_ol.formats.glossaries.tbx import tbx_file

EN_FR = ("en", "fr")
TERMS = [("drum", "tambour"), ("hatch", "écoutille")]


def read(content, name="a.csv", languages=EN_FR):
    content = content.encode() if isinstance(content, str) else content
    return glossary_in(content, name, languages, "utf-8")


def workbook(hidden=(), **sheets):
    book, file = openpyxl.Workbook(write_only=True), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "drum,tambour\nhatch,écoutille",
        "\ufeffdrum;tambour;a part, round\r\n\r\n;;\r\nhatch;e\u0301coutille\r\n",
        'sep=;\n"drum"; "tambour"\n hatch ;écoutille\u00a0\n',
        "drum,tambour\rhatch,écoutille\r",
        '# Glossary in tab-separated format\ndrum\ttambour\t5", round; big\nhatch\técoutille\n',
        ",drum,,tambour\n,hatch,,écoutille\n",
        "Client:,Acme\nDate,2024\n#,FR-ca,de,EN_us\n1,tambour,Trommel,drum\n2,écoutille,Luke,hatch",
        "Français;Anglais;Commentaire\ntambour;drum;x\nFrançais;Anglais;Commentaire\nécoutille;hatch",
    ],
)
def test_a_table_is_read_however_it_was_saved(text):
    assert read(text) == (TERMS, [])


@pytest.mark.parametrize(
    ("comment", "target", "source"),
    [
        ("Definition (French)", "French (Canada)", "English (US)"),
        ("Description [en]", "Term [fr]", "Term [en]"),
        ("French_Def", "French_France", "English_United_States"),
        ("fr_description", "fr", "term"),
        ("ID", "Target term", "Source term"),
        ("Source of definition", "Translation", "English"),
        ("Remarque", "Terme français", "Terme anglais"),
        ("Note", "FR term", "Source (en-GB)"),
        ("Source", "Canadian French", "British English"),
    ],
)
def test_the_header_tells_terms_from_comments(comment, target, source):
    rows = [(comment, target, source), *(("x", fr, en) for en, fr in TERMS)]
    assert read("\n".join(map(",".join, rows))).terms == TERMS


def test_the_name_of_a_language_can_be_a_term():
    assert read("English,anglais\nFrench,français").terms == [
        ("English", "anglais"),
        ("French", "français"),
    ]


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("fr,en,Status\nfût,drum,Deprecated\ntambour,drum,", TERMS[:1]),
        ("en,fr,Status\ndrum,fût,admitted\ndrum,tambour,preferred", TERMS[:1]),
        ("en,fr,Forbidden\ndrum,fût,yes\ndrum,tambour,no", TERMS[:1]),
        ("en,forbidden,fr,forbidden,fr,forbidden\ndrum,TRUE,fût,TRUE,tambour,FALSE", TERMS[:1]),
        ("Term [en],Status [en],Term [fr],Status [fr]\ndrum,obsolete,tambour,", TERMS[:1]),
        ("en,fr-CA,fr\ndrum,fût,tambour\nhatch,écoutille,", TERMS),
        ("en,en,fr\ndrum,roll|barrel,fût", [(s, "fût") for s in ("drum", "roll", "barrel")]),
        ("On / Off,Marche / Arrêt\n#tag,#mot", [("On / Off", "Marche / Arrêt"), ("#tag", "#mot")]),
        ("drum,tambour\nDrum,Tambour", TERMS[:1]),
        ("IT,informatique\nit,il", [("IT", "informatique"), ("it", "il")]),
        ('en,fr\n"hard\ndisk",R&amp;D', [("hard disk", "R&amp;D")]),
    ],
)
def test_what_the_file_itself_settles_needs_no_warning(text, terms):
    assert read(text) == (terms, [])


def test_what_is_left_out_is_told():
    text = f"drum,tambour\nlid,\ndrum,fût\nhatch,écoutille / trappe\n{'a' * 201},b"
    assert read(text) == (
        TERMS,
        [
            "a.csv: 2 terms with several translations, of which the first is used: "
            "drum is tambour, not fût (line 3); hatch is écoutille, not trappe (line 4)",
            "a.csv: 1 term left out, with no translation: lid (line 2)",
            "a.csv: 1 term left out, with over 200 characters: line 5",
        ],
    )


def tbx_2(*entries):
    body = "".join(f"<termEntry>{entry}</termEntry>" for entry in entries)
    return f'<!DOCTYPE martif SYSTEM "core.dtd"><martif><text><body>{body}</body></text></martif>'


def lang_set(code, *groups):
    tigs = "".join(g if g.startswith("<") else f"<tig><term>{g}</term></tig>" for g in groups)
    return f'<langSet xml:lang="{code}">{tigs}</langSet>'


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("drum\nhatch\ndisk, hard\n", "a.csv", "a.csv has one column"),
        ("drum,\nhatch,\n", "a.csv", "a.csv has one column"),
        ("en,de\ndrum,Trommel", "a.csv", "line 1 names the columns en, de, but the model is en to"),
        ("English;Deutsch\ndrum;Trommel", "a.csv", "names the columns English, Deutsch"),
        ("Terms\nGerman\tSpanish\nLuke\ttrampilla", "a.txt", "line 2 names the columns German"),
        ("Source (de),Target (fr)\nLuke,écoutille", "a.csv", "names the columns Source"),
        ("1,drum,tambour\n2,hatch,écoutille", "a.csv", "numbers in its column 1"),
        ("drum;tambour, fût\nlid;capot, toit", "a.csv", "at a comma or at a semicolon"),
        ("en,fr\ndrum,\n", "a.csv", "no en term with a translation into fr"),
        ("\n", "a.csv", "a.csv is empty"),
        ("hatch,écoutille".encode("cp1252"), "a.csv", "not UTF-8 text"),
        ("drum\ttambour".encode("utf-16-le"), "a.txt", "not UTF-8 text"),
        ("drum,tambour", "a.xlsx", "cannot be read as a spreadsheet"),
        ("drum,tambour", "a.pdf", "a.pdf is not a glossary"),
        ("<tmx/>", "a.xml", "not TBX"),
        ("<martif>", "a.tbx", "is cut off"),
        (tbx_2(lang_set("en", "drum") + lang_set("de", "Trommel")), "a.tbx", "terms in de, en,"),
    ],
)
def test_a_file_that_gives_no_glossary_says_why(content, name, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


def test_a_workbook_gives_each_visible_sheet_that_names_the_languages():
    content = workbook(
        hidden=["old"],
        about=[["Client", "Acme"]],
        old=[["en", "fr"], ["drum", "fût"]],
        empty=[],
        parts=[["Parts"], [], [None, "French", "English"], [None, "tambour", "drum"]],
        german=[["en", "de"], ["lid", "Deckel"]],
        more=[["en", "fr"], ["hatch", "écoutille"], [404, 404], ["lid"]],
    )
    terms, [warning] = read(content, "a.xlsx")
    assert (terms, warning.endswith("lid (more, row 4)")) == ([*TERMS, ("404", "404")], True)
    assert read(workbook(empty=[], first=TERMS, second=[["a", "b"]]), "A.XLSX").terms == TERMS
    with pytest.raises(InputError, match="one column"):
        read(workbook(first=[["drum"], ["hatch"]]), "a.xlsx")


def test_tbx_2_gives_no_deprecated_translation_and_prefers_the_preferred():
    note = '<termNote type="administrativeStatus">{}Term-admn-sts</termNote>'.format
    old = f"<tig><term>{{}}</term>{note('deprecated')}</tig>".format
    best = f"<ntig><termGrp><term>tambour</term>{note('preferred')}</termGrp></ntig>"
    content = tbx_2(
        lang_set("fr-FR", old("fût"), "cylindre", best) + lang_set("EN-us", "drum"),
        lang_set("en", old("<hi>hat</hi>ch"))
        + lang_set("de", "Luke")
        + lang_set("fr", "écoutille"),
        lang_set("en", "lid") + lang_set("fr", old("toit")),
    )
    assert read(content, "a.tbx") == (TERMS, [])


@pytest.mark.parametrize(
    "status",
    [
        '<termNote type="administrativeStatus">supersededTerm-admn-sts</termNote>',
        "<min:administrativeStatus>deprecatedTerm-admn-sts</min:administrativeStatus>",
        '<descripGrp><descrip type="Status">Forbidden</descrip></descripGrp>',
    ],
)
def test_tbx_3_is_read_in_both_its_styles(status):
    content = f"""<tbx xmlns="urn:iso:std:iso:30042:ed-2" xmlns:min="http://www.tbxinfo.net/ns/min">
      <text><body><conceptEntry id="c1"><!-- A comment -->
        <langSec xml:lang="en"><termSec><term>drum</term></termSec></langSec>
        <langSec xml:lang="fr">
          <termSec><term>fût</term>{status}</termSec>
          <termSec><term>tambour</term><!-- Another --><note>Not obsolete</note></termSec>
        </langSec>
      </conceptEntry></body></text></tbx>"""
    assert read(content, "a.tbx") == (TERMS[:1], [])


def test_another_script_is_another_language_and_so_is_a_region_if_the_model_says():
    text = "en,zh-TW,Chinese (Simplified),pt-PT,pt-BR\nbus,公車,公交车,autocarro,ônibus"
    assert read(text, languages=("en", "zh-CN")) == ([("bus", "公交车")], [])
    assert read(text, languages=("pt-BR", "pt-PT")) == ([("ônibus", "autocarro")], [])


WORDS = st.text("ab<>&\"'é,=-#😀", min_size=1, max_size=5).filter(lambda word: word != "#")


@given(st.dictionaries(WORDS, WORDS, min_size=1, max_size=4))
def test_an_export_reads_back(terms):
    assert read(tsv_file(terms.items(), EN_FR), "a.tsv").terms == list(terms.items())
    assert read(tbx_file(terms.items(), EN_FR), "a.tbx").terms == list(terms.items())


def test_another_region_does_not_fill_the_gaps_of_the_models_own():
    content = "en,pt-BR,pt-PT\ntrain,trem,comboio\nbus,ônibus,\n"
    assert read(content, languages=("en", "pt_PT")).terms == [("train", "comboio")]


def test_row_numbers_are_not_norwegian():
    content = "No,en,nb-NO\n1,lid,lokk\n"
    assert read(content, languages=("en", "no")).terms == [("lid", "lokk")]


def test_no_exported_cell_is_a_formula():
    assert tsv_file([("=1+1", "@x")], EN_FR) == b"en\tfr\n =1+1\t @x\n"


def test_python_gets_pairs_and_warnings(tmp_path):
    (path := tmp_path / "a.txt").write_text("hatch\técoutille\nlid\t\n", encoding="utf-16")
    with pytest.warns(UserWarning, match="lid"):
        assert read_glossary(path, "en", "fr") == TERMS[1:]
