"""MODE=download, with which MODE=reproduce also gets its corpora."""

import hashlib
import http.client
import random
import urllib.request
from contextlib import ExitStack
from pathlib import Path
from urllib.error import URLError

from rich import box
from rich.table import Table

from nmt_keras_ol.command.run import Run
from nmt_keras_ol.command.terminal import results_console
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.formats.parallel import ParallelCorpus, Reader
from nmt_keras_ol.storage.replacing import replacing
from nmt_keras_ol.text.corpora.archives import Archive
from nmt_keras_ol.text.corpora.counts import count_corpus
from nmt_keras_ol.text.corpora.public_corpora import CORPORA, LANGUAGES

_MEGABYTE = 1 << 20
_PATIENCE_SECONDS = 10
_SAMPLE_SEED = 1  # Not SEED: runs with several seeds are to share their text.


class CorpusDownload:
    """The corpus that CORPUS names, and the folder that is to hold it."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._keys = keys = run.settings.experiment
        if not keys.corpus:
            raise InputError(f"download needs CORPUS, which is one of {', '.join(CORPORA)}")
        self.corpus = CORPORA[keys.corpus]
        self.folder = run.files.data_root_path or Path("corpora", keys.corpus)
        self.archives = self.folder / "archives"
        self._stems = {str(split): stem for split, stem in run.files.text_files.items()}

    @property
    def file_in_the_way(self) -> Path | None:
        """A file of a split. A folder that has one is never written to."""
        found = (path for stem in self._stems.values() for path in self.folder.glob(f"{stem}*"))
        return min(found, default=None)

    def make(self) -> None:
        """Get the archives and write the splits. The error names every archive that is missing."""
        paths, faults = [], []
        for archive in self.corpus.archives:
            try:
                paths.append(path := archive.found_in(self.archives) or self._fetched(archive))
            except InputError as error:
                faults.append(str(error))
            else:
                digest = hashlib.sha256(path.read_bytes()).hexdigest()
                self._run.terminal.log(f"{path}: SHA-256 {digest}")
        if faults:
            self.archives.mkdir(parents=True, exist_ok=True)  # The user is sent there.
            raise InputError(". ".join(faults))
        splits = self.corpus.build(*paths)
        train, size = splits["train"], self._keys.corpus_sample
        if size and size < len(train):
            drawn = random.Random(_SAMPLE_SEED).sample(range(len(train)), size)
            splits["train"] = [train[line] for line in sorted(drawn)]
        with ExitStack() as stack:  # All files appear together: half a corpus would be kept.
            for split, rows in splits.items():
                stem = self._stems.get(split, f"{split}.")
                for suffix, lines in zip(
                    (*LANGUAGES, "docs"), zip(*rows, strict=True), strict=False
                ):
                    path = stack.enter_context(
                        replacing(self.folder / (stem + suffix), rescue=False)
                    )
                    path.write_bytes("".join(f"{line}\n" for line in lines).encode())
        self._run.terminal.log(f"Corpus: {self.folder}, {len(splits['train']):,} training pairs")

    def _fetched(self, archive: Archive) -> Path:
        path, addresses = self.archives / archive.name, archive.addresses
        if mirror := self._keys.corpus_mirror:
            addresses = (archive.on_mirror(mirror),)
        for address in addresses:
            try:
                return self._downloaded(address, path)
            except (OSError, ValueError, http.client.HTTPException) as error:
                reason = error.reason if type(error) is URLError else error
        raise InputError(
            f"Cannot download {' or '.join(addresses)} ({reason}). Try again, or get "
            f"{archive.addresses[0] if mirror else 'that file'} yourself and put it at {path}"
        )

    def _downloaded(self, address: str, path: Path) -> Path:
        with (
            urllib.request.urlopen(address, timeout=_PATIENCE_SECONDS) as response,
            replacing(path) as temporary,
            temporary.open("wb") as file,
        ):
            size = int(response.headers.get("Content-Length", 0))
            megabytes = -(-size // _MEGABYTE) or None
            with self._run.terminal.progress(f"{path.name}, MB", megabytes) as advance:
                while chunk := response.read(_MEGABYTE):
                    file.write(chunk)
                    advance(1)
            if file.tell() < size:
                raise OSError(f"it broke off after {file.tell()} of {size} bytes")
        return path


class Download:
    """The mode: it gets one corpus, and prints its counts beside the thesis's."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._download = download = CorpusDownload(run)
        if run.settings.run.mode != ["download"]:
            raise InputError("download runs alone: give the other modes a command of their own")
        if (path := download.file_in_the_way) and not download.archives.is_dir():
            raise InputError(f"{path} is not ours to replace: set another DATA_ROOT_PATH")

    def __call__(self) -> None:
        download, reader = self._download, Reader(LANGUAGES)
        if download.file_in_the_way:
            self._run.terminal.warn(f"{download.folder} is there already, and is left as it is")
        else:
            download.make()
        self._run.terminal.log("Counting its words")
        per_language = [f"{what}, {code}" for code in LANGUAGES for what in ("Words", "Vocab.")]
        table = Table("Split", "", "Sentences", *per_language, box=box.SIMPLE_HEAD)
        for split, stem in self._run.files.text_files.items():
            pairs = ParallelCorpus([reader.files_named(download.folder, stem)], reader)
            source, target = count_corpus(pairs, LANGUAGES)
            table.add_row(split, "here", *(f"{count:,}" for count in (*source, *target[1:])))
            table.add_row("", "thesis", *download.corpus.in_the_thesis[split].split())
        results_console().print(table)
