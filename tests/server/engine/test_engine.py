"""What is acknowledged has an effect, and what fails says so and loses nothing."""

import json
from datetime import UTC, datetime

import pytest
from standardwebhooks import Webhook

from nmt_keras_ol.server.store.records import NewRecord
from tests.server.desk import confirm, downloaded
from tests.server.stand_in import EN_FR, TOO_LONG, pairs

JSON = {"Content-Type": "application/json"}


def suggest(client, source, target):
    return client.post("/suggest", json=EN_FR | dict(q=source, s=target))


def translate(client, source):
    return client.post("/translate", json=EN_FR | dict(q=source))


def imported(client, pairs):
    return client.post("/api/import?name=a.tsv", content="".join(f"{s}\t{t}\n" for s, t in pairs))


def refusal(answer):
    return answer.status_code, answer.json()["error"]


def test_a_suggestion_and_its_correction_cost_one_search(start):
    parts = start()
    parts.engine.teach("a", [NewRecord("Lid", "Capot", parts.translate("a", "Lid"), "page")])
    assert parts.engine.translate("a", ["Lid", "Base"]) == ["Capot", "Socle"]
    assert parts.pipeline.searches == 2


def test_an_import_with_no_memory_is_refused(start):
    parts = start(memory=False)
    wanted = "An import goes into the memory, but this server has MEMORY=False"
    assert refusal(imported(parts.client(), pairs(2))) == (400, wanted)
    assert not parts.targets("default")


@pytest.mark.parametrize(
    ("options", "pair", "reason"),
    [
        (dict(memory=False), (TOO_LONG, "Court"), "too long for the model's weights"),
        (dict(memory=False), ("Short", TOO_LONG), "too long for the model's weights"),
        (dict(memory=False, weights=False), ("Lid", "Capot"), "This server learns nothing"),
    ],
)
def test_what_nothing_would_learn_is_refused_unless_a_document_needs_it(
    start, options, pair, reason
):
    parts = start(**options)
    client = parts.client()
    status, error = refusal(suggest(client, *pair))
    assert (status, reason in error, parts.targets("default")) == (400, True, [])

    document = client.post("/api/documents?name=a.tsv", content=f"{pair[0]}\t\n").json()["id"]
    [warning] = confirm(client, f"/api/documents/{document}", 0, pair[1])
    assert downloaded(client, f"/api/documents/{document}").text == "\t".join(pair) + "\n"
    assert reason in warning


def test_a_post_edit_too_long_for_the_weights_is_remembered_with_a_warning(start):
    parts = start()
    assert "Only the memory learns" in suggest(parts.client(), TOO_LONG, "Court").json()["warning"]
    assert parts.translate("default", TOO_LONG) == "Court"
    assert "warning" not in suggest(parts.client(), "Lid", "Capot").json()
    assert "warning" not in suggest(start(weights=False).client(), TOO_LONG, "Court").json()


def test_weblate_is_warned_of_a_post_edit_too_long_for_the_weights(start):
    change = dict(change_id=1, action="Translation added", translation="fr")
    body, now = json.dumps(change | dict(source=TOO_LONG, target="Court")), datetime.now(UTC)
    headers = {"webhook-id": "a", "webhook-timestamp": str(now.timestamp())}
    headers["webhook-signature"] = Webhook("c2VjcmV0").sign("a", now, body)
    client = start().client(webhook_secret="c2VjcmV0")
    answer = client.post("/weblate", content=body, headers=headers).json()
    assert (answer["learned"], "Only the memory learns" in answer["warning"]) == (1, True)


@pytest.mark.parametrize(
    ("method", "route", "fields", "name"),
    [
        ("POST", "/suggest", EN_FR | dict(q="a", s="b"), "q"),
        ("POST", "/suggest", EN_FR | dict(q="a", s="b"), "s"),
        ("POST", "/translate", EN_FR | dict(q="a"), "q"),
        ("POST", "/api/complete", dict(source="a", prefix="b"), "prefix"),
        ("POST", "/api/documents/{}/edits?since=0", dict(writer="a", edits=[]), "writer"),
    ],
)
def test_a_lone_surrogate_is_refused_by_its_fields_name(start, method, route, fields, name):
    parts = start()
    client = parts.client()
    route = route.format(client.post("/api/documents?name=a.tsv", content="Lid\t\n").json()["id"])
    body = json.dumps(fields | {name: "a\ud800"})
    status, error = refusal(client.request(method, route, content=body, headers=JSON))
    assert (status, error.split(":")[0], "unicode" in error) == (400, name, True)
    assert not parts.targets("default")
    assert client.request(method, route, json=fields).status_code == 200


def test_a_full_disk_refuses_a_post_edit_and_leaves_the_profile_as_it_was(start):
    parts = start(weights=False)
    client = parts.client()
    suggest(client, "Lid", "Capot")
    before = parts.probe("default")
    with parts.journal_full():
        status, error = refusal(suggest(client, "Lid", "long " * 1900))
        assert (status, error.endswith("stored: database or disk is full")) == (503, True)
        assert (parts.probe("default"), parts.targets("default")) == (before, ["Capot"])
    assert suggest(client, "Lid", "Couvercle").json()["success"]


def test_an_undo_that_cannot_be_written_is_not_made(start):
    parts = start()
    [number] = parts.teach("default", ("Lid", "Capot"))
    before = parts.probe("default")
    with parts.journal_unwritable():
        assert parts.client().delete(f"/api/post-edits/{number}").status_code == 503
    assert (parts.probe("default"), parts.targets("default")) == (before, ["Capot"])


def test_an_import_that_fills_the_disk_has_no_effect(start):
    parts = start()
    before = parts.probe("default")
    with parts.journal_full(spare_pages=40):
        status, error = refusal(imported(parts.client(), pairs(3000)))
    assert (status, "nothing was stored: database or disk is full" in error) == (503, True)
    assert parts.database.rows("SELECT count(*) FROM post_edits") == [(0,)]
    assert (parts.probe("default"), parts.journal.imports.of("default")) == (before, [])


def test_learning_goes_on_exactly_while_hypotheses_cannot_be_written(start):
    parts = start()
    parts.teach("b", *pairs(3))
    wanted = parts.probe("b")
    parts.journal.append("a", [NewRecord(*pair, None, "suggest") for pair in pairs(2)])
    with parts.journal_unwritable():
        parts.probe("a")
    assert "no post-edit is lost" in parts.warnings[0]
    _, wrong = parts.teach("a", pairs(3)[2], ("Line 0", "Faux"))
    parts.engine.undo("a", wrong, wrong)
    assert parts.probe("a") == wanted
    assert start().probe("a") == wanted


@pytest.mark.parametrize("cure", ["retry", "undo"])
def test_an_update_that_fails_half_way_is_reported_and_leaves_no_trace(start, cure):
    parts, good = start(), [("Lid", "Capot"), ("Ink", "Encre")]
    parts.teach("b", *good[: 2 if cure == "retry" else 1])
    wanted, parts.weights.fails_on = parts.probe("b"), "Ink"
    _, failing = parts.teach("default", *good)
    status, error = refusal(translate(parts.client(), "Lid"))
    assert (status, "default could not learn a post-edit (no room)" in error) == (503, True)
    assert parts.probe("b") == wanted
    if cure == "retry":
        parts.weights.fails_on = None
    else:
        parts.engine.undo("default", failing, failing)
    assert parts.probe("default") == wanted
