import json
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from standardwebhooks import Webhook

from nmt_keras_ol import InputError
from nmt_keras_ol.server.connectors.watch import Watcher
from nmt_keras_ol.server.pairs import LanguagePair
from nmt_keras_ol.server.store.database import Database
from nmt_keras_ol.server.store.layout import JOURNAL, pair_folders
from nmt_keras_ol.settings.loading import validate
from nmt_keras_ol.settings.server import ServerSettings
from tests.server.connectors.plugins import ask_as_memoq
from tests.server.stand_in import client_of

SECRET = "c2VjcmV0"


class Several:
    def __init__(self, start, *names, **keys):
        self.parts = {name: start(name, languages=tuple(name.split("-"))) for name in names}
        self.loads, self.on_load = [], lambda: None
        self.pairs = [self._pair(name, parts) for name, parts in self.parts.items()]
        self.client = client_of(self.pairs, ServerSettings(**keys))

    def _pair(self, name, parts):
        def load(_):
            self.on_load()
            self.loads.append(name)
            return parts.engine

        return LanguagePair(parts.engine.languages, parts.database, load)

    def ask(self, source, target, q="Lid", prefix=""):
        return self.client.post(f"{prefix}/translate", json=dict(q=q, source=source, target=target))

    def teach(self, source, target, s, q="Lid"):
        self.client.post("/suggest", data=dict(q=q, s=s, source=source, target=target))


def test_each_pair_learns_apart_and_is_loaded_once_when_first_asked_for(start):
    server = Several(start, "en-fr", "en-de", "de-en")
    client = server.client
    targets = {each["code"]: each["targets"] for each in client.get("/languages").json()}
    assert targets == {"en": ["fr", "de"], "fr": [], "de": ["en"]}
    listed = client.get("/MtRestService/ListSupportedLanguagePairs").json()
    assert listed == ["en-fr", "en-de", "de-en"]
    assert client.get("/pair/de-en/p/a/").status_code == 200
    assert server.ask("en", "de", ["test"]).json() == {"translatedText": [""]}
    assert server.loads == []
    server.teach("en", "de", "Deckel")
    server.teach("en-US", "fr_FR", "Capot")
    assert server.ask("en", "de").json()["translatedText"] == "Deckel"
    assert ask_as_memoq(client, "Lid", target="ger-DE")["translation"] == "Deckel"
    apertium = client.get("/translate?q=Lid&langpair=en|de").json()
    assert apertium["responseData"]["translatedText"] == "Deckel"
    for prefix, target in (("", "Capot"), ("/pair/en-de", "Deckel")):
        assert [row["target"] for row in client.get(f"{prefix}/api/post-edits").json()] == [target]
    assert server.loads == ["en-de", "en-fr"]
    pairs = [tuple(each.values()) for each in client.get("/pair/en-de/api/pairs").json()]
    assert pairs == [("en-fr", True, False), ("en-de", True, True), ("de-en", False, False)]


def test_a_pair_that_is_not_served_or_not_at_that_address_is_refused(start):
    server = Several(start, "en-fr", "en-de")
    assert "only from en to fr, from en to de" in server.ask("fr", "en").json()["error"]
    assert server.ask("en", "fr", prefix="/pair/en-de").status_code == 400
    assert server.client.get("/pair/en-es/").status_code == 404


def test_no_model_is_loaded_for_a_request_without_the_key(start):
    server = Several(start, "en-fr", api_key="k")
    assert server.ask("en", "fr").status_code == server.client.get("/api/status").status_code == 403
    assert server.loads == []


def test_a_failed_load_says_why_and_is_tried_again(start):
    def fail():
        raise OSError("the network\nis down")

    server = Several(start, "en-fr", "en-de")
    server.ask("en", "fr")
    server.on_load = fail
    error = server.ask("en", "de").json()["error"]
    assert error == "The model of en-de cannot be loaded: the network is down"
    assert server.ask("en", "fr").status_code == 200
    server.on_load = lambda: None
    assert server.ask("en", "de").status_code == 200


