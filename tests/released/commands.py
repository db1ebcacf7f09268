"""The commands that wrote the releases' files. The tests give them again, so they are fixed."""

from unittest import mock

import uvicorn
from starlette.testclient import TestClient

from nmt_keras_ol.cli import main

SOURCES = ["Open the tray.", "Close the door.", "Clean the cover.", "Check the lid."]
TARGETS = ["Ouvrez le bac.", "Fermez la porte.", "Nettoyez le capot.", "Vérifiez le couvercle."]

TRAINING = dict(
    DATA_ROOT_PATH="corpus",
    TOKENIZATION_METHOD="moses",
    SOURCE_TEXT_EMBEDDING_SIZE=6,
    TARGET_TEXT_EMBEDDING_SIZE=7,
    ENCODER_HIDDEN_SIZE=4,
    DECODER_HIDDEN_SIZE=8,
    ATTENTION_SIZE=3,
    SKIP_VECTORS_HIDDEN_SIZE=9,
    MAX_INPUT_TEXT_LEN=20,
    MAX_OUTPUT_TEXT_LEN=20,
    OPTIMIZER="Adam",
    LR=0.03,
    BATCH_SIZE=8,
    MAX_EPOCH=60,
    EVAL_EACH=60,
    PLOT_EVALUATION=False,
)
TRAIN = {
    "Adam": TRAINING | dict(MODE="train", STORE_PATH="train-Adam"),
    "Adadelta": TRAINING
    | dict(MODE="train", STORE_PATH="train-Adadelta", OPTIMIZER="Adadelta", LR=1.0, MAX_EPOCH=4),
}
DOCUMENT = dict(MODEL_PATH="words.keras", SOURCE_FILE="client.en", REFERENCE_FILE="client.fr")
ONLINE = {
    rule: DOCUMENT | dict(MODE="online", STORE_PATH=f"online-{rule}", ONLINE_OPTIMIZER=rule) | keys
    for rule, keys in {"Adam": dict(ONLINE_LR=0.01), "Adadelta": dict(MEMORY=True)}.items()
}
INTERACTIVE = DOCUMENT | dict(MODE="interactive", ONLINE_OPTIMIZER="none", STORE_PATH="results")
EVALUATE = dict(
    MODE="evaluate",
    HYPOTHESIS_FILE="client.fr",
    REFERENCE_FILE="corpus/test.fr",
    STORE_PATH="results",
)
REPRODUCE = TRAINING | dict(
    MODE="reproduce", GRID={"SGD": {"ONLINE_LR": [0.01]}}, STORE_PATH="experiment", JOBS=1
)
SERVE = dict(
    MODE="serve",
    MODEL_PATH="words.keras",
    STORE_PATH="served",
    C=1.0,
    HOST="127.0.0.1",
    PORT=0,
    API_KEY="key",
    WEBHOOK_SECRET="c2VjcmV0",
    WATCH_FILES={"omegat": "project_save.tmx"},
    MAX_PROFILES=8,
)

# Since 0.3.0
TRAIN_TRANSFORMER = TRAINING | dict(
    MODE="train",
    MODEL_TYPE="Transformer",
    MODEL_SIZE=12,
    FF_SIZE=10,
    N_HEADS=2,
    LR=0.02,
    STORE_PATH="train-Transformer",
)
REPRODUCE_TRANSFORMER = dict(
    MODE="reproduce",
    MODEL_PATH="transformer.keras",
    DATA_ROOT_PATH="corpus",
    TEXT_FILES={"test": "../client."},
    GRID={"PPAS": {"C": [0.1]}},
    STORE_PATH="experiment",
    JOBS=1,
)
SERVE_TRANSFORMER = dict(
    MODE="serve",
    MODEL_PATH="transformer.keras",
    STORE_PATH="served",
    HOST="127.0.0.1",
    PORT=0,
    API_KEY="key",
)


def one_more_epoch(keys):
    return keys | dict(MAX_EPOCH=keys["MAX_EPOCH"] + 1, EPOCHS_FOR_SAVE=1)


def last_epoch(keys):
    return f"{keys['STORE_PATH']}/epoch_{keys['MAX_EPOCH']}.keras"


def run(keys):
    return main(["-c", "empty.py", *(f"{key}={value}" for key, value in keys.items())])


def serve(keys, work):
    """Runs the server in this process for as long as `work(client)` takes; returns its result."""
    results = []

    def instead_of_listening(server, sockets):
        headers = {"Authorization": f"Bearer {keys['API_KEY']}"}
        with TestClient(server.config.app, base_url="http://localhost", headers=headers) as client:
            results.append(work(client))

    with mock.patch.object(uvicorn.Server, "run", instead_of_listening):
        assert run(keys) == 0
    return results[0]
