"""Writes 0.2.0.tar.xz, with a file of each stored format, and 0.2.0.json, with their values.

    git worktree add ../release 351bb31
    PYTHONPATH=../release python tests/released/write_0_2_0.py

The two files are a record: a change that fails their tests needs a migration, not a new record.
"""

import contextlib
import io
import itertools
import re
import shutil
import time
from unittest import mock

import commands
import program
from commands import SOURCES, TARGETS, run
from recording import keep_only, pack, recording, write_text

from nmt_keras_ol import OnlineLearner, Translator
from nmt_keras_ol.cli import main
from nmt_keras_ol.storage import Snapshots

LINES_BEFORE_THE_STOP = 10


def write_checkpoints():
    subwords = dict(TOKENIZATION_METHOD="sentencepiece", DECODER_RNN_TYPE="ConditionalLSTM")
    subwords |= dict(INPUT_VOCABULARY_SIZE=330, OUTPUT_VOCABULARY_SIZE=330, STORE_PATH="subwords")
    for keys in (*commands.TRAIN.values(), commands.TRAIN["Adam"] | subwords):
        assert run(keys) == 0
    shutil.copy("train-Adam/model.keras", "words.keras")
    shutil.copy("subwords/model.keras", "subwords.keras")
    shutil.rmtree("subwords")
    members = ["words.keras", "train-Adadelta/model.keras"]
    Translator.load(members, weights=[3, 1]).save("ensemble.keras")
    translator = Translator.load("subwords.keras")
    translator.remember([("Press <b>OK</b>.", "Appuyez sur <b>OK</b>."), ("Été", "Deux\nlignes")])
    OnlineLearner(translator, None, memory=True).train_on_sample(SOURCES[0], "Ouvrez le tiroir.")
    translator.save("memory.keras")
    Translator.load("words.keras").export("saved_model")


def stop_online(keys):
    learn, calls = OnlineLearner.train_on_sample, itertools.count()

    def learn_or_stop(*arguments):
        if next(calls) == LINES_BEFORE_THE_STOP:
            raise KeyboardInterrupt
        return learn(*arguments)

    with (
        mock.patch.object(Snapshots, "due", True),
        mock.patch.object(OnlineLearner, "train_on_sample", learn_or_stop),
    ):
        assert run(keys) == 130


def fill_journal(client):
    def ask(method, route, **request):
        return client.request(method, f"/p/acme/{route}", **request).raise_for_status().json()

    def teach(source, target):
        return ask("POST", "suggest", json=dict(q=source, s=target, source="en", target="fr"))["id"]

    teach("Open the tray.", "Ouvrez le capot.")
    wrong = teach("Open the door.", "Fermez le bac.")
    teach("Check the tray.", "Vérifiez le capot.")
    ask("DELETE", f"api/post-edits/{wrong}")
    ask("POST", "api/import?name=old.tsv", content="Paper\tPapier\nInk\tEncre\n")
    document = ask("POST", "api/documents?name=a.tsv", content="Close the tray.\t\nInk\t\n")["id"]
    confirmation = dict(target="Fermez le capot.", shown="Fermez le bac.")
    ask("PUT", f"api/documents/{document}/0", json=confirmation)
    while not client.get("/p/omegat/api/post-edits").json():
        time.sleep(0.1)
    asked = ["Open the tray.", "Close the tray.", "Paper", "Clean the tray."]
    found = ask("POST", "translate", json=dict(q=asked, source="en", target="fr"))
    return {
        "post_edits": {
            profile: client.get(f"/p/{profile}/api/post-edits").json()
            for profile in ("acme", "omegat")
        },
        "translations": dict(zip(asked, found["translatedText"], strict=True)),
        "document": document,
        "effort": ask("GET", f"api/documents/{document}/effort"),
        "download": client.get(f"/p/acme/api/documents/{document}/file").text,
    }


def write_files():
    write_text()
    write_checkpoints()
    for keys in commands.ONLINE.values():
        stop_online(keys)
    for keys in (commands.EVALUATE, commands.INTERACTIVE, commands.REPRODUCE):
        assert run(keys) == 0
    keep_only("experiment", "cells", "models", "table-6.7.csv")
    for rule, keys in commands.ONLINE.items():
        assert run(keys | dict(STORE_PATH=f"finished-{rule}")) == 0
        keep_only(f"finished-{rule}", "online-results.json", "online-trace.tsv", "resume")
    return commands.serve(commands.SERVE, fill_journal)


def read_files():
    """What the release itself makes of them. This changes the folder."""
    values = {"checkpoints": {}, "scores_after_one_more_epoch": {}}
    for name in ("words", "subwords", "memory", "ensemble"):
        translator = Translator.load(f"{name}.keras")
        values["checkpoints"][name] = {
            "scores": translator.score(SOURCES, TARGETS),
            "remembered": translator.remembered(),
            "translations": Translator(translator.model, use_memory=False).translate(SOURCES),
        }
    for optimizer, keys in commands.TRAIN.items():
        longer = commands.one_more_epoch(keys)
        assert run(longer) == 0
        scores = Translator.load(commands.last_epoch(longer)).score(SOURCES, TARGETS)
        values["scores_after_one_more_epoch"][optimizer] = scores
    with contextlib.redirect_stdout(io.StringIO()) as listing:
        main(["--keys"])
    values["keys"] = " ".join(re.findall(r"(?m)^ *([A-Z][A-Z_\d]*) *=", listing.getvalue()))
    return values


if __name__ == "__main__":
    with recording("0.2.0") as values:
        served = write_files()
        pack()
        values |= read_files() | {"served": served}
        for part in program.PARTS:
            part()
        commands.serve(commands.SERVE, lambda client: program.over_http(client, "/p/new"))
