import pytest

from nmt_keras_ol import InputError
from nmt_keras_ol.settings.loading import KEYS, validate
from nmt_keras_ol.settings.nmt_keras import FIXED, FOREIGN_KEYS
from nmt_keras_ol.storage.fingerprint import fingerprint
from tests.settings.manual_tables import foreign_key_tables
from tests.support import ROOT

# The keys of NMT-Keras's default config.
ITS_KEYS = """
TASK_NAME DATASET_NAME SRC_LAN TRG_LAN DATA_ROOT_PATH TEXT_FILES GLOSSARY INPUTS_IDS_DATASET
OUTPUTS_IDS_DATASET INPUTS_IDS_MODEL OUTPUTS_IDS_MODEL INPUTS_TYPES_DATASET OUTPUTS_TYPES_DATASET
METRICS KERAS_METRICS EVAL_ON_SETS START_EVAL_ON_EPOCH EVAL_EACH_EPOCHS EVAL_EACH SAMPLING
TEMPERATURE BEAM_SEARCH BEAM_SIZE OPTIMIZED_SEARCH SEARCH_PRUNING MAXLEN_GIVEN_X
MAXLEN_GIVEN_X_FACTOR MINLEN_GIVEN_X MINLEN_GIVEN_X_FACTOR LENGTH_PENALTY LENGTH_NORM_FACTOR
COVERAGE_PENALTY COVERAGE_NORM_FACTOR NORMALIZE_SAMPLING ALPHA_FACTOR SAMPLE_ON_SETS N_SAMPLES
START_SAMPLING_ON_EPOCH SAMPLE_EACH_UPDATES POS_UNK HEURISTIC ALIGN_FROM_RAW MAPPING
TOKENIZATION_METHOD BPE_CODES_PATH DETOKENIZATION_METHOD APPLY_DETOKENIZATION TOKENIZE_HYPOTHESES
TOKENIZE_REFERENCES DATA_AUGMENTATION FILL PAD_ON_BATCH INPUT_VOCABULARY_SIZE
MIN_OCCURRENCES_INPUT_VOCAB MAX_INPUT_TEXT_LEN OUTPUT_VOCABULARY_SIZE MIN_OCCURRENCES_OUTPUT_VOCAB
MAX_OUTPUT_TEXT_LEN MAX_OUTPUT_TEXT_LEN_TEST LOSS CLASSIFIER_ACTIVATION SAMPLE_WEIGHTS
LABEL_SMOOTHING OPTIMIZER LR CLIP_C CLIP_V USE_TF_OPTIMIZER MOMENTUM NESTEROV_MOMENTUM RHO BETA_1
BETA_2 AMSGRAD EPSILON ACCUMULATE_GRADIENTS LR_DECAY LR_GAMMA LR_REDUCE_EACH_EPOCHS
LR_START_REDUCTION_ON_EPOCH LR_REDUCER_TYPE LR_REDUCER_EXP_BASE LR_HALF_LIFE WARMUP_EXP MIN_LR
MAX_EPOCH BATCH_SIZE N_GPUS HOMOGENEOUS_BATCHES JOINT_BATCHES PARALLEL_LOADERS EPOCHS_FOR_SAVE
WRITE_VALID_SAMPLES SAVE_EACH_EVALUATION EARLY_STOP PATIENCE STOP_METRIC MIN_DELTA MODEL_TYPE
TRAINABLE_ENCODER TRAINABLE_DECODER INIT_FUNCTION INNER_INIT INIT_ATT SOURCE_TEXT_EMBEDDING_SIZE
SRC_PRETRAINED_VECTORS SRC_PRETRAINED_VECTORS_TRAINABLE TARGET_TEXT_EMBEDDING_SIZE
TRG_PRETRAINED_VECTORS TRG_PRETRAINED_VECTORS_TRAINABLE SCALE_SOURCE_WORD_EMBEDDINGS
SCALE_TARGET_WORD_EMBEDDINGS TIE_EMBEDDINGS N_LAYERS_ENCODER N_LAYERS_DECODER DEEP_OUTPUT_LAYERS
ENCODER_RNN_TYPE USE_CUDNN GRU_RESET_AFTER DECODER_RNN_TYPE ATTENTION_MODE ENCODER_HIDDEN_SIZE
BIDIRECTIONAL_ENCODER BIDIRECTIONAL_DEEP_ENCODER BIDIRECTIONAL_MERGE_MODE INIT_LAYERS
DECODER_HIDDEN_SIZE ATTENTION_SIZE SKIP_VECTORS_HIDDEN_SIZE ADDITIONAL_OUTPUT_MERGE_MODE
SKIP_VECTORS_SHARED_ACTIVATION MODEL_SIZE MULTIHEAD_ATTENTION_ACTIVATION FF_SIZE N_HEADS
REGULARIZATION_FN WEIGHT_DECAY RECURRENT_WEIGHT_DECAY DROPOUT_P RECURRENT_INPUT_DROPOUT_P
RECURRENT_DROPOUT_P ATTENTION_DROPOUT_P USE_NOISE NOISE_AMOUNT USE_BATCH_NORMALIZATION
BATCH_NORMALIZATION_MODE USE_PRELU USE_L1 USE_L2 DOUBLE_STOCHASTIC_ATTENTION_REG EXTRA_NAME
MODEL_NAME STORE_PATH DATASET_STORE_PATH TENSORBOARD LOG_DIR EMBEDDINGS_FREQ SAMPLING_SAVE_MODE
PLOT_EVALUATION MAX_PLOT_Y VERBOSE RELOAD RELOAD_EPOCH REBUILD_DATASET MODE TRAIN_ON_TRAINVAL
FORCE_RELOAD_VOCABULARY
"""


