import json
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from standardwebhooks import Webhook

from nmt_keras_ol.server.pairs import LanguagePair, LanguagePairs
from nmt_keras_ol.server.weblate import learn_change

SECRET = "c2VjcmV0"


def learned(model_language, **change):
    taught = []

    def teach(profile, post_edits, once):
        taught.extend((each.source, each.target) for each in post_edits)
        return taught

    body, now = (
        json.dumps(dict(change_id=1, action="Translation added", **change)),
        datetime.now(UTC),
    )
    headers = {
        "webhook-id": "a",
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(SECRET).sign("a", now, body),
    }
    state = SimpleNamespace(settings=SimpleNamespace(webhook_secret=SECRET))
    request = SimpleNamespace(headers=headers, app=SimpleNamespace(state=state), path_params={})
    engine = SimpleNamespace(teach=teach, warning=lambda *_: None)
    database = SimpleNamespace(rows=lambda *_: [])
    pair = LanguagePair(("en", model_language), database, lambda _: engine)
    learn_change(request, LanguagePairs([pair]), body.encode())
    return taught


@pytest.mark.parametrize(
    ("model", "theirs", "count"),
    [("zh-CN", "zh_Hant", 0), ("zh-CN", "zh_Hans", 1), ("sr", "sr@latin", 1)],
)
def test_another_script_is_not_learned(model, theirs, count):
    assert len(learned(model, translation=theirs, source="Go", target="x")) == count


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
def test_each_source_of_a_plural_is_learned_with_its_own_form(language, forms, singular, wanted):
    change = dict(translation=language, source=[singular, "%d files"], target=list(forms))
    assert learned(language, **change) == list(wanted.items())
