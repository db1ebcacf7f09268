import openpyxl
import pptx
import pytest

from tests.formats.documents import samples
from tests.formats.documents.helpers import part, translated
from tests.formats.documents.samples import opened, p, r, word

BODY = "word/document.xml"
DEFAULTS = (
    '<w:docDefaults><w:rPrDefault><w:rPr><w:sz w:val="20"/><w:lang w:val="en-US"/></w:rPr>'
    "</w:rPrDefault></w:docDefaults>"
)


def said(properties):
    """Each child's name with its values, in their order."""
    children = [] if properties is None else properties
    return [" ".join([each.tag.rpartition("}")[2], *each.values()]) for each in children]


def runs(root):
    return [(run.findtext("{*}t"), said(run.find("{*}rPr"))) for run in root.iter("{*}r")]


@pytest.mark.parametrize(
    ("language", "tag", "text"), [("ar", "ar-EG", "افتح"), ("he", "he-IL", "פתח")]
)
def test_word_gets_the_direction_in_the_order_of_the_schema(language, tag, text):
    layout = '<w:pPr><w:keepNext/><w:spacing w:after="0"/><w:jc w:val="center"/></w:pPr>'
    look = '<w:b/><w:iCs/><w:sz w:val="28"/><w:u w:val="single"/><w14:ligatures/>'
    table = '<w:tblPr><w:tblStyle w:val="a"/><w:tblW/></w:tblPr>'
    body = f"<w:tbl>{table}<w:tr><w:tc>{p(layout, r('Open', look))}</w:tc></w:tr></w:tbl>"
    content = word(body + "<w:sectPr><w:cols/><w:docGrid/></w:sectPr>", styles=DEFAULTS)
    result = translated(content, "a.docx", lambda _: f"{text} Windows 11 Pro.", ("en", language))
    root = part(result, BODY)
    assert said(root.find(".//{*}pPr")) == ["keepNext", "bidi", "spacing 0", "jc center"]
    assert said(root.find(".//{*}tblPr")) == ["tblStyle a", "bidiVisual", "tblW"]
    assert said(root.find(".//{*}sectPr")) == ["cols", "bidi", "docGrid"]
    turned = ["b", "bCs", "sz 28", "szCs 28", "u single", "rtl", f"lang {tag}", "ligatures"]
    latin = ["b", "iCs", "sz 28", "u single", "ligatures"]
    assert runs(root) == [(f"{text} ", turned), ("Windows 11 Pro", latin), (".", turned)]
    defaults = part(result, "word/styles.xml").find(".//{*}rPr")
    assert said(defaults) == ["sz 20", "szCs 20", f"lang en-US {tag}"]


def test_latin_words_keep_their_order_across_runs():
    content = word(p(r("Open "), r("Windows", "<w:b/>"), r(" 11")))
    result = translated(content, "a.docx", lambda s: s.replace("Open", "פתח"), ("en", "he"))
    assert [(text, "rtl" in look) for text, look in runs(part(result, BODY))] == [
        ("פתח ", True),
        ("Windows", False),
        (" 11", False),
    ]


def test_a_paragraph_that_is_not_translated_is_not_turned():
    content = word(p(r("Open")) + p(r("Close")))
    root = part(translated(content, "a.docx", {"Open": "פתח"}, ("en", "he")), BODY)
    assert [said(each.find("{*}pPr")) for each in root.iter("{*}p")] == [["bidi"], []]


def test_word_is_turned_back_from_hebrew():
    content = word(p("<w:pPr><w:bidi/></w:pPr>", r("פתח", "<w:bCs/><w:rtl/>")))
    root = part(translated(content, "a.docx", lambda _: "Open", ("he", "en")), BODY)
    assert said(root.find(".//{*}pPr")) == ["bidi 0"]
    assert runs(root) == [("Open", ["b", "bCs", "rtl 0", "cs 0"])]


def test_hindi_is_a_complex_script_that_is_not_turned():
    content = word(p(r("Open", "<w:b/>")))
    root = part(translated(content, "a.docx", lambda _: "खोलें", ("en", "hi")), BODY)
    assert runs(root) == [("खोलें", ["b", "bCs", "cs", "lang hi-IN"])]
    assert root.find(".//{*}bidi") is None


@pytest.mark.parametrize(
    ("language", "tag"), [("ja", "ja-JP"), ("zh", "zh-CN"), ("zh-Hant", "zh-TW"), ("ko", "ko-KR")]
)
def test_an_east_asian_language_has_its_own_attribute(language, tag):
    content = word(p(r("Open")), styles=DEFAULTS, settings='<w:themeFontLang w:val="en-US"/>')
    result = translated(content, "a.docx", lambda _: "開", ("en", language))
    assert runs(part(result, BODY)) == [("開", ["rFonts eastAsia", f"lang {tag}"])]
    for name in ("styles", "settings"):
        *_, element = part(result, f"word/{name}.xml").iter()
        found = {key.rpartition("}")[2]: value for key, value in element.items()}
        assert found == {"val": "en-US", "eastAsia": tag}


def test_slides_are_turned_and_their_titles_stay_centred():
    result = translated(samples.slides(), "a.pptx", lambda _: "פתח", ("en", "he"))
    deck = opened(pptx.Presentation, result)
    paragraph = deck.slides[0].placeholders[1].element.find(".//{*}p")
    assert paragraph[0].get("rtl") == "1"
    assert {each.get("lang") for each in paragraph.iter("{*}rPr")} == {"he-IL"}
    assert deck.slides[1].element.find(".//{*}tblPr").get("rtl") == "1"
    styles = deck.slide_master.element.find("{*}txStyles")
    assert [style.find("{*}lvl1pPr").get("algn") for style in styles] == ["ctr", "r", "r"]


@pytest.mark.parametrize(("language", "wanted"), [("ar", True), ("fr", None)])
def test_a_sheet_starts_on_the_side_that_its_language_does(language, wanted):
    result = translated(samples.workbook(), "a.xlsx", languages=("en", language))
    assert opened(openpyxl.load_workbook, result).active.sheet_view.rightToLeft is wanted
