"""Writes 0.3.0.tar.xz, with a file of each format that is new in it, and 0.3.0.json.

    git worktree add ../release 579dec4
    PYTHONPATH=../release python tests/released/write_0_3_0.py

The two files are a record: a change that fails their tests needs a migration, not a new record.
"""

import itertools  # noqa: I001  It imports modules of that release.
import shutil
from pathlib import Path
from unittest import mock

import commands
import contents
from commands import run
from playwright.sync_api import expect
from recording import keep_only, pack, recording, write_text

from nmt_keras_ol import OnlineLearner, Translator
from nmt_keras_ol.model.pretrained.fetching import checkpoint_of
from tests.hub.models import write_marian, write_t5
from tests.text.documents.samples import p, r, word

CHECKPOINTS = ("transformer", "memory", "t5", "marian")
FRENCH = "Le four est sale, mais la porte est en bon état."
EDITED_FRENCH = "Le four est sale, mais la porte est intacte."
QUOTED = "ne pas ouvrir pendant la cuisson"
IN_FRENCH = '<w:lang w:val="fr-FR"/>'
PO = r"""msgid ""
msgstr ""
"Language: fr\n"
"Content-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=2; plural=(n > 1);\n"

msgid "Lid"
msgstr "Couvercle"

#, c-format
msgid "Open %s."
msgstr ""

#, c-format
msgid "%d door"
msgid_plural "%d doors"
msgstr[0] ""
msgstr[1] ""
"""
XLIFF = """<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file original="a" source-language="en" target-language="fr" datatype="plaintext"><body>
<trans-unit id="1" translate="no"><source>Acme</source></trans-unit>
<trans-unit id="2"><source>Open the <g id="1">door</g>.</source></trans-unit>
<trans-unit id="3"><source>Lid</source><target state="new">Capot</target></trans-unit>
</body></file></xliff>"""
FILES = {
    "problems.txt": "Wait 30 minutes.\nPress <b>OK</b> now.\nChange the drum.\n"
    "Check the door.\nCheck the door.\nWait 5 days.\n",
    "recut.txt": "Open the door and clean the lid. Close the lid. Check the cover.\n"
    "Clean the door.\nOpen the cover.\n",
    "messages.po": PO,
    "units.xlf": XLIFF,
    "page.html": f'<html lang="en"><meta charset="utf-8"><p lang="fr">{FRENCH} {FRENCH}</p>'
    f'<p>It says <q lang="fr">{QUOTED}</q> on the <b>door</b>.</p><p>Close the cover.</p></html>',
    "letter.docx": word(
        p(r(FRENCH, IN_FRENCH))
        + p(r("It says "), r(QUOTED, IN_FRENCH), r(" on the "), r("lid", "<w:b/>"), r("."))
        + p(r("Open the lid. Close the door."))
    ),
    "unsent.txt": "Check the lid.\nClean the cover.\n",
}
# What is done to each, in order: the action, the segment's number, and a text or another number.
WORK = {
    "problems.txt": [
        ("accept", 0, "Attendez 40 minutes."),
        ("accept", 1, "Appuyez sur OK."),
        ("accept", 2, "Changez le cylindre."),
        ("confirm", 3, "Vérifiez la porte."),
        ("accept", 4, "Contrôlez la porte."),
        ("type", 5, "Attendez 6 jours."),
    ],
    "recut.txt": [
        ("split", 0, "Open the door"),
        ("confirm", 0, "Ouvrez la porte"),
        ("confirm", 5, "et nettoyez le couvercle."),
        ("join", 1, 2),
        ("confirm", 1, "Fermez le couvercle, puis vérifiez le capot."),
        ("type", 3, "Lavez la porte."),
        ("type in another tab", 3, "Essuyez la porte."),
        ("suggest", 4, None),
    ],
    "messages.po": [("confirm", 1, "Ouvrez %s."), ("type", 3, "%d portes")],
    "units.xlf": [("confirm", 1, 'Ouvrez la <g id="1">porte</g>.'), ("type", 2, "Couvercle")],
    "page.html": [
        ("confirm", 0, EDITED_FRENCH),
        ("suggest", 1, None),
        ("confirm", 2, f"La <b2>porte</b2> dit <g1>{QUOTED}</g1>."),
        ("type", 3, "Fermez le capot."),
    ],
    "letter.docx": [
        ("type", 0, EDITED_FRENCH),
        ("confirm", 1, f"Le <b1>couvercle</b1> dit de {QUOTED}."),
        ("join", 2, 3),
        ("confirm", 2, "Ouvrez le couvercle et fermez la porte."),
    ],
    "unsent.txt": [],
}


