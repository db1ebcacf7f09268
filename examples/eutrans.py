"""NMT-Keras's default config, in the keys that differ from our defaults, for four epochs.

python main.py -c examples/eutrans.py DATA_ROOT_PATH=EuTrans
"""


def load_parameters() -> dict[str, object]:
    return dict(
        MODE=["train", "translate", "evaluate"],
        DATA_ROOT_PATH="EuTrans",  # NMT-Keras's example corpus, which is already tokenised.
        SRC_LAN="es",
        TRG_LAN="en",
        TEXT_FILES={"train": "training."},
        STORE_PATH="trained_models/eutrans",
        TOKENIZATION_METHOD="none",
        MAX_INPUT_TEXT_LEN=50,
        MAX_OUTPUT_TEXT_LEN=50,
        # The network.
        SOURCE_TEXT_EMBEDDING_SIZE=32,
        TARGET_TEXT_EMBEDDING_SIZE=32,
        ENCODER_HIDDEN_SIZE=32,
        DECODER_HIDDEN_SIZE=32,
        DECODER_RNN_TYPE="ConditionalLSTM",
        USE_NOISE=False,
        INIT_FUNCTION="glorot_uniform",
        INNER_INIT="orthogonal",
        INIT_ATT="glorot_uniform",
        # Training, with Adam at 0.001 on batches of 50.
        WEIGHT_DECAY=1e-4,
        HOMOGENEOUS_BATCHES=False,
        MAX_EPOCH=4,
        # Search, with a beam of 6.
        NORMALIZE_SAMPLING=False,
        MAXLEN_SPARE=0,
        MINLEN_GIVEN_X=True,
        MAX_OUTPUT_TEXT_LEN_TEST=150,
    )