def test_every_key_has_exactly_one_fate():
    assert [(KEYS + FOREIGN_KEYS).count(key) for key in ITS_KEYS.split()] == [1] * 167


def test_its_spellings_and_switches_become_our_settings():
    settings = validate(
        dict(
            MODE="sampling",
            TASK_NAME="mine",
            USE_CUDNN=True,
            MODEL_TYPE="AttentionRNNEncoderDecoder",
            TOKENIZATION_METHOD="tokenize_moses",
            DETOKENIZATION_METHOD="detokenize_none",
            BEAM_SEARCH=False,
            BEAM_SIZE=12,
            MAXLEN_GIVEN_X=True,
            MAPPING="unused/mapping.pkl",
        )
    )
    assert settings.run.mode == ["translate"]
    assert settings.vocabulary.tokenization_method == "moses"
    assert not settings.files.apply_detokenization
    assert (settings.search.beam_size, settings.search.maxlen_spare) == (1, 0)
    assert settings.search.dictionary is None
    assert settings.ignored_keys == ["TASK_NAME", "USE_CUDNN"]


@pytest.mark.parametrize(
    "parameters",
    [
        *({key: "something else"} for key in FIXED),
        dict(TOKENIZATION_METHOD="tokenize_bpe"),
        dict(DETOKENIZATION_METHOD="detokenize_bpe", APPLY_DETOKENIZATION=True),
        dict(TOKENIZE_REFERENCES=False, TOKENIZATION_METHOD="tokenize_moses"),
        dict(BATCH_NORMALIZATION_MODE=2),
        dict(LR_REDUCER_EXP_BASE=-0.5, LR_REDUCER_TYPE="exponential", LR_DECAY=1),
        dict(HEURISTIC=1),
        dict(MODEL_TYPE="ConvS2S"),
    ],
    ids=lambda parameters: next(iter(parameters)),
)
def test_what_we_lack_is_refused_by_name(parameters):
    with pytest.raises(InputError, match=next(iter(parameters))):
        validate(parameters)


def test_the_keys_of_a_transformer_count_only_for_one():
    keys = dict(MODEL_SIZE=30, N_HEADS=4)
    assert validate(keys).ignored_keys == list(keys)
    with pytest.raises(InputError, match="N_HEADS=4 must divide MODEL_SIZE, which is 30"):
        validate(dict(keys, MODEL_TYPE="Transformer"))


def test_the_stored_runs_of_a_recurrent_model_keep_their_names():
    network = validate(dict(MODEL_TYPE="GroundHogModel", MODEL_SIZE=32)).network
    assert fingerprint([network.model_dump(mode="json")]) == "b90b58bcf9cd"
    assert network.model_dump(exclude_defaults=True) == {}


def test_a_transformer_scales_its_embeddings_unless_told_not_to():
    network = validate(dict(MODEL_TYPE="transformer", SCALE_SOURCE_WORD_EMBEDDINGS=False)).network
    assert network.model_dump(exclude_defaults=True) == dict(
        model_type="Transformer", scale_target_word_embeddings=True
    )


def test_the_manual_has_the_tables():
    assert foreign_key_tables() in (ROOT / "docs" / "settings.md").read_text(encoding="utf-8")
