import pytest

from tests.server.stand_in import EN_FR, pairs


def names(client):
    return {each["name"]: each["post_edits"] for each in client.get("/api/profiles").json()}


def test_a_profile_is_listed_once_it_is_made_or_used(start):
    parts = start()
    client = parts.client()
    assert client.post("/api/profiles", json=dict(name=" Zed ")).json() == {"name": "Zed"}
    client.post("/p/docs/api/documents?name=a.tsv", content="Lid\t\n")
    client.get("/p/looked-at/api/post-edits")
    parts.teach("acme", *pairs(2))
    wanted = [("acme", 2), ("default", 0), ("docs", 0), ("Zed", 0)]
    assert list(names(start().client()).items()) == wanted


@pytest.mark.parametrize("name", ["", "a/b", "..", "a b", "x" * 65, "DEFAULT"])
def test_a_bad_name_is_refused(start, name):
    client = start().client()
    assert client.post("/api/profiles", json=dict(name=name)).status_code == 400
    assert list(names(client)) == ["default"]


def test_a_name_in_other_capitals_does_not_open_beside_the_first(start):
    client = start().client()
    client.post("/api/profiles", json=dict(name="Acme"))
    for answer in (
        client.post("/api/profiles", json=dict(name="acme")),
        client.post("/p/acme/suggest", json=EN_FR | dict(q="Lid", s="Capot")),
        client.post("/p/ACME/api/documents?name=a.tsv", content="Lid\t\n"),
        client.delete("/api/profiles/acme"),
    ):
        assert (answer.status_code, "but there is Acme" in answer.json()["error"]) == (400, True)
    assert names(client) == {"Acme": 0, "default": 0}


def test_a_deleted_profile_leaves_no_text_and_no_weights(start):
    parts = start()
    parts.teach("acme", ("Lid", "Confidentiel"))
    parts.teach("other", ("Lid", "Capot"))
    parts.client().post("/p/acme/api/documents?name=Confidentiel.tsv", content="Confidentiel\t\n")
    before = parts.probe("acme"), parts.probe("other")
    parts = start()
    client = parts.client()
    assert (len(parts.snapshots()), parts.probe("acme")) == (2, before[0])
    assert client.delete("/api/profiles/acme").json() == {"removed": True}
    assert not any(b"Confidentiel" in path.read_bytes() for path in parts.folder.glob("journal*"))
    assert (len(parts.snapshots()), names(client)) == (1, {"default": 0, "other": 1})
    assert (parts.probe("acme"), parts.probe("other")) == (parts.probe("new"), before[1])
    assert client.delete("/api/profiles/acme").status_code == 404


def test_a_watched_profile_is_not_deleted(start, tmp_path):
    parts = start()
    parts.teach("acme", ("Lid", "Capot"))
    client = parts.client(watch_files={"acme": tmp_path / "a.tmx"})
    assert "WATCH_FILES" in client.delete("/api/profiles/acme").json()["error"]
    assert parts.targets("acme") == ["Capot"]
