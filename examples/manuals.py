"""A model for real text: the recipe behind the figures in docs/results.md.

    python main.py -c examples/manuals.py DATA_ROOT_PATH=my-corpus SRC_LAN=en TRG_LAN=fr

It suits some 30,000 pairs on two cores. None leaves a key unset; --keys lists every key.
"""


def load_parameters() -> dict[str, object]:
    return dict(
        # ---- The run
        # One mode, or several to run in order: train, translate, online, evaluate, score.
        MODE=["train", "translate", "online"],
        # Fixes every random choice.
        SEED=1,
        # ---- Text and files
        # The folder of the corpus. None: a synthetic English-French sample.
        DATA_ROOT_PATH="corpus",
        # The source language, which is also its files' ending. A saved model brings its own.
        SRC_LAN="en",
        # The target language, likewise.
        TRG_LAN="fr",
        # Each split's file name, up to the language.
        TEXT_FILES={"train": "train.", "val": "dev.", "test": "test."},
        # The folder for models, results and what a run needs to resume.
        STORE_PATH="trained_models/manuals",
        # The checkpoint to use, or to go on training. None: STORE_PATH/model.keras.
        MODEL_PATH=None,
        # The text to translate; - is standard input. None: the test split.
        SOURCE_FILE=None,
        # Its reference translation. None: POST_EDIT_FILE, or else the test split.
        REFERENCE_FILE=None,
        # Where translations or scores go; - is standard output. None: a file under STORE_PATH.
        OUTPUT_FILE=None,
        # ---- Network (new models only)
        # The most target subwords. With TIE_EMBEDDINGS, the size of the joint vocabulary.
        OUTPUT_VOCABULARY_SIZE=4000,
        # Width of the source embeddings.
        SOURCE_TEXT_EMBEDDING_SIZE=256,
        # Width of the target embeddings.
        TARGET_TEXT_EMBEDDING_SIZE=256,
        # Width of each direction of the encoder.
        ENCODER_HIDDEN_SIZE=256,
        # Width of the decoder.
        DECODER_HIDDEN_SIZE=256,
        # LSTM, as in the thesis, or ConditionalLSTM, which reads the last word before it attends.
        DECODER_RNN_TYPE="ConditionalLSTM",
        # One vocabulary and one matrix for both embeddings and the output layer.
        TIE_EMBEDDINGS=True,
        # Gaussian noise on activations, in offline training.
        USE_NOISE=False,
        # Dropout between layers, in offline training.
        DROPOUT_P=0.1,
        # ---- Offline training
        # The learning rate. None: 0.001 for Adam, 1.0 for Adadelta, 0.01 for the others.
        LR=0.002,
        # The rate rises from 0 to LR over this many epochs; a fraction is allowed.
        WARMUP_EPOCHS=0.4,
        # (start, end): between these epochs the rate falls linearly to LR / 50. None: it stays.
        ANNEAL_EPOCHS=(4, 9),
        # The share of each label that is spread over the vocabulary.
        LABEL_SMOOTHING=0.1,
        # Sentence pairs in a batch.
        BATCH_SIZE=48,
        # Stop after this many passes over the corpus.
        MAX_EPOCH=9,
        # ---- Search
        # Hypotheses kept at each step.
        BEAM_SIZE=None,
        # ---- Online learning
        # SGD, Momentum, Adagrad, Adadelta, Adam, PAS, PPAS, PAR, SoftPPAS or none.
        ONLINE_OPTIMIZER=None,
        # The learning rate, rho in the thesis. None: the tuned value of the rule.
        ONLINE_LR=None,
        # The aggressiveness of a PA rule. None: the tuned value of the rule.
        C=None,
        # Steps that a PA rule makes on each sentence.
        K=None,
        # PAS and PPAS learn while log p(hypothesis) - log p(post-edit) + MARGIN > 0.
        MARGIN=None,
    )
