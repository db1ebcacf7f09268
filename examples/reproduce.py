"""The thesis's experiment, sized for two cores, on which it takes some hours.

    python main.py -c examples/reproduce.py

It downloads corpora/manuals, corpora/emea and corpora/ted, unless they are there, and says how long
it will take. docs/reproduction.md has its results. To skip a training, give that task a MODEL_PATH.
For the thesis's own network and a full grid, see reproduce_full.py.
"""

from nmt_keras_ol.settings.starters import REAL  # The recipe of manuals.py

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
# The thesis's baseline has neither label smoothing nor tied matrices.
PLAIN = dict(
    LABEL_SMOOTHING=0,
    TIE_EMBEDDINGS=False,
    TIE_OUTPUT_LAYER=False,
    INPUT_VOCABULARY_SIZE=4000,
    START_EVAL_ON_EPOCH=8,
)

# Each stage starts with these half-decades, and grows where its best lies on the edge.
STEPS = [0.003, 0.01, 0.03, 0.1]
PA_STEPS = {
    "PAS": {"C": STEPS},  # With K=1 only ρC counts, and ρ is 0.01.
    "PPAS": {"C": STEPS},
    "PAR": {"ONLINE_LR": [3e-5, 1e-4, 3e-4, 1e-3]},
}
MARGINS, K = {"MARGIN": [-3, 0, 3]}, {"K": [1, 2]}
GRID = {
    "SGD": {"ONLINE_LR": [3e-4, 1e-3, 3e-3]},
    "Momentum": {"ONLINE_LR": [3e-5, 1e-4, 3e-4]},
    "Adagrad": {"ONLINE_LR": [3e-4, 1e-3, 3e-3]},
    "Adadelta": {"ONLINE_LR": [0.3, 1, 3]},
    "Adam": {"ONLINE_LR": [3e-5, 1e-4, 3e-4]},
    "PAS": [PA_STEPS["PAS"], MARGINS, K],
    "PPAS": [PA_STEPS["PPAS"], MARGINS, K],
    "PAR": [PA_STEPS["PAR"], K],
    "SoftPPAS": {"C": [0.03, 0.1, 0.3]},
}
# A loss that is divided by the length has a gradient some twenty times as small.
NORMALISED_STEPS = {
    "PAS": {"C": [0.03, 0.1, 0.3, 1, 3]},
    "PPAS": PA_STEPS["PPAS"],
    "PAR": {"ONLINE_LR": [3e-4, 1e-3, 3e-3, 0.01, 0.03]},
}


def load_parameters() -> dict[str, object]:
    manuals = dict(CORPUS="manuals")
    return REAL | dict(
        MODE="reproduce",
        STORE_PATH="trained_models/reproduction",
        TASKS=[
            manuals,
            dict(CORPUS="emea", CORPUS_SAMPLE=9382, **NARROW, **EMEA),
            dict(CORPUS="ted", CORPUS_SAMPLE=30000, **NARROW, **TED),
            dict(manuals, NAME="manuals-plain", GRID=PA_STEPS, **PLAIN),
            dict(
                manuals,
                NAME="manuals-normalised",
                MODEL_OF="manuals",
                GRID=NORMALISED_STEPS,
                ONLINE_NORMALIZE_LOSS=True,
            ),
        ],
        GRID=GRID,
    )
