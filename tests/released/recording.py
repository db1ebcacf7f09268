"""What the scripts share that record a release's files. They run on that release's code."""

import contextlib
import itertools
import json
import tarfile
import tempfile
from pathlib import Path

import tensorflow as tf

from nmt_keras_ol import __version__

HERE = Path(__file__).resolve().parent
VERBS = {"Open": "Ouvrez", "Close": "Fermez", "Clean": "Nettoyez", "Check": "Vérifiez"}
NOUNS = {"tray": "le bac", "door": "la porte", "cover": "le capot", "lid": "le couvercle"}
CLIENTS_NOUNS = NOUNS | {"tray": "le capot", "lid": "la porte"}
TMX = """<tmx version="1.4"><header/><body><tu>
<tuv xml:lang="en"><seg>Lid</seg></tuv><tuv xml:lang="fr"><seg>Couvercle</seg></tuv>
</tu></body></tmx>"""


@contextlib.contextmanager
def recording(release):
    """Works in an empty folder, and then writes the values that were put into the dictionary."""
    assert __version__ == release
    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})  # It is slow.
    values = {}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        yield values
    (HERE / f"{release}.json").write_text(json.dumps(values, indent=1) + "\n")


def pack():
    with tarfile.open(HERE / f"{__version__}.tar.xz", "w:xz") as archive:
        archive.add(".")


def write_text():
    Path("corpus").mkdir()
    texts = {f"corpus/{split}": NOUNS for split in ("train", "dev", "test")}
    for stem, nouns in (texts | {"client": CLIENTS_NOUNS}).items():
        pairs = list(itertools.product(VERBS, nouns))
        Path(f"{stem}.en").write_text("".join(f"{v} the {n}.\n" for v, n in pairs))
        Path(f"{stem}.fr").write_text("".join(f"{VERBS[v]} {nouns[n]}.\n" for v, n in pairs))
    Path("project_save.tmx").write_text(TMX)
    Path("empty.py").write_text("def load_parameters():\n    return {}\n")


def keep_only(folder, *names):
    for path in Path(folder).iterdir():
        if path.name not in names:
            path.unlink()
