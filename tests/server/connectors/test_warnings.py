"""Every route that gives a machine's translation says what may be wrong with it."""

import polib
import pytest

from nmt_keras_ol.server.editor.suggestions import suggest
from tests.formats.bilingual.helpers import po
from tests.server.connectors.plugins import ask_as_trados
from tests.server.desk import Desk
from tests.server.schemas import assert_compiles, assert_valid_xliff, valid_xliff_1
from tests.server.stand_in import EN_FR
from tests.server.word_for_word import translating_word_for_word

GOOD, BAD, LOST = "Open the cover.", "Open the tray 2.", "Ouvrez le bac."
WARNING = {"kind": "number", "message": "Missing number: 2"}
CATALOGUE = po(f'msgid "{GOOD}"\nmsgstr ""\n\nmsgid "{BAD}"\nmsgstr ""\n')


@pytest.fixture
def client(start):
    parts = translating_word_for_word(start(weights=False))
    parts.teach("default", (BAD, LOST))
    return parts.client()


def translate(client, q, prefix="", **fields):
    return client.post(f"{prefix}/translate", json=EN_FR | {"q": q} | fields).json()


def test_translate_has_warnings_only_when_there_are_any(client):
    assert translate(client, BAD) == {"translatedText": LOST, "warnings": [WARNING]}
    assert translate(client, [GOOD, BAD, ""])["warnings"] == [[], [WARNING], []]
    for q in (GOOD, [GOOD, GOOD], []):
        assert list(translate(client, q)) == ["translatedText"]


def test_warnings_follow_the_glossary_of_the_profile(client):
    client.put("/p/a/api/terms", json={"source": "cover", "target": "couvercle"})
    assert [each["kind"] for each in translate(client, GOOD, "/p/a")["warnings"]] == ["term"]
    assert "warnings" not in translate(client, GOOD, "/p/b")
    client.delete("/p/a/api/terms?source=cover")
    assert "warnings" not in translate(client, GOOD, "/p/a")


def test_wrapped_html_is_one_sentence_and_its_escapes_are_no_finding(client):
    wrapped = "<p>Open the\n   cover & the tray.</p>"
    found = translate(client, wrapped, format="html")
    assert found == {"translatedText": "<p>Ouvrez le capot &amp; le bac.</p>"}
    assert "\n" in translate(client, wrapped)["translatedText"]


def test_the_tools_protocols_have_them_too(client):
    def apertium(text):
        return client.get("/translate", params={"q": text, "langpair": "en|fr"})

    assert f'{{"translatedText": "{LOST}"}}, "responseDetails": null' in apertium(BAD).text
    assert apertium(BAD).json()["warnings"] == ask_as_trados(client, BAD)["warnings"] == [WARNING]
    assert "warnings" not in apertium(GOOD).json() | ask_as_trados(client, "Open the [1>cover<1].")


def test_a_completion_and_a_segments_translations_have_them(client):
    typed = {"source": BAD, "prefix": "Ouv"}
    assert client.post("/api/complete", json=typed).json()["warnings"] == [WARNING]
    document = client.post("/api/documents?name=a.txt", content=BAD).json()["id"]
    changes = client.post(f"/api/documents/{document}/suggestions?since=0", json={"numbers": [0]})
    assert changes.json()["checks"][0]["problems"] == [WARNING]
    assert "warnings" not in client.get(f"/api/documents/{document}/0/frozen").json()


def test_a_translated_file_says_which_segment_each_is_on(client):
    def upload(name, content):
        return client.post("/translate_file", data=EN_FR, files={"file": (name, content)}).json()

    assert "warnings" not in upload("a.txt", GOOD)
    for name, content in [("a.txt", f"{GOOD} {BAD}"), ("a.po", CATALOGUE)]:
        answer = upload(name, content)
        assert answer["warnings"] == [WARNING | {"segment": 2, "source": BAD}]
    content = client.get(answer["translatedFileUrl"]).content
    notes = [each.tcomment for each in polib.pofile(content.decode())]
    assert notes == ["", "nmt-keras-ol: Missing number: 2"]
    assert_compiles(content)


def test_a_download_has_notes_until_a_person_has_written(start):
    unit = f'<trans-unit id="1"><source>{BAD}</source></trans-unit>'
    desk = Desk(start, valid_xliff_1(unit), "a.xlf")
    desk.parts.teach("a", (BAD, LOST))
    suggest(desk.document, desk.document.segments())
    noted = desk.download()
    assert '<note from="nmt-keras-ol" annotates="target">Missing number: 2</note>' in noted
    desk.edit("type", 0, "Ouvrez-le.")
    assert "<note" not in desk.download()

    again = Desk(start, noted, "a.xlf")
    assert again.problems() == {0: ["Missing number: 2"]}
    assert (again.document.segment(0).in_file.comments, again.download()) == ((), noted)
    again.edit("accept", 0, LOST)
    assert "<note" not in again.download()
    assert_valid_xliff(noted.encode())
