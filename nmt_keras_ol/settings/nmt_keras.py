"""The keys of NMT-Keras that are not also ours. Each is converted, ignored or refused."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.settings.network import TRANSFORMER_KEYS, names_a_transformer

# Why they cannot change a result, and the keys.
IGNORED = {
    "It only names things; STORE_PATH says where files go": (
        "TASK_NAME DATASET_NAME MODEL_NAME EXTRA_NAME "
        "INPUTS_IDS_DATASET OUTPUTS_IDS_DATASET INPUTS_IDS_MODEL OUTPUTS_IDS_MODEL"
    ),
    "The text is read anew for each run, and no dataset object is stored": (
        "DATASET_STORE_PATH REBUILD_DATASET INPUTS_TYPES_DATASET OUTPUTS_TYPES_DATASET"
    ),
    "It only changes speed": (
        "OPTIMIZED_SEARCH USE_CUDNN USE_TF_OPTIMIZER PARALLEL_LOADERS PAD_ON_BATCH"
    ),
    "It only changes what is shown. Training logs BLEU, and evaluate adds TER and METEOR": (
        "METRICS KERAS_METRICS EVAL_ON_SETS_KERAS SAMPLE_ON_SETS N_SAMPLES START_SAMPLING_ON_EPOCH "
        "SAMPLE_EACH_UPDATES WRITE_VALID_SAMPLES MAX_PLOT_Y EMBEDDINGS_FREQ EMBEDDINGS_LAYER_NAMES "
        "EMBEDDINGS_METADATA LABEL_WORD_EMBEDDINGS_WITH_VOCAB WORD_EMBEDDINGS_LABELS"
    ),
    "It does nothing to text in NMT-Keras either": "DATA_AUGMENTATION",
    "It belongs to something that is refused: random sampling or BPE codes": (
        "TEMPERATURE BPE_CODES_PATH"
    ),
}


class Only(NamedTuple):
    """The values that mean what we always do, and what any other value would need."""

    values: tuple[Any, ...]
    lacking: str


FIXED = {
    "GLOSSARY": Only((None,), "GLOSSARY_FILES in its place"),
    "SAMPLING": Only(("max_likelihood",), "random sampling"),
    "SEARCH_PRUNING": Only((False,), "pruning of the beam"),
    "ALIGN_FROM_RAW": Only((True,), "replacing unknown words from the short list"),
    "FILL": Only(("end",), "padding on the left"),
    "LOSS": Only(
        ("categorical_crossentropy", "sparse_categorical_crossentropy"), "another offline loss"
    ),
    "CLASSIFIER_ACTIVATION": Only(("softmax",), "another output activation"),
    "SAMPLE_WEIGHTS": Only((True,), "a loss that counts padding"),
    "STOP_METRIC": Only(("Bleu_4",), "early stopping on another metric"),
    "INIT_LAYERS": Only((["tanh"], ("tanh",)), "another network for the decoder's first state"),
    "ADDITIONAL_OUTPUT_MERGE_MODE": Only(("Add",), "another merge in the readout"),
    "SKIP_VECTORS_SHARED_ACTIVATION": Only(("tanh",), "another activation in the readout"),
    "USE_PRELU": Only((False,), "PReLU between layers"),
    "USE_L1": Only((False,), "L1 normalisation of features"),
    "USE_L2": Only((False,), "L2 normalisation of features"),
    "DOUBLE_STOCHASTIC_ATTENTION_REG": Only((0,), "doubly stochastic attention"),
    "SAMPLING_SAVE_MODE": Only(("list",), "another format for translations"),
    "FORCE_RELOAD_VOCABULARY": Only((False,), "a new vocabulary for a saved model"),
}


class Converted(NamedTuple):
    meaning: str
    convert: Callable[[Any, Mapping[str, Any]], dict[str, Any]]  # (value, all keys) -> our keys


def _tokenization(parameters: Mapping[str, Any]) -> str:
    method = str(parameters.get("TOKENIZATION_METHOD")).lower().removeprefix("tokenize_")
    return {"characters": "none_char"}.get(method, method)


def _detokenization(method: Any, parameters: Mapping[str, Any]) -> dict[str, Any]:
    if method == "detokenize_none":
        return {"APPLY_DETOKENIZATION": False}
    is_applied = parameters.get("APPLY_DETOKENIZATION") is not False
    if is_applied and method != f"detokenize_{_tokenization(parameters)}":
        raise InputError(
            f"DETOKENIZATION_METHOD={method!r} is not supported: it must undo "
            "TOKENIZATION_METHOD. For subwords, give plain text and "
            "TOKENIZATION_METHOD=sentencepiece DETOKENIZATION_METHOD=None"
        )
    return {}


def _scored_as_tokens(key: str) -> Converted:
    def convert(value: Any, parameters: Mapping[str, Any]) -> dict[str, Any]:
        if not value and _tokenization(parameters) == "moses":
            raise InputError(f"{key}=False is not supported: a Moses model is scored on tokens")
        return {}

    return Converted("False is refused with Moses tokens, and otherwise changes nothing", convert)


CONVERTED = {
    "BEAM_SEARCH": Converted("False is BEAM_SIZE=1", lambda on, _: {} if on else {"BEAM_SIZE": 1}),
    "MAXLEN_GIVEN_X": Converted(
        "True is MAXLEN_SPARE=0; False leaves MAX_OUTPUT_TEXT_LEN_TEST as the only limit",
        lambda on, keys: {
            "MAXLEN_SPARE": keys.get("MAXLEN_SPARE", 0)
            if on
            else keys.get("MAX_OUTPUT_TEXT_LEN_TEST") or 150
        },
    ),
    "DETOKENIZATION_METHOD": Converted(
        "detokenize_none is APPLY_DETOKENIZATION=False; another must undo TOKENIZATION_METHOD",
        _detokenization,
    ),
    "TOKENIZE_HYPOTHESES": _scored_as_tokens("TOKENIZE_HYPOTHESES"),
    "TOKENIZE_REFERENCES": _scored_as_tokens("TOKENIZE_REFERENCES"),
}
IGNORED_KEYS = [key for keys in IGNORED.values() for key in keys.split()]
FOREIGN_KEYS = [*IGNORED_KEYS, *FIXED, *CONVERTED]


def from_nmt_keras(parameters: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The same settings in our keys alone, and the keys that were ignored."""
    unused = () if names_a_transformer(parameters) else TRANSFORMER_KEYS
    ours = {key: value for key, value in parameters.items() if key not in (*FOREIGN_KEYS, *unused)}
    for key, value in parameters.items():
        if key in FIXED and value is not None and value not in FIXED[key].values:
            raise InputError(f"{key}={value!r} is not supported: it needs {FIXED[key].lacking}")
        if key in CONVERTED and value is not None:
            ours |= CONVERTED[key].convert(value, parameters)
    return ours, [key for key in parameters if key in (*IGNORED_KEYS, *unused)]
