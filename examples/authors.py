"""The PA rules in the setting of their authors' code, on two cores.

    python main.py -c examples/authors.py

It differs from reproduce.py in the baseline, the search and the rules. docs/reproduction.md has the
results. The third task takes its model from the second, and post-edits another field.
"""

# The thesis's network, narrower, trained well past its best cross-entropy.
BASELINE = dict(
    INPUT_VOCABULARY_SIZE=4000,
    OUTPUT_VOCABULARY_SIZE=4000,
    SOURCE_TEXT_EMBEDDING_SIZE=128,
    TARGET_TEXT_EMBEDDING_SIZE=128,
    ENCODER_HIDDEN_SIZE=128,
    DECODER_HIDDEN_SIZE=128,
    DECODER_RNN_TYPE="LSTM",
    OPTIMIZER="Adadelta",
    LR=1.0,
    EPSILON=1e-6,  # With the 1e-8 of 2017, Adadelta needs several times as many updates.
    BATCH_SIZE=32,
    EVAL_EACH=1000,  # Never, so the last weights are kept.
    EPOCHS_FOR_SAVE=2,
)
SEARCH = dict(NORMALIZE_SAMPLING=False)  # Scores are not divided by the length.
# The loss is a mean over tokens. Their own steps were 0.001 to 0.01 for PAS, and 0.001 for PPAS.
RULES = dict(ONLINE_NORMALIZE_LOSS=True, PROJECTION="per_tensor")
GRID = {
    "PAS": {"ONLINE_LR": [0.003, 0.01, 0.03], "C": 1, "ONLINE_CLIP_C": 10},
    "PPAS": {"C": [0.001, 0.003, 0.01], "ONLINE_LR": 1, "ONLINE_CLIP_C": 5},
    "PAR": {"ONLINE_LR": [0.003, 0.01, 0.03], "ONLINE_CLIP_C": 10},
}


def load_parameters() -> dict[str, object]:
    emea = dict(CORPUS="emea", CORPUS_SAMPLE=9382)
    return dict(
        BASELINE | SEARCH | RULES,
        MODE="reproduce",
        STORE_PATH="trained_models/authors",
        TASKS=[
            dict(emea, MAX_EPOCH=20),
            dict(CORPUS="manuals", MAX_EPOCH=14),
            dict(emea, NAME="manuals-on-emea", MODEL_OF="manuals"),
        ],
        GRID=GRID,
        GRID_WIDENINGS=0,
        SEEDS=[1, 2, 3],
        TRAIN_EACH_SEED=False,
    )
