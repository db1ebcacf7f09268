"""A small Transformer, trained from scratch on NMT-Keras's example corpus in a few minutes.

python main.py -c examples/eutrans_transformer.py DATA_ROOT_PATH=EuTrans
"""


def load_parameters() -> dict[str, object]:
    return dict(
        MODE=["train", "translate", "evaluate"],
        DATA_ROOT_PATH="EuTrans",  # It is already tokenised.
        SRC_LAN="es",
        TRG_LAN="en",
        TEXT_FILES={"train": "training."},
        STORE_PATH="trained_models/eutrans_transformer",
        TOKENIZATION_METHOD="none",
        MAX_INPUT_TEXT_LEN=50,
        MAX_OUTPUT_TEXT_LEN=50,
        # The network.
        MODEL_TYPE="Transformer",
        MODEL_SIZE=64,
        FF_SIZE=128,
        N_HEADS=4,
        N_LAYERS_ENCODER=2,
        N_LAYERS_DECODER=2,
        TIE_OUTPUT_LAYER=True,
        # Training, with Adam on batches of 50.
        LR=0.003,
        WARMUP_EPOCHS=1,
        ANNEAL_EPOCHS=(2, 6),
        MAX_EPOCH=6,
        LABEL_SMOOTHING=0.1,
    )
