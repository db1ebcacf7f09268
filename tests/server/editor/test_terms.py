import pytest

from nmt_keras_ol.formats.glossaries.reading import glossary_in
from nmt_keras_ol.server.guard import BODY_BYTES
from tests.server.stand_in import pairs

POST_EDIT = ("Open the drum.", "Ouvrez le tambour.")


def terms(client, prefix="", **query):
    answer = client.get(f"{prefix}/api/terms", params=query).json()
    return [tuple(term.values()) for term in answer["terms"]]


def put(client, source, target):
    return client.put("/api/terms", json=dict(source=source, target=target))


def remove(client, source):
    return client.delete("/api/terms", params=dict(source=source))


def imported(client, text):
    return client.post("/api/terms/import?name=a.csv", content=text)


@pytest.mark.parametrize("options", [{}, dict(memory=False), dict(memory=False, weights=False)])
def test_a_profiles_own_changes_lie_over_the_starting_glossary_and_last(start, options):
    options |= dict(glossary=[("lid", "capot"), ("ink", "encre")])
    parts = start(**options)
    client, before = parts.client(), parts.probe("default")
    put(client, " hard  disk", "disque dur ")
    put(client, "lid", "couvercle")
    remove(client, "INK")
    after = parts.probe("default")
    parts = start(**options)
    wanted = [("hard disk", "disque dur", "glossary"), ("lid", "couvercle", "glossary")]
    assert sorted(terms(parts.client())) == wanted
    assert (parts.probe("default"), parts.probe("other")) == (after, before) != (after, after)
    assert len(terms(parts.client(), "/p/other")) == 2


def test_a_learned_term_lasts_with_no_new_search_and_goes_with_its_post_edit(start):
    parts = start()
    [number] = parts.teach("default", POST_EDIT)
    assert terms(parts.client()) == [("drum", "tambour", "learned")]
    parts = start()
    assert (terms(parts.client()), parts.pipeline.searches) == ([("drum", "tambour", "learned")], 0)
    parts.engine.undo("default", number, number)
    assert terms(parts.client()) == []
    parts.engine.redo("default", number, number)
    assert terms(parts.client()) == [("drum", "tambour", "learned")]


def test_a_learned_term_gives_way_to_the_glossary_and_stays_removed(start):
    parts = start()
    client = parts.client()
    parts.teach("default", POST_EDIT)
    changed = put(client, "drum", "fût").json()["id"]
    assert terms(client) == [("drum", "fût", "glossary")]
    client.delete(f"/api/post-edits/{changed}")
    removed = remove(client, "drum").json()["id"]
    parts.teach("default", ("Shut the drum.", "Fermez le tambour."))
    assert (terms(client), remove(client, "drum").status_code) == ([], 404)
    client.delete(f"/api/post-edits/{removed}")
    assert terms(client) == [("drum", "tambour", "learned")]


def test_an_undo_learns_each_later_post_edit_with_the_terms_of_its_time(start):
    one, other = start(), start("other")
    [wrong] = one.teach("default", ("Lid", "Faux"))
    for parts in (one, other):
        parts.teach("default", POST_EDIT)
        put(parts.client(), "lid", "capot")
        parts.teach("default", *pairs(2))
    assert one.probe("default") != other.probe("default")
    one.engine.undo("default", wrong, wrong)
    assert one.probe("default") == other.probe("default") == start().probe("default")


def test_terms_are_no_post_edits(start):
    parts = start()
    client = parts.client()
    put(client, "Lid", "Terme")
    client.post("/api/import?name=a.tsv", content="Lid\tCapot\n")
    put(client, "Lid", "Autre terme")
    assert parts.translate("default", "Lid") == "Capot"
    for route in ("post-edits", "concordance?text=lid"):
        assert [row["target"] for row in client.get(f"/api/{route}").json()] == ["Capot"]
    assert "erme" not in client.get("/api/post-edits.tmx").text
    assert client.get("/api/profiles").json()[0]["post_edits"] == 1


def test_a_large_import_is_searched_exported_and_undone(start):
    client = start().client()
    put(client, "hatch", "trappe")
    rows = f"hatch;l’Écoutille;{'x' * BODY_BYTES}\nlid;\n" + "".join(
        f"t{n};u{n}\n" for n in range(60)
    )
    answer = imported(client, rows).json()
    assert (answer["imported"], "lid (line 2)" in answer["warnings"][0]) == (61, True)
    listed = client.get("/api/terms").json()
    assert (listed["total"], len(listed["terms"]), listed["terms"][0]["source"]) == (61, 50, "t59")
    assert terms(client, containing="l'éc") == [("hatch", "l’Écoutille", "glossary")]
    for name in ("terms.tsv", "terms.tbx"):
        exported = glossary_in(client.get(f"/api/{name}").content, name, ("en", "fr"), "utf-8")
        assert exported.terms == sorted(term[:2] for term in terms(client, count=100))
    [listed] = client.get("/api/imports").json()
    client.delete(f"/api/post-edits/{listed['first']}?through={listed['last']}")
    assert terms(client) == [("hatch", "trappe", "glossary")]


def test_bad_input_changes_nothing(start):
    client = start().client()
    assert "one column" in imported(client, "drum\nhatch\n").json()["error"]
    for term in [("drum", " "), ("-", "tiret"), ("drum", "a" * 201)]:
        assert put(client, *term).status_code == 400
    assert terms(client) == client.get("/api/imports").json() == []
    assert client.get("/api/terms.tbx").status_code == 404


def test_a_segments_terms_are_found_and_checked(start):
    client = start(glossary=[("drum", "tambour"), ("lid", "capot")]).client()
    segment = dict(source="Solid <b>drums</b> and a lid", target="Des tambours et un toit")
    found = client.post("/api/terms/find", json=segment).json()
    assert [(segment["source"][f["start"] : f["end"]], f["target"], f["used"]) for f in found] == [
        ("drums", "tambour", True),
        ("lid", "capot", False),
    ]
    assert client.post("/api/terms/find", json=dict(source="A lid")).json()[0]["used"] is False


def test_a_term_is_renamed_and_one_that_is_replaced_is_named(start):
    client = start().client()
    put(client, "lid", "capot")
    renamed = client.put(
        "/api/terms", json=dict(source="cover", target="capot", renames="lid")
    ).json()
    assert terms(client) == [("cover", "capot", "glossary")]
    client.delete(f"/api/post-edits/{renamed['first']}?through={renamed['id']}")
    assert terms(client) == [("lid", "capot", "glossary")]
    assert put(client, "Lid", "toit").json()["replaced"] == "capot"
    assert imported(client, "lid;couvercle\ndrum;fût\n").json()["warnings"] == [
        "a.csv: 1 term replaced in the glossary: Lid is now couvercle, not toit"
    ]


@pytest.mark.parametrize("weights", [True, False])
def test_a_removal_names_the_post_edits_that_taught_the_weights(start, weights):
    parts = start(weights=weights)
    number, _ = parts.teach("default", POST_EDIT, ("Open the Lid", "Ouvrez le Tambour"))
    named = [dict(id=number, source=POST_EDIT[0], target=POST_EDIT[1])]
    assert remove(parts.client(), "drum").json()["taught_by"] == named * weights


def test_terms_with_signs_of_their_own_come_back_from_an_export(start):
    one, other = start().client(), start("other").client()
    for term in [("# of pages", "Nombre de pages"), ("Terms; conditions", "CGV"), ("a", "b | c")]:
        put(one, *term)
    other.post("/api/terms/import?name=a.tsv", content=one.get("/api/terms.tsv").content)
    assert sorted(terms(other)) == sorted(terms(one))
