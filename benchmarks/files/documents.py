"""Time and memory for synthetic Word files of more and more pages. Linux only; use an idle machine.

python -m benchmarks.files.documents               # Reading and writing alone, with no model
python -m benchmarks.files.documents MODEL.keras   # MODE=translate, and how often it shows progress
"""

import argparse
import itertools
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import docx

from nmt_keras_ol.formats.bilingual.base import Filling
from nmt_keras_ol.formats.pair_files import open_document
from nmt_keras_ol.text.corpora.sample import sample_pairs

ROOT = Path(__file__).resolve().parents[2]
ITSELF = ("-m", "benchmarks.files.documents")
WORDS_A_PAGE = 400


def write_word_file(path: Path, pages: int) -> None:
    """Each sentence is cut into two runs inside a word, and one in four has a word in bold."""
    chance, document, words = random.Random(1), docx.Document(), 0
    sentences = itertools.cycle(source for source, _ in sample_pairs("train"))
    while words < pages * WORDS_A_PAGE:
        paragraph = document.add_paragraph()
        for sentence in itertools.islice(sentences, chance.randint(1, 6)):
            start, _, last = sentence[:-1].rpartition(" ")
            paragraph.add_run(start[:3])
            paragraph.add_run(f"{start[3:]} ")
            paragraph.add_run(last).bold = chance.random() < 0.25 or None
            paragraph.add_run(f"{sentence[-1]} ")
            words += len(sentence.split())
    document.save(str(path))


def read_and_write(path: Path) -> None:
    started = time.perf_counter()
    document = open_document(path.read_bytes(), path.name, ("en", "fr"), "utf-8")
    read = time.perf_counter()
    fillings = {n: Filling(f"Voici : {e.source}", False) for n, e in enumerate(document.entries)}
    document.filled(fillings)
    times = f"read in {read - started:.1f} s, written in {time.perf_counter() - read:.1f} s"
    print(f"{len(fillings)} segments, {times}")


def measure(pages: int, folder: Path, model: Path | None) -> str:
    """In a process of its own, so that the peak of memory is this file's."""
    source = folder / f"{pages}.docx"
    subprocess.run([sys.executable, *ITSELF, f"--write={source}", f"--pages={pages}"], check=True)
    command = [*ITSELF, f"--read={source}"]
    if model:
        files = [f"MODEL_PATH={model}", f"SOURCE_FILE={source}", f"STORE_PATH={folder}"]
        command = [str(ROOT / "main.py"), "MODE=translate", *files]
    started = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, *command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as child:
        assert child.stdout
        lines = child.stdout.read().splitlines()
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, "\n".join(lines)
    shown = [line for line in lines if line.startswith("Translating:") or "segments" in line]
    cost = (
        f"{time.perf_counter() - started:.1f} s in all, at most {usage.ru_maxrss / 2**10:.0f} MiB"
    )
    return "\n    ".join([f"{pages} pages: {cost}", *shown])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, nargs="?")
    parser.add_argument("--pages", type=int, nargs="+")
    parser.add_argument("--write", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--read", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.write:
        write_word_file(options.write, *options.pages)
    elif options.read:
        read_and_write(options.read)
    else:
        with tempfile.TemporaryDirectory() as folder:
            for pages in options.pages or ([1, 100] if options.model else [1, 100, 400]):
                print(measure(pages, Path(folder), options.model), flush=True)


if __name__ == "__main__":
    main()
