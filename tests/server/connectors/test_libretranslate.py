import docx
import polib
import pytest

from nmt_keras_ol.server.connectors import libretranslate_files
from nmt_keras_ol.server.store.records import Deleted
from tests.formats.documents.samples import opened, p, r, word
from tests.server.stand_in import EN_FR

FRENCH, ENGLISH = "Fermez la porte avant de partir.", "Close the door before you leave."
ELSEWHERE = {"Origin": "https://client.test", "Sec-Fetch-Site": "cross-site"}


def upload(client, name, content, prefix=""):
    return client.post(f"{prefix}/translate_file", data=EN_FR, files={"file": (name, content)})


def test_auto_and_detect_name_the_language(start):
    client = start().client()
    for text, language in ((FRENCH, "fr"), (ENGLISH, "en")):
        first, second = client.post("/detect", data={"q": text}).json()
        assert first["language"] == language and first["confidence"] > 90 > second["confidence"]
    auto = dict(source="auto", target="fr")
    one = client.post("/translate", data=auto | {"q": ENGLISH}).json()["detectedLanguage"]
    assert one["language"] == "en"
    both = client.post("/translate", json=auto | {"q": [ENGLISH] * 2}).json()["detectedLanguage"]
    assert [each["language"] for each in both] == ["en", "en"]
    assert list(client.post("/translate", json=EN_FR | {"q": "Base"}).json()) == ["translatedText"]


def test_alternatives_leave_out_the_best_and_stop_at_the_beam(start):
    def ask(q, count):
        return client.post("/translate", json=EN_FR | {"q": q, "alternatives": count}).json()

    client = start().client()
    assert ask("Base", "2") == {"translatedText": "Socle", "alternatives": ["Socle!", "Socle!!"]}
    assert [len(each) for each in ask(["Base", "Two\nlines"], 99)["alternatives"]] == [3, 0]
    assert "alternatives" not in ask("Base", 0)
    assert ask("Base", "many")["error"].startswith("alternatives:")


def test_what_a_client_asks_first_needs_no_key(start):
    client = start().client(api_key="k")
    assert client.get("/health").json() == {"status": "ok"}
    offered = client.get("/p/a/frontend/settings").json()
    assert offered["keyRequired"] and ".po" in offered["supportedFilesFormat"]
    assert offered["language"]["target"] == {"code": "fr", "name": "fr"}
    assert client.post("/detect", data={"q": "a"}).status_code == 403
    assert upload(client, "a.txt", b"a").status_code == 403


def test_with_a_key_other_sites_may_call_these_routes_and_no_others(start):
    parts = start()
    client, body = parts.client(api_key="k"), EN_FR | {"q": "Base", "api_key": "k"}
    preflight = ELSEWHERE | {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "content-type",
    }
    assert client.options("/p/a/translate", headers=preflight).status_code == 200
    for key, status in (("k", 200), ("wrong", 403)):
        answer = client.post("/translate", json=body | {"api_key": key}, headers=ELSEWHERE)
        assert (answer.status_code, answer.headers["access-control-allow-origin"]) == (status, "*")
    assert client.post("/translate", content=b"x" * 2**21, headers=ELSEWHERE).status_code == 413
    for refused in (
        client.get("/api/post-edits?api_key=k", headers=ELSEWHERE),
        parts.client().post("/translate", json=body, headers=ELSEWHERE),
        parts.client().options("/translate", headers=preflight),
    ):
        assert refused.status_code == 403 and "access-control-allow-origin" not in refused.headers


def test_a_file_is_translated_by_its_profile_and_kept_for_a_while(start, monkeypatch):
    parts = start()
    client = parts.client()
    parts.teach("a", ("Lid", "Capot"))
    catalogue = b'msgid "Lid"\nmsgstr ""\n\nmsgid "Door"\nmsgstr "Porte"\n'
    address = upload(client, "C:\\x\\app.po", catalogue, "/p/a").json()["translatedFileUrl"]
    download = client.get(address)
    assert download.headers["content-disposition"].endswith("app_fr.po")
    entries = [(each.msgstr, each.fuzzy) for each in polib.pofile(download.text)]
    assert entries == [("Capot", True), ("Porte", False)]
    monkeypatch.setattr(libretranslate_files, "KEPT_SECONDS", -1)
    assert client.get(address).status_code == 404


def test_a_word_file_comes_back_as_one(start):
    client = start().client()
    address = upload(client, "a.docx", word(p(r("Ba"), r("se")))).json()["translatedFileUrl"]
    assert opened(docx.Document, client.get(address).content).paragraphs[0].text == "Socle"


def test_the_oldest_file_makes_room(monkeypatch):
    monkeypatch.setattr(libretranslate_files, "KEPT_BYTES", 5)
    downloads = libretranslate_files.Downloads()
    tokens = []
    for _ in range(3):
        with downloads.making("a", "a.txt") as token:
            downloads.add(token, "a.txt", b"ab")
            tokens.append(token)
    assert [bool(downloads.get(token)) for token in tokens] == [False, True, True]


def test_a_file_of_a_profile_that_is_deleted_meanwhile_gets_no_address():
    downloads = libretranslate_files.Downloads()
    with downloads.making("a", "a.txt") as token, pytest.raises(Deleted):
        downloads.forget("a")
        downloads.add(token, "a.txt", b"ab")


def test_what_stays_untranslated_is_told_by_the_route_and_the_page(start):
    client, text = start().client(), b"Base\n\n```\nsome code\n```\n"
    answer = client.post("/translate_file", data=EN_FR, files={"file": ("a.md", text)}).json()
    added = client.post("/api/documents?name=a.md", content=text).json()["id"]
    wanted = ["Not translated: 1 block of code"]
    assert answer["notices"] == client.get(f"/api/documents/{added}").json()["notices"] == wanted


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.png", b"\x89PNG", "must end in"),
        ("a.xlf", b"<xliff", "a.xlf"),
        ("a.txt", b"Go.\n\n" * 5001, "5000 segments"),
    ],
    ids=["picture", "cut off", "long"],
)
def test_a_bad_file_gets_a_reason(start, name, content, reason):
    answer = upload(start().client(), name, content)
    assert answer.status_code == 400 and reason in answer.json()["error"]


def test_omegat_3_finds_apertiums_answer_by_the_text_round_it(start):
    answer = start().client().get("/translate?q=Base&markUnknown=no&langpair=en_US|fr")
    assert '{"translatedText": "Socle"}, "responseDetails": null' in answer.text
