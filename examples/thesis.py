"""The thesis's network, sizes and training. It is meant for a GPU.

python main.py -c examples/thesis.py DATA_ROOT_PATH=my-corpus
"""


def load_parameters() -> dict[str, object]:
    return dict(
        DATA_ROOT_PATH="corpus",
        SRC_LAN="en",
        TRG_LAN="fr",
        STORE_PATH="trained_models/thesis",
        # Words, cut and scored as Moses does. An unknown word is copied from the source.
        TOKENIZATION_METHOD="moses",
        POS_UNK=True,
        INPUT_VOCABULARY_SIZE=30000,
        OUTPUT_VOCABULARY_SIZE=30000,
        # One layer each, all 512 wide. The attention and the readout follow these.
        SOURCE_TEXT_EMBEDDING_SIZE=512,
        TARGET_TEXT_EMBEDDING_SIZE=512,
        ENCODER_HIDDEN_SIZE=512,
        DECODER_HIDDEN_SIZE=512,
        DECODER_RNN_TYPE="LSTM",
        USE_BATCH_NORMALIZATION=True,
        USE_NOISE=True,
        NOISE_AMOUNT=0.01,
        # Adadelta with its defaults of 2017.
        OPTIMIZER="Adadelta",
        LR=1.0,
        RHO=0.95,
        # Stop when development BLEU has not risen for 100,000 updates.
        MAX_EPOCH=500,
        EVAL_EACH_EPOCHS=False,
        EVAL_EACH=5000,
        PATIENCE=20,
        BEAM_SIZE=6,
    )
