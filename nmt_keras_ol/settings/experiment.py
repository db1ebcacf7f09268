"""The keys of the thesis's experiment, and of getting its corpora."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from nmt_keras_ol.settings.group import ONE_OR_MORE, Count, Group, Seed, Whole, any_case

Corpus = Literal["manuals", "emea", "ted"]
Stage = dict[str, Annotated[list[Any], *ONE_OR_MORE]]
Grid = dict[str, Annotated[list[Stage], *ONE_OR_MORE]]

_MARGINS: Stage = {"MARGIN": [-3, 0, 3]}
SMALL_GRID: Grid = {
    "SGD": [{"ONLINE_LR": [3e-4, 1e-3, 3e-3]}],
    "Momentum": [{"ONLINE_LR": [1e-5, 3e-5, 1e-4]}],
    "Adagrad": [{"ONLINE_LR": [3e-4, 1e-3, 3e-3]}],
    "Adadelta": [{"ONLINE_LR": [0.3, 1, 3]}],
    "Adam": [{"ONLINE_LR": [3e-5, 1e-4, 3e-4]}],
    "PAS": [{"C": [0.01, 0.03, 0.1]}, _MARGINS, {"K": [1, 2]}],
    "PPAS": [{"C": [0.01, 0.03, 0.1]}, _MARGINS, {"K": [1, 2], "ONLINE_LR": [1e-4, 0.01]}],
    "PAR": [{"ONLINE_LR": [1e-4, 3e-4, 1e-3]}, {"C": [0.01, 100]}, {"K": [1, 2]}],
    "SoftPPAS": [{"C": [0.03, 0.1, 0.3]}],
    "Memory": [{"MEMORY": [True]}],
}


def _folder_as_task(task: Any) -> Any:
    return task if isinstance(task, dict) else {"DATA_ROOT_PATH": task}


Task = Annotated[dict[str, Any], BeforeValidator(_folder_as_task)]


class ExperimentSettings(Group):
    """The experiment"""

    tasks: Annotated[list[Task], *ONE_OR_MORE] | None = None
    """Corpus folders, or dicts of a NAME and each task's own keys. None: the config is one task."""
    grid: Annotated[Grid, Field(min_length=1)] | None = None
    """For each rule, {key: values}, or a list of those to search in turn. None: a small grid."""
    grid_widenings: Annotated[Whole, Field(le=20)] = 3
    """How often a stage may grow by a half-decade, while its best ONLINE_LR or C is on its edge."""
    seeds: Annotated[list[Seed], *ONE_OR_MORE] | None = None
    """Several repeat the training and the test runs, to show their spread. None: SEED."""
    train_each_seed: bool = True
    """False: all SEEDS share the first one's baseline, and repeat only the test runs."""
    dev_lines: Count | None = None
    """The grid uses this many lines from the start of the development text. None: all."""
    test_lines: Count | None = None
    """The same for the test text."""
    reuse_old_runs: bool = False
    """Use stored runs that another release, or this one before an edit, has made."""
    jobs: Count | None = None
    """Runs made side by side, one on each core. None: as many as there are cores, up to 8."""
    dask_address: str | None = None
    """The scheduler of a Dask cluster that makes the runs, such as tcp://127.0.0.1:8786."""
    corpus: Annotated[Corpus, any_case(Corpus)] | None = None
    """What download, or a task, gets into DATA_ROOT_PATH or corpora/NAME: manuals, emea or ted."""
    corpus_sample: Count | None = None
    """It keeps this many training pairs, drawn at random with a fixed seed. None: all."""
    corpus_mirror: str | None = None
    """A folder or an address that has its archives. None: their publishers' sites."""
