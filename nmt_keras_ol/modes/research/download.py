"""MODE=download."""

import hashlib
import http.client
import urllib.request
from pathlib import Path

from rich import box
from rich.table import Table

from nmt_keras_ol.command.run import Run
from nmt_keras_ol.command.terminal import results_console
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.storage.replacing import replacing
from nmt_keras_ol.text.corpora.counts import count_corpus
from nmt_keras_ol.text.corpora.public_corpora import (
    CORPORA,
    LANGUAGES,
    Archive,
    Pairs,
    split_corpus,
)
from nmt_keras_ol.text.corpus import write_lines

_MEGABYTE = 1 << 20
_PATIENCE_SECONDS = 60


class Download:
    def __init__(self, run: Run) -> None:
        self._run = run
        experiment = run.settings.experiment
        if not experiment.corpus:
            raise InputError(f"download needs CORPUS={' or CORPUS='.join(CORPORA)}")
        if run.settings.run.mode != ["download"]:
            raise InputError("download runs alone: give the other modes a command of their own")
        self._parts = CORPORA[experiment.corpus]
        self._folder = run.files.data_root_path or Path("corpora", experiment.corpus)
        self._archives = self._folder / "archives"
        self._files = {
            str(split): [self._folder / f"{stem}{language}" for language in LANGUAGES]
            for split, stem in run.files.text_files.items()
        }
        for path in (path for pair in self._files.values() for path in pair):
            if path.exists() and not self._archives.is_dir():
                raise InputError(f"{path} is not ours to replace: set another DATA_ROOT_PATH")
            run.output(path, "")

    def __call__(self) -> None:
        for archive in dict.fromkeys(part.archive for part in self._parts.values()):
            path = self._archives / archive.name
            if not path.exists():
                self._fetch(archive, path)
            with path.open("rb") as file:
                self._run.terminal.log(
                    f"{path}: SHA-256 {hashlib.file_digest(file, 'sha256').hexdigest()}"
                )
        splits = split_corpus(self._parts, self._archives)
        for split, pairs in splits.items():
            for side, path in enumerate(self._files[split]):
                write_lines(path, (pair[side] for pair in pairs))
        self._run.terminal.log(f"Corpus: {self._folder}. Counting its words")
        results_console().print(self._comparison(splits))

    def _fetch(self, archive: Archive, path: Path) -> None:
        address = archive.address
        if mirror := self._run.settings.experiment.corpus_mirror:
            base = mirror if "://" in mirror else Path(mirror).expanduser().resolve().as_uri()
            address = f"{base.rstrip('/')}/{archive.name}"
        try:
            with (
                urllib.request.urlopen(address, timeout=_PATIENCE_SECONDS) as response,
                replacing(path) as temporary,
                temporary.open("wb") as file,
            ):
                size = int(response.headers.get("Content-Length", 0))
                megabytes = -(-size // _MEGABYTE) or None
                with self._run.terminal.progress(f"{archive.name}, MB", megabytes) as advance:
                    while chunk := response.read(_MEGABYTE):
                        file.write(chunk)
                        advance(1)
                if file.tell() < size:
                    raise OSError(f"it broke off after {file.tell()} of {size} bytes")
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise InputError(
                f"Cannot download {address} ({error}). Try again, or put that file at {path}"
            ) from None

    def _comparison(self, splits: dict[str, Pairs]) -> Table:
        per_language = [f"{what}, {code}" for code in LANGUAGES for what in ("Words", "Vocab.")]
        table = Table("Split", "", "Sentences", *per_language, box=box.SIMPLE_HEAD)
        for split, pairs in splits.items():
            source, target = count_corpus(pairs, LANGUAGES)
            table.add_row(split, "here", *(f"{count:,}" for count in (*source, *target[1:])))
            table.add_row("", "thesis", *self._parts[split].in_the_thesis)
        return table
