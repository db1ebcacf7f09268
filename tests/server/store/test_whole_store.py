"""Random work on a store of two pairs, with kills at any statement, against a plain dictionary."""

import copy
import itertools
import random
import shutil
from contextlib import ExitStack, closing, suppress

import pytest

from nmt_keras_ol.server.editor.history_routes import import_pairs
from nmt_keras_ol.server.pairs import LanguagePairs
from nmt_keras_ol.server.store import journal
from nmt_keras_ol.server.store.records import NewRecord
from nmt_keras_ol.server.store.whole_store import opened_store
from nmt_keras_ol.text.chunking import chunks
from tests.server.desk import confirm
from tests.server.stand_in import Parts

SEQUENCES, AT_ONCE, STEPS = 200, 50, 10
PAIRS = {"en-fr": ("en", "fr"), "en-de": ("en", "de")}
PROFILES, SOURCES = ("acme", "birch"), ("A", "B", "C")
PLACES = list(itertools.product(PAIRS, PROFILES))
KINDS = ["teach", "teach", "import", "disconnect", "undo", "undo", "redo", "delete", "document"]


class Store:
    """The server, and what a client can see of it."""

    def __init__(self, client, root):
        self.client, self.root, self._stack = client, root, ExitStack()
        databases = self._stack.enter_context(opened_store(root, list(PAIRS.values())))
        self.parts = {
            name: self._stack.enter_context(closing(Parts(None, languages=own, database=database)))
            for (name, own), database in zip(PAIRS.items(), databases, strict=True)
        }
        client.app.state.pairs = LanguagePairs([each.pair for each in self.parts.values()], root)

    def close(self):
        self._stack.close()

    def copy_at(self, statement, image):
        """The files as a kill would leave them, before that many more statements."""
        count = itertools.count()

        def trace(_):
            if next(count) == statement:
                with suppress(shutil.Error):  # A snapshot may be renamed meanwhile.
                    shutil.copytree(self.root, image, ignore=shutil.ignore_patterns("*-shm"))

        for parts in self.parts.values():
            with parts.database.transaction() as connection:
                connection.set_trace_callback(trace)

    def seen(self):
        found = {}
        for pair, profile in PLACES:
            parts = self.parts[pair]
            rows = [(r.source, r.target, r.origin) for r in parts.journal.everything(profile)]
            imports = [each.name for each in parts.journal.imports.of(profile)][::-1]
            query = "SELECT name FROM documents WHERE profile = ? ORDER BY rowid"
            found[pair, profile] = (
                rows,
                imports,
                [n for (n,) in parts.database.rows(query, profile)],
            )
        return found

    def ask(self, method, pair, profile, route, **request):
        answer = self.client.request(method, f"/pair/{pair}/p/{profile}/{route}", **request)
        return answer.raise_for_status()

    def ids_of(self, pair, profile, change):
        query = "SELECT min(id), max(id) FROM post_edits WHERE profile = ? AND target GLOB ?"
        return self.parts[pair].database.rows(query, profile, f"{change['marker']}*")[0]


def expected(model):
    return {
        place: (
            [row for change in changes if not change["undone"] for row in change["rows"]],
            [change["marker"] + ".tsv" for change in changes if change["rows"][0][2] == "import"],
            documents,
        )
        for place, (changes, documents) in model.items()
    }


def act(store, model, chance, marker):
    """Does one thing to the store and to the model, and yields after each of its requests."""
    kind, (pair, profile) = chance.choice(KINDS), chance.choice(PLACES)
    changes, documents = model[pair, profile]
    source, marker = chance.choice(SOURCES), f"{profile}{marker}x"

    def note(*rows):
        changes.append({"rows": rows, "undone": False, "marker": marker})

    if kind == "teach":
        body = dict(q=source, s=marker, source="en", target=PAIRS[pair][1])
        store.ask("POST", pair, profile, "suggest", json=body)
        note((source, marker, "suggest"))
    elif kind in ("import", "disconnect"):
        rows = [(chance.choice(SOURCES), f"{marker}{n}", "import") for n in range(5)]
        body = "".join(f"{source}\t{target}\n" for source, target, _ in rows).encode()
        if kind == "import":
            store.ask("POST", pair, profile, f"api/import?name={marker}.tsv", content=body)
        else:  # Nobody reads the answer.
            import_pairs(store.parts[pair].engine, profile, f"{marker}.tsv", body)
        note(*rows)
    elif kind in ("undo", "redo"):
        if possible := [change for change in changes if change["undone"] == (kind == "redo")]:
            first, last = store.ids_of(pair, profile, change := chance.choice(possible))
            method, ending = ("DELETE", "") if kind == "undo" else ("POST", "/redo")
            store.ask(method, pair, profile, f"api/post-edits/{first}{ending}?through={last}")
            change["undone"] = kind == "undo"
    elif kind == "delete":
        if any(any(model[each, profile]) for each in PAIRS):
            store.ask("DELETE", pair, profile, f"api/profiles/{profile}")
            model.update({(each, profile): ([], []) for each in PAIRS})
    elif documents:
        newest = store.ask("GET", pair, profile, "api/documents").json()[0]
        store.ask("DELETE", pair, profile, f"api/documents/{newest['id']}")
        documents.pop()
    else:
        text = f"{source}\t\n{marker.upper()}\t\n"
        added = store.ask(
            "POST", pair, profile, f"api/documents?name={marker.upper()}.tsv", content=text
        )
        documents.append(f"{marker.upper()}.tsv")
        yield
        confirm(
            store.client, f"/pair/{pair}/p/{profile}/api/documents/{added.json()['id']}", 0, marker
        )
        note((source, marker, "page"))
    yield