def test_a_loaded_pair_answers_while_another_loads(start):
    server = Several(start, "en-fr", "en-de")
    server.ask("en", "fr")
    loading, may_end = threading.Event(), threading.Event()
    server.on_load = lambda: (loading.set(), may_end.wait(60))
    with ThreadPoolExecutor(2) as pool:
        waiting = [pool.submit(server.ask, "en", "de") for _ in range(2)]
        assert loading.wait(60)
        assert server.ask("en", "fr").status_code == 200
        assert server.loads == ["en-fr"]
        may_end.set()
        assert [each.result().status_code for each in waiting] == [200, 200]
    assert server.loads == ["en-fr", "en-de"]


def test_the_region_and_the_detected_source_choose_the_pair(start):
    server = Several(start, "en-pt_BR", "en-pt", "fr-pt")
    codes = [each["code"] for each in server.client.get("/languages").json()]
    assert codes == ["en", "pt", "pt-BR", "fr"]
    for target in ("pt-br", "pt", "pt-PT"):
        server.teach("en", target, target)
    server.teach("auto", "pt", "auto", q="Fermez la porte avant de partir.")
    learned = [parts.targets("default") for parts in server.parts.values()]
    assert learned == [["pt-br"], ["pt", "pt-PT"], ["auto"]]


def test_a_webhook_teaches_the_pair_from_the_first_or_the_addressed_source(start):
    def notify(prefix, language):
        change = dict(change_id=1, action="Translation added", source="a", translation=language)
        body, now = json.dumps(change | {"target": prefix + language}), datetime.now(UTC)
        headers = {
            "webhook-id": "a",
            "webhook-timestamp": str(now.timestamp()),
            "webhook-signature": Webhook(SECRET).sign("a", now, body),
        }
        server.client.post(f"{prefix}/weblate", content=body, headers=headers).raise_for_status()

    server = Several(start, "en-fr", "fr-de", "en-de", webhook_secret=SECRET)
    notify("", "de")
    notify("/pair/fr-de", "de")
    notify("", "es")
    learned = [parts.targets("default") for parts in server.parts.values()]
    assert learned == [[], ["/pair/fr-dede"], ["de"]]


def test_a_watched_file_with_nothing_new_loads_no_model(start, tmp_path):
    server = Several(start, "en-fr")
    (path := tmp_path / "a.tmx").write_text("<tmx><body/></tmx>")
    Watcher(server.pairs[0], "a", path).look(threading.Event())
    assert (server.loads, server.parts["en-fr"].warnings) == ([], [])


def test_each_pair_finds_its_journal_in_any_order(tmp_path):
    french, german, brazilian = ("en", "fr"), ("en", "de"), ("en", "pt-BR")
    folders = {french: tmp_path, german: tmp_path / "en-de", brazilian: tmp_path / "en-pt_br"}
    for order in ([french], [french, german], [german, brazilian, french], [german]):
        assert pair_folders(tmp_path, order) == [folders[pair] for pair in order]
        for pair in order:
            with Database(folders[pair] / JOURNAL, pair):
                pass


@pytest.mark.parametrize(
    ("value", "wanted"),
    [
        ("en-de", {"en-de": {}}),
        ("[en-de, en-pt_BR]", {"en-de": {}, "en-pt_BR": {}}),
        ({"en-de": "opus-mt"}, {"en-de": {"MODEL_PATH": "opus-mt"}}),
        ("en-pt-BR", "such as en-de or en-pt_BR"),
        ("../a-b", "not the name of a pair"),
        ({"en-de": {"PORT": 1}}, "cannot have its own PORT"),
        (3, "or a dict"),
    ],
)
def test_the_ways_to_write_language_pairs(value, wanted):
    if isinstance(wanted, dict):
        assert validate({"LANGUAGE_PAIRS": value}).server.language_pairs == wanted
    else:
        with pytest.raises(InputError, match=wanted):
            validate({"LANGUAGE_PAIRS": value})
