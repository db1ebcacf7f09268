import json
from datetime import UTC, datetime

import pytest
from standardwebhooks import Webhook

SECRET = "c2VjcmV0"


@pytest.fixture
def learned(start):
    """Sends these changes to a server into that language, and gives the pairs that it has then."""

    def send(language, *changes):
        parts = start(languages=("en", language))
        client = parts.client(webhook_secret=SECRET)
        for number, change in enumerate(changes):
            defaults = dict(change_id=number, action="Translation added", translation=language)
            body, now = json.dumps(defaults | change), datetime.now(UTC)
            headers = {
                "webhook-id": "a",
                "webhook-timestamp": str(int(now.timestamp())),
                "webhook-signature": Webhook(SECRET).sign("a", now, body),
            }
            client.post("/weblate", content=body, headers=headers).raise_for_status()
        return [(each.source, each.target) for each in parts.journal.everything("default")]

    return send


@pytest.mark.parametrize(
    ("model", "theirs", "count"),
    [("zh-CN", "zh_Hant", 0), ("zh-CN", "zh_Hans", 1), ("sr", "sr@latin", 1)],
)
def test_another_script_is_not_learned(learned, model, theirs, count):
    assert len(learned(model, dict(translation=theirs, source="Go", target="x"))) == count


@pytest.mark.parametrize(
    ("language", "forms", "singular", "wanted"),
    [
        ("fr", "01", "One file", {"One file": "0", "%d files": "1"}),
        ("ja", "0", "%d file", {"%d files": "0"}),
        ("ru", "012", "%d file", {"%d file": "0", "%d files": "2"}),
        ("ru", "012", "One file", {"%d files": "2"}),
        ("ar", "012345", "One file", {"One file": "1", "%d files": "3"}),
    ],
)
def test_each_source_of_a_plural_is_learned_with_its_own_form(
    learned, language, forms, singular, wanted
):
    change = dict(translation=language, source=[singular, "%d files"], target=list(forms))
    assert learned(language, change) == list(wanted.items())


def test_text_that_may_still_need_editing_is_not_learned(learned):
    changes = [
        ("Marked for edit", "", "Machine"),
        ("Translation replaced", "Machine", "Machines"),
        ("Translation changed", "Machines", "Un"),
        ("Translation replaced", "Un", "Deux"),
        ("Translation reverted", "Deux", "Machine"),
        ("Translation reverted", "Machine", "Un"),
    ]
    found = learned("fr", *(dict(action=a, source="Go", old=o, target=t) for a, o, t in changes))
    assert [target for _, target in found] == ["Un", "Deux", "Un"]
