"""The thesis's experiment with its own network, and a grid by decades. It is meant for GPUs.

    python main.py -c examples/reproduce_full.py

It downloads the whole corpora, to other folders than those of the samples that reproduce.py draws.
The grid has several hundred runs for each task.
"""

from thesis import load_parameters as recipe  # A copy of this file needs thesis.py beside it.

DECADES = [1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1]
RATES = {"ONLINE_LR": DECADES}
STEPS = {**RATES, "C": DECADES, "K": [1, 3]}
LATER = [{"MARGIN": [-1, 0, 0.1, 1, 10]}, {"K": [1, 3, 5, 10]}]


def load_parameters() -> dict[str, object]:
    return recipe() | dict(
        MODE="reproduce",
        STORE_PATH="trained_models/full-reproduction",
        TASKS=[
            dict(CORPUS="manuals", DATA_ROOT_PATH="corpora/manuals"),
            dict(CORPUS="emea", DATA_ROOT_PATH="corpora/emea-whole", NAME="emea"),
            dict(CORPUS="ted", DATA_ROOT_PATH="corpora/ted-whole", NAME="ted"),
        ],
        GRID={
            **dict.fromkeys(["SGD", "Momentum", "Adagrad", "Adadelta", "Adam"], RATES),
            "PAS": [STEPS, *LATER],
            "PPAS": [STEPS, *LATER],
            "PAR": [STEPS, LATER[1]],
        },
        SEEDS=[1, 2, 3],
    )
