"""The thesis's experiment, sized for two cores, on which it takes about three hours.

    python main.py -c examples/reproduce.py

It expects corpora/manuals, corpora/emea and corpora/ted, and docs/reproduction.md has its results.
To skip a training, give that task a MODEL_PATH. For the thesis's own network and a full grid, see
reproduce_full.py. A copy of this file needs a copy of manuals.py beside it.
"""

from manuals import load_parameters as recipe

NARROW = dict(
    SOURCE_TEXT_EMBEDDING_SIZE=128,
    TARGET_TEXT_EMBEDDING_SIZE=128,
    ENCODER_HIDDEN_SIZE=128,
    DECODER_HIDDEN_SIZE=128,
    BATCH_SIZE=32,
    LR=0.004,
)
EMEA = dict(MAX_EPOCH=10, ANNEAL_EPOCHS=(5, 10), START_EVAL_ON_EPOCH=10, WARMUP_EPOCHS=0.7)
TED = dict(MAX_EPOCH=4, ANNEAL_EPOCHS=(2, 4), START_EVAL_ON_EPOCH=4, WARMUP_EPOCHS=0.2)
MARGINS = {"MARGIN": [-3, 0, 3]}
GRID = {
    "SGD": {"ONLINE_LR": [1e-4, 3e-4, 1e-3, 3e-3, 1e-2]},
    "Momentum": {"ONLINE_LR": [1e-5, 1e-4, 3e-4, 1e-3]},
    "Adagrad": {"ONLINE_LR": [3e-4, 1e-3, 3e-3, 1e-2]},
    "Adadelta": {"ONLINE_LR": [0.1, 0.3, 1, 3]},
    "Adam": {"ONLINE_LR": [1e-5, 3e-5, 1e-4, 3e-4, 1e-3]},
    "PAS": [{"ONLINE_LR": [0.001, 0.01, 0.1], "C": [0.01, 0.1]}, MARGINS, {"K": [1, 2]}],
    "PPAS": [{"C": [0.001, 0.01, 0.1, 1]}, MARGINS, {"K": [1, 2], "ONLINE_LR": [1e-4, 0.01]}],
    "PAR": [{"ONLINE_LR": [1e-5, 1e-4, 1e-3, 1e-2]}, {"C": [0.01, 100]}, {"K": [1, 2]}],
    # Not in the thesis.
    "SoftPPAS": {"C": [0.05, 0.1, 0.2, 0.4, 0.8]},
    "Memory": {"MEMORY": [True]},
}


def load_parameters() -> dict[str, object]:
    return recipe() | dict(
        MODE="reproduce",
        STORE_PATH="trained_models/reproduction",
        TASKS=[
            "corpora/manuals",
            dict(DATA_ROOT_PATH="corpora/emea", **NARROW, **EMEA),
            dict(DATA_ROOT_PATH="corpora/ted", **NARROW, **TED),
        ],
        DEV_LINES=200,
        GRID=GRID,
    )
