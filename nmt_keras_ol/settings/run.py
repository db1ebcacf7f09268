"""The keys that say what to do, and with which files."""

import codecs
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    Field,
    PlainSerializer,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    field_validator,
)

from nmt_keras_ol.settings.group import (
    ONE_OR_MORE,
    Count,
    Group,
    Location,
    Positive,
    Seed,
    Whole,
    any_case,
)

Mode = Literal[
    "train",
    "translate",
    "online",
    "evaluate",
    "score",
    "align",
    "average",
    "export",
    "reproduce",
    "download",
    "interactive",
    "serve",
    "backup",
]
Split = Literal["train", "val", "test"]
Language = Annotated[str, Field(pattern=r"^[\w.-]+$")]

MODE_HELP: dict[Mode, str] = {
    "train": "train a model, or go on training MODEL_PATH; keeps the best on development BLEU",
    "translate": "translate SOURCE_FILE into OUTPUT_FILE, line for line",
    "online": "simulate post-editing: translate each line, then learn from its post-edit",
    "evaluate": "BLEU, TER and METEOR of HYPOTHESIS_FILE against REFERENCE_FILE",
    "score": "the log-probability of each line of REFERENCE_FILE, given SOURCE_FILE",
    "align": "word alignments of SOURCE_FILE with a translation, and a picture of the attention",
    "average": "average the weights of the checkpoints that MODEL_PATH lists",
    "export": "write the translator as a TensorFlow SavedModel, search included",
    "reproduce": "the thesis's experiment on TASKS: its grid, tables, figures and a report",
    "download": "get, check and split the CORPUS emea or ted",
    "interactive": "simulate typing with completion; count keystrokes with and without learning",
    "serve": "the post-editing page, and routes for translators' tools, at HOST and PORT",
    "backup": "copy what the server has stored to the folder OUTPUT_FILE, even while it runs",
}
MODE_SYNONYMS = {"training": "train", "sampling": "translate", "online-retrain": "online"}
_AnyMode = Annotated[Mode, any_case(Mode, MODE_SYNONYMS)]
_MAIN_JOB: list[Mode] = ["train", "translate", "online"]
_TEST_SPLIT: list[Split] = ["test"]
_TEXT_FILES: dict[Split, str] = {"train": "train.", "val": "dev.", "test": "test."}


def _hub_names_stay_text(value: Any, as_path: ValidatorFunctionWrapHandler) -> Any:
    """A Path would collapse the two slashes."""
    return value if isinstance(value, str) and value.startswith("hf://") else as_path(value)


_ModelLocation = Annotated[Location, WrapValidator(_hub_names_stay_text), PlainSerializer(str)]


class RunSettings(Group):
    """The run"""

    mode: Annotated[list[_AnyMode], *ONE_OR_MORE] = _MAIN_JOB
    """One mode, or several to run in order. --help lists them."""
    seed: Seed = 1
    """Fixes every random choice."""
    resume: bool = True
    """Go on from where the same run stopped. False starts again."""
    fast_search: bool = True
    """translate and serve search a Transformer in eight bits on a CPU. False: in float32."""
    verbose: Annotated[int, Field(ge=0)] = 1
    """0 hides progress bars and log lines; warnings and results still show."""

    @field_validator("mode", mode="before")
    @classmethod
    def _commas_make_a_list(cls, value: Any) -> Any:
        return f"[{value.strip('[]')}]" if isinstance(value, str) else value


class FileSettings(Group):
    """Text and files"""

    data_root_path: Location | None = None
    """The folder of the corpus. None: a synthetic English-French sample."""
    src_lan: Language = "en"
    """The source language, which is also its files' ending. A saved model brings its own."""
    trg_lan: Language = "fr"
    """The target language, likewise."""
    text_files: dict[Split, str] = _TEXT_FILES
    """Each split's file name, up to the language."""
    encoding: str = "utf-8"
    """The encoding of the text that is read. Plain text is written in UTF-8."""
    store_path: Location = Path("trained_models")
    """The folder for models, results and what a run needs to resume."""
    model_path: Annotated[list[_ModelLocation], *ONE_OR_MORE] | None = None
    """A checkpoint or a list of them, opus-mt, hf://owner/model or its folder. None: the best."""
    model_weights: list[Positive] | None = None
    """The share of each of those checkpoints in an ensemble or an average. None: equal."""
    reload: Whole = 0
    """N means STORE_PATH/epoch_N.keras in place of MODEL_PATH. Training goes on from there."""
    reload_epoch: bool = True
    """False means update_N.keras instead."""
    eval_on_sets: Annotated[list[Split], *ONE_OR_MORE] = _TEST_SPLIT
    """The splits that translate reads if SOURCE_FILE is unset. Other modes read the first."""
    source_file: Location | None = None
    """The text to translate; - is standard input. None: see EVAL_ON_SETS."""
    reference_file: Location | None = None
    """Its reference translation. None: POST_EDIT_FILE, or else that of the split."""
    post_edit_file: Location | None = None
    """The translations that online learns from. None: REFERENCE_FILE."""
    hypothesis_file: Location | None = None
    """The translation for evaluate or align. None: evaluate takes what translate wrote."""
    baseline_file: Location | None = None
    """Another system's output, against which evaluate tests HYPOTHESIS_FILE for significance."""
    original_files: Annotated[list[Location], *ONE_OR_MORE, Field(max_length=2)] | None = None
    """[source, reference] of the model's own field, scored after adapting. None: the val split."""
    memory_files: Annotated[list[Location], *ONE_OR_MORE] | None = None
    """What the memory starts with: TMX, XLIFF, PO or TSV files, or a source and its target file."""
    glossary_files: Annotated[list[Location], *ONE_OR_MORE] | None = None
    """Terms that every translation must use: CSV, tab-separated, XLSX or TBX files."""
    output_file: Location | None = None
    """Where the mode's main output goes; - is standard output. None: a file under STORE_PATH."""
    results_file: Location | None = None
    """Where the figures go, as JSON. None: a file under STORE_PATH."""

    n_best: Count = 1
    """Above 1, translate also writes that many hypotheses for each line, with their scores."""
    apply_detokenization: bool = True
    """False writes translations as Moses tokens or characters, if the model has those."""
    picture_line: Count = 1
    """The line whose attention align draws."""

    @field_validator("text_files")
    @classmethod
    def _other_splits_keep_their_names(cls, names: dict[Split, str]) -> dict[Split, str]:
        return _TEXT_FILES | names

    @field_validator("memory_files", "glossary_files", mode="before")
    @classmethod
    def _pairs_may_be_nested(cls, value: Any) -> Any:
        if not isinstance(value, list | tuple):
            return value
        groups = (each if isinstance(each, list | tuple) else [each] for each in value)
        return [path for group in groups for path in group] or None

    @field_validator("encoding")
    @classmethod
    def _is_a_text_encoding(cls, name: str) -> str:
        try:
            "".encode(name)
        except LookupError:
            raise ValueError("there is no such text encoding") from None
        return codecs.lookup(name).name
