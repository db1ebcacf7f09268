from nmt_keras_ol.server.store.records import NewRecord

DOOR = "Open the door."


def taught(start, **options):
    parts = start(**options)
    parts.teach("default", (DOOR, "Faux"), (DOOR, "Ouvrez l’huis."), ("Load paper.", "Chargez."))
    return parts


def with_imports(parts, *pairs):
    parts.engine.teach("default", [NewRecord(*pair, None, "import", False) for pair in pairs])
    return parts.client()


def matches(client, source, prefix=""):
    found = client.post(f"{prefix}/api/matches", json=dict(source=source)).json()
    return [(match["score"], match["target"], match["origin"]) for match in found]


def concordance(client, text, **query):
    found = client.get("/api/concordance", params=dict(text=text, **query)).json()
    return [(row["target"], row["origin"]) for row in found]


def test_close_matches_come_best_first_with_the_translation_in_force(start):
    client = with_imports(taught(start), (DOOR, "Vieux"), ("Open the doors.", "Les huis."))
    assert matches(client, DOOR) == [
        (100, "Ouvrez l’huis.", "suggest"),
        (93, "Les huis.", "import"),
    ]
    assert matches(client, DOOR.upper())[0][0] == 99
    assert matches(client, "Bases") == [(80, "Socle", "memory")]
    assert matches(client, "Nothing like it") == matches(client, " ") == []
    assert matches(client, DOOR, "/p/other") == []


def test_of_equal_matches_ones_own_comes_first(start):
    others = [(f"Open the doo{letter}.", letter) for letter in "abcdefg"]
    found = matches(with_imports(taught(start), *others), "Open the doom.")
    assert (len(found), found[0]) == (5, (92, "Ouvrez l’huis.", "suggest"))


def test_what_is_undone_is_not_found(start):
    parts = taught(start, memory=False)
    parts.engine.undo("default", 2, 3)
    assert matches(parts.client(), DOOR) == [(100, "Faux", "suggest")]
    assert matches(parts.client(), "Load paper.") == concordance(parts.client(), "paper") == []


def test_a_concordance_searches_both_languages_of_what_is_in_force(start):
    parts = taught(start)
    client = with_imports(parts, (DOOR, "Vieux"), ("Shut the DOOR.", "Fermez."))
    assert concordance(client, "door") == [("Ouvrez l’huis.", "suggest"), ("Fermez.", "import")]
    assert concordance(client, "door", count=1) == concordance(client, " L'HUIS")
    assert concordance(client, "faux") == concordance(client, "vieux") == []
    assert concordance(client, "socle") == [("Socle", "memory")]
    parts.teach("default", ("Base", "Pied"))
    assert concordance(client, "base") == [("Pied", "suggest")]