def markers_in(model):
    return {
        marker
        for changes, documents in model.values()
        for marker in [*(change["rows"][0][1] for change in changes), *documents]
    }


def run(client, folder, seed):
    """Returns how many kills took a change back, and how many left it made."""
    chance, outcomes, ever = random.Random(seed), [0, 0], set()
    store, model = Store(client, folder / "0"), {place: ([], []) for place in PLACES}
    for step in range(1, STEPS + 1):
        image = folder / str(step)
        store.copy_at(chance.randrange(14) if chance.random() < 0.3 else None, image)
        states = [copy.deepcopy(model)]
        states += (copy.deepcopy(model) for _ in act(store, model, chance, step))
        assert store.seen() == expected(model)
        ever |= markers_in(model)
        if not image.exists():
            store.copy_at(None, image)
        else:
            store.close()
            store = Store(client, image)
            whole = [state for state in states if expected(state) == store.seen()]
            assert whole, "a change was left half made"
            model = whole[-1]
            outcomes[model == states[-1]] += 1
            if len(states) == 3 and model is states[1]:  # Its text may be there, as a draft.
                ever -= markers_in(states[2]) - markers_in(model)
        stored = b"".join(path.read_bytes() for path in store.root.rglob("journal.sqlite*"))
        assert not [marker for marker in ever - markers_in(model) if marker.encode() in stored]
    with closing(store):
        for (pair, profile), (rows, _, _) in expected(model).items():
            parts, anew = store.parts[pair], f"{profile}-anew"
            own = [row for row in rows if row[2] != "import"]
            in_force = {source: target for source, target, _ in [*rows, *own]}
            assert parts.engine.translate(profile, list(in_force)) == list(in_force.values())
            for source, target, origin in rows:
                parts.engine.teach(
                    anew, [NewRecord(source, target, None, origin, origin != "import")]
                )
            assert (parts.probe(profile), parts.warnings) == (parts.probe(anew), [])
    return outcomes


@pytest.mark.parametrize("first", range(0, SEQUENCES, AT_ONCE))
def test_the_store_agrees_with_a_dictionary(first, start, tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "chunks", lambda records: chunks(records, 2))
    client = start().client()
    outcomes = []
    with client:
        for seed in range(first, first + AT_ONCE):
            print(f"seed {seed}")
            outcomes.append(run(client, tmp_path / str(seed), seed))
    taken_back, made = map(sum, zip(*outcomes, strict=True))
    assert min(taken_back, made) >= 5


def test_a_deletion_that_is_killed_at_any_statement_is_made_in_all_pairs_or_none(start, tmp_path):
    """It has more statements than the random kills wait for."""
    client, outcomes = start().client(), set()
    for statement in itertools.count(0, 3):
        image = tmp_path / f"killed-{statement}"
        with closing(Store(client, tmp_path / "served")) as store:
            for parts in store.parts.values():
                parts.teach("acme", ("A", "Zebrafinch"))
            store.copy_at(statement, image)
            store.ask("DELETE", "en-fr", "acme", "api/profiles/acme")
        if not image.exists():
            break
        with closing(Store(client, image)) as store:
            left = tuple(len(parts.targets("acme")) for parts in store.parts.values())
            stored = b"".join(path.read_bytes() for path in image.rglob("journal.sqlite*"))
            outcomes.add((left, b"Zebrafinch" in stored))
    assert {((0, 0), False)} <= outcomes <= {((0, 0), False), ((1, 1), True)}
