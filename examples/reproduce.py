"""The thesis's experiment, sized for two cores, on which it takes a few hours.

    python main.py -c examples/reproduce.py

It expects corpora/manuals, corpora/emea and corpora/ted. To skip a training, give that task a
MODEL_PATH. For the thesis's own network and a full grid, see reproduce_full.py.
"""

from manuals import load_parameters as recipe

NARROW = dict(
    SOURCE_TEXT_EMBEDDING_SIZE=128,
    TARGET_TEXT_EMBEDDING_SIZE=128,
    ENCODER_HIDDEN_SIZE=128,
    DECODER_HIDDEN_SIZE=128,
    BATCH_SIZE=32,
    LR=0.004,
    DEV_LINES=120,
    TEST_LINES=500,
)
EMEA = dict(MAX_EPOCH=10, ANNEAL_EPOCHS=(5, 10), START_EVAL_ON_EPOCH=10, WARMUP_EPOCHS=0.7)
TED = dict(MAX_EPOCH=4, ANNEAL_EPOCHS=(2, 4), START_EVAL_ON_EPOCH=4, WARMUP_EPOCHS=0.2)


def load_parameters() -> dict[str, object]:
    return recipe() | dict(
        MODE="reproduce",
        STORE_PATH="trained_models/reproduction",
        TASKS=[
            dict(DATA_ROOT_PATH="corpora/manuals", DEV_LINES=200),
            dict(DATA_ROOT_PATH="corpora/emea", **NARROW, **EMEA),
            dict(DATA_ROOT_PATH="corpora/ted", **NARROW, **TED),
        ],
        # None is a small grid, which the report lists in Table 6.4.
        GRID=None,
    )
