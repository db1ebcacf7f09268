"""A tiny model for the synthetic sample. It is too small for real text.

None leaves a key unset. KEY=VALUE on the command line overrides this file; --keys lists every key.
"""


def load_parameters() -> dict[str, object]:
    return dict(
        # ---- The run
        # One mode, or several to run in order. --help lists them.
        MODE=["train", "translate", "online"],
        # Fixes every random choice.
        SEED=1,
        # ---- Text and files
        # The folder of the corpus. None: a synthetic English-French sample.
        DATA_ROOT_PATH=None,
        # The source language, which is also its files' ending. A saved model brings its own.
        SRC_LAN="en",
        # The target language, likewise.
        TRG_LAN="fr",
        # Each split's file name, up to the language.
        TEXT_FILES={"train": "train.", "val": "dev.", "test": "test."},
        # The folder for models, results and what a run needs to resume.
        STORE_PATH="trained_models",
        # A checkpoint or a list of them, opus-mt, hf://owner/model or its folder. None: the best.
        MODEL_PATH=None,
        # The text to translate; - is standard input. None: see EVAL_ON_SETS.
        SOURCE_FILE=None,
        # Its reference translation. None: POST_EDIT_FILE, or else that of the split.
        REFERENCE_FILE=None,
        # Where the mode's main output goes; - is standard output. None: a file under STORE_PATH.
        OUTPUT_FILE=None,
        # ---- Vocabularies (new models only)
        # The most source tokens. 0: every word or character, or 4,000 subwords.
        INPUT_VOCABULARY_SIZE=600,
        # The most target tokens. With TIE_EMBEDDINGS, the size of the joint vocabulary.
        OUTPUT_VOCABULARY_SIZE=600,
        # ---- Network (new models only)
        # Width of the source embeddings.
        SOURCE_TEXT_EMBEDDING_SIZE=64,
        # Width of the target embeddings.
        TARGET_TEXT_EMBEDDING_SIZE=64,
        # Width of each direction of the encoder.
        ENCODER_HIDDEN_SIZE=64,
        # Width of the decoder.
        DECODER_HIDDEN_SIZE=64,
        # ---- Offline training: the loop
        # Sentence pairs in a batch, over all devices together.
        BATCH_SIZE=32,
        # Stop after this many passes over the corpus.
        MAX_EPOCH=8,
        # ---- Offline training: one update
        # The share of each label that is spread over the vocabulary.
        LABEL_SMOOTHING=0.1,
        # ---- Offline training: the learning rate
        # The learning rate. None: 1.0 for Adadelta, 0.01 for SGD and Adagrad, otherwise 0.001.
        LR=0.005,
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
