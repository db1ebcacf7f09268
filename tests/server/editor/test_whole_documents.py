"""Word files and web pages on the page, with a stand-in for the model."""

import docx

from nmt_keras_ol.server.editor.stored_file import StoredFile
from tests.formats.bilingual.helpers import EN_FR
from tests.formats.documents.samples import opened, p, r, word
from tests.server.desk import confirm, downloaded


def test_a_word_file_comes_back_with_its_post_edits(start):
    client = start().client()
    content = word(p(r("Open the "), r("lid", "<w:b/>"), r(". Wait.")))
    answer = client.post("/api/documents", params={"name": "a.docx"}, content=content)
    assert answer.status_code == 200, answer.text
    added = answer.json()["id"]
    confirm(client, f"/api/documents/{added}", 0, "<b1>Capot</b1> ouvert.")
    result = downloaded(client, f"/api/documents/{added}").content
    [paragraph] = opened(docx.Document, result).paragraphs
    assert (paragraph.runs[0].text, paragraph.runs[0].bold) == ("Capot", True)
    post_edit, machine = paragraph.text.split(". ")
    assert post_edit == "Capot ouvert" and machine.isdecimal()


def test_a_page_that_an_earlier_version_stored_as_plain_text_stays_so():
    for stored in ("0123", "v2-0123"):
        file = StoredFile.read(stored, "a.html", b"<p>Go</p><p>Stop</p>\n", EN_FR, [], None)
        assert [entry.source for entry in file.document.entries] == ["<p>Go</p><p>Stop</p>"]
