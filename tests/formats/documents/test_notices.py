import pytest

from tests.formats.bilingual.helpers import document
from tests.formats.documents import samples, test_html, test_markdown, test_subtitles
from tests.formats.documents.samples import field, hidden_field, p, r, run, word

CODE = p('<w:pPr><w:pStyle w:val="SourceCode"/></w:pPr>', r("print(a)"))
FIELDS = p(
    field("CITATION Lee", r("Lee, Cooking")),
    hidden_field('IF 1 = 2 "Paid" "Due"'),
    field("PAGE", r("iv")),
    field("DATE", r("1/2/2020")),
)


@pytest.mark.parametrize(
    ("name", "content", "wanted"),
    [
        ("a.docx", samples.report(), "1 tracked deletion"),
        ("a.docx", samples.form(), "1 ruby annotation"),
        ("a.docx", word(FIELDS), "2 fields with text"),
        ("a.docx", word(CODE * 2 + p(r("Go")) + CODE), "2 blocks of code"),
        ("a.docx", word(p(run("<w:pict><v:imagedata/></w:pict>"))), "1 picture"),
        ("a.docx", word(p(), oleObject="", aFChunk=""), "2 embedded files or objects"),
        ("a.pptx", samples.slides(), "1 workbook behind a chart, 1 text in the file's properties"),
        ("a.xlsx", samples.workbook(), "1 name of a sheet, 2 formulas or lists with text"),
        (
            "a.html",
            test_html.PAGE,
            "1 picture, 1 block of code, 1 script, 1 passage marked not to be translated",
        ),
        (
            "a.md",
            test_markdown.TEXT,
            "2 pictures, 2 blocks of code, 1 tip of a link, 1 line for a site generator, "
            "1 field of the front matter",
        ),
        ("a.md", "import A from 'a'\n\nGo.", "1 block of code"),
        ("a.vtt", test_subtitles.VTT, "2 notes, 1 name of a speaker"),
    ],
    ids=range(12),
)
def test_what_is_not_translated_is_counted(name, content, wanted):
    assert document(content, name).notices == [f"Not translated: {wanted}"]


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.docx", word(p(r("Go.")))), ("a.html", "<p>Go."), ("a.srt", test_subtitles.srt("Go."))],
    ids=range(3),
)
def test_a_document_that_is_translated_whole_has_no_notice(name, content):
    assert not document(content, name).notices
