import openpyxl
import pytest

from nmt_keras_ol.formats.bilingual.base import Filling
from tests.formats.bilingual.helpers import document
from tests.formats.documents import samples, test_html, test_markdown, test_subtitles
from tests.formats.documents.helpers import TAG, capitals, saved, sources, translated

FILES = {
    "a.docx": samples.report,
    "form.docx": samples.form,
    "b.pptx": samples.slides,
    "c.xlsx": samples.workbook,
    "d.html": test_html.PAGE.encode,
    "e.md": test_markdown.TEXT.encode,
    "f.srt": test_subtitles.srt("When you come", "<i>home</i>, call.").encode,
    "g.vtt": test_subtitles.VTT.encode,
}


@pytest.mark.parametrize("name", FILES)
def test_a_translation_that_changes_nothing_gives_the_same_bytes(name):
    assert translated(FILES[name](), name, lambda source: source) == FILES[name]()


@pytest.mark.parametrize("name", FILES)
def test_a_translation_without_its_tags_loses_no_word(name):
    def words(texts):
        return "".join("".join(TAG.sub("", text).upper().split()) for text in texts)

    result = translated(FILES[name](), name, lambda source: TAG.sub(" ", capitals(source)))
    assert words(sources(result, name)) == words(sources(FILES[name](), name))


@pytest.mark.parametrize("name", FILES)
def test_a_document_can_be_written_again(name):
    opened = document(FILES[name](), name)
    opened.filled({0: Filling("First", True)})
    again = {0: Filling("Second", True)}
    assert opened.filled(again) == document(FILES[name](), name).filled(again)


def test_plain_sentences_of_one_paragraph_can_be_joined():
    opened = document("<p>Go in. Sit down. Eat <b>it</b>.<br>Rest.<p>Leave.", "a.html")
    assert list(map(opened.joining_gap, range(5))) == [None, " ", None, None, None]
    result = opened.filled({0: Filling("Entrez, assis.", True), 1: Filling("", True)})
    assert result.startswith(b"<p>Entrez, assis. Eat <b>")


def test_a_sentence_that_another_cell_shares_cannot_be_joined():
    book = openpyxl.Workbook()
    book.active.append(["Go in. Sit down. Eat it. Leave now.", "Go in."])
    opened = document(saved(book), "a.xlsx")
    assert list(map(opened.joining_gap, range(4))) == [None, None, " ", " "]


def test_chinese_sentences_get_spaces_between_their_translations():
    assert translated("你好。再见。", "a.md", lambda _: "Hi.", ("zh", "en")) == "Hi. Hi."