def write_checkpoints():
    assert run(commands.TRAIN_TRANSFORMER) == 0
    shutil.copy("train-Transformer/model.keras", "transformer.keras")
    shutil.rmtree("train-Transformer")
    translator = Translator.load("transformer.keras")
    learner = OnlineLearner(translator, None, memory=True)
    learner.train_on_sample("Open the tray.", "Ouvrez le tiroir.", "Ouvrez le bac.")
    learner.train_on_sample("Close the tray.", "Fermez le tiroir.", "Fermez le bac.")
    assert any(each.corrections for each in translator.memory)
    translator.remember([("Été", "Deux\nlignes")])
    translator.add_terms([("drum", "tambour"), ("front door", "porte d'entrée")])
    translator.save("memory.keras")
    with mock.patch("huggingface_hub.constants.HF_ASSETS_CACHE", "public/cache"):
        for name, write in {"t5": write_t5, "marian": write_marian}.items():
            folder = write(Path("public", name))
            shutil.copy(checkpoint_of(folder, ("en", "fr")), f"{name}.keras")
    shutil.rmtree("public")


def fill_journal(client):
    """Returns the id of the post-edit that is undone."""

    def ask(method, route, **request):
        return client.request(method, f"/p/{route}", **request).raise_for_status()

    def teach(profile, source, target):
        pair = dict(q=source, s=target, source="en", target="fr")
        return ask("POST", f"{profile}/suggest", json=pair).json()["id"]

    teach("acme", "Open the tray.", "Ouvrez le tiroir.")
    undone = teach("acme", "Open the door.", "Fermez le bac.")
    teach("birch", "Open the tray.", "Ouvrez le capot.")
    ask("DELETE", f"acme/api/post-edits/{undone}")
    ask("POST", "acme/api/import?name=old.tsv", content="Paper\tPapier\nInk\tEncre\n")
    ask("PUT", "acme/api/terms", json=dict(source="drum", target="tambour"))
    ask(
        "POST", "birch/api/terms/import?name=terms.tsv", content="belt\tcourroie\nfan\tsoufflerie\n"
    )
    ask("DELETE", "birch/api/terms?source=fan")
    return undone


def work_on(client, name):
    def post(route, **body):
        client.post(f"{documents}/{document}/{route}?since=0", json=body).raise_for_status()

    documents, serials = "/p/acme/api/documents", itertools.count(1)
    document = client.post(f"{documents}?name={name}", content=FILES[name]).json()["id"]
    for step, number, value in WORK[name]:
        action, _, tab = step.partition(" in ")
        if action == "split":
            post(f"{number}/split", start=value)
        elif action == "join":
            post(f"{number}/join", following=value)
        elif action == "suggest":
            post("suggestions", numbers=[number])
        else:
            edit = dict(serial=next(serials), action=action, number=number, text=value)
            post("edits", writer=tab or "one tab", edits=[edit])
    return document


def type_in_an_outage(client, document):
    """Returns the browser's storage."""
    with contents.browser_tab(client) as tab:
        tab.route("**/edits?*", lambda route: route.abort())
        tab.goto(f"{contents.PAGE}#{document}")
        for text, keys in (("Vérifiez le couvercle.", ["Enter"]), ("Nettoyez le", [])):
            expect(tab.locator("#target")).not_to_have_value("", timeout=60_000)
            tab.keyboard.press("Control+a")
            tab.keyboard.insert_text(text)
            for key in keys:
                tab.keyboard.press(key)
        return tab.context.storage_state()["origins"][0]["localStorage"]


def fill_store(client):
    undone = fill_journal(client)
    ids = {name: work_on(client, name) for name in FILES}
    unsent = ids.pop("unsent.txt")
    return {
        "undone": undone,
        "unsent": {"document": unsent, "storage": type_in_an_outage(client, unsent)},
        "profiles": {name: contents.of_profile(client, name) for name in contents.PROFILES},
        "ids": ids,
        "documents": {name: contents.of_document(client, each) for name, each in ids.items()},
    }


if __name__ == "__main__":
    with recording("0.3.0") as values:
        write_text()
        write_checkpoints()
        assert run(commands.REPRODUCE_TRANSFORMER) == 0
        keep_only("experiment", "cells", "table-6.7.csv", "steps.csv")
        values |= commands.serve(commands.SERVE_TRANSFORMER, fill_store)
        for graphs in list(Path("served").rglob("graphs-*")):  # They only save time.
            shutil.rmtree(graphs)
        pack()
        loaded = {name: Translator.load(f"{name}.keras") for name in CHECKPOINTS}
        values["checkpoints"] = {name: contents.of_checkpoint(t) for name, t in loaded.items()}
        values["scores"] = {
            name: loaded[name].score(contents.SOURCES, contents.TARGETS)
            for name in ("transformer", "t5", "marian")
        }
