"""For against_peers: us and CTranslate2, with t5-small, on the same lines from text to text.

Both have beam 4, the same limit on length, and all cores. CTranslate2 gets its best batch size.
"""

import os
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks.speed.against_transformers import BEAM, MODEL, PREFIX
from nmt_keras_ol import Translator
from nmt_keras_ol.text.corpus import iterate_lines

SINGLE_LINES, DOCUMENT_LINES, BATCH_SIZES, ROUNDS = 20, 200, (16, 32, 64), 2
Translate = Callable[[Sequence[str]], Sequence[str]]


def peer(folder: str, precision: str, lines: Sequence[str]) -> Translate:
    import ctranslate2
    from transformers import AutoTokenizer

    tokenizer, threads = AutoTokenizer.from_pretrained(MODEL), os.cpu_count() or 1
    model = ctranslate2.Translator(folder, compute_type=precision, intra_threads=threads)

    def translate(sources: Sequence[str], batch_size: int) -> list[str]:
        tokens = [[*tokenizer.tokenize(PREFIX + source), "</s>"] for source in sources]
        found = model.translate_batch(
            tokens,
            beam_size=BEAM,
            max_batch_size=batch_size,
            max_decoding_length=2 * max(map(len, tokens)),
        )
        return [tokenizer.convert_tokens_to_string(each.hypotheses[0]) for each in found]

    trial = lines[: max(BATCH_SIZES) * 2]
    best = min(BATCH_SIZES, key=lambda size: seconds(lambda each: translate(each, size), trial))
    return lambda sources: translate(sources, best)


def seconds(translate: Translate, lines: Sequence[str]) -> float:
    time.sleep(0.1)  # The other side's threads spin for a moment before they sleep.
    started = time.perf_counter()
    translate(lines)
    return time.perf_counter() - started


def print_times(document: str) -> None:
    from ctranslate2.converters import TransformersConverter

    lines = list(iterate_lines(Path(f"{document}.en")))[:DOCUMENT_LINES]
    ours = Translator.load(f"hf://{MODEL}", src_lan="en", trg_lan="fr", beam_size=BEAM)
    sides: dict[str, Translate] = {"Ours": ours.translate}
    with tempfile.TemporaryDirectory() as folder:
        TransformersConverter(MODEL).convert(folder, force=True)
        for precision in ("float32", "int8"):
            sides[f"CTranslate2, {precision}"] = peer(folder, precision, lines)
    texts = [translate(lines[:SINGLE_LINES]) for translate in sides.values()]  # Also a warm-up
    print(f"| | {' | '.join(sides)} | Its float32 over ours |\n|---|--:|--:|--:|--:|")
    works = {
        "One sentence, mean": [[line] for line in lines[:SINGLE_LINES]],
        f"{len(lines)} sentences": [lines] * ROUNDS,
    }
    for name, batches in works.items():
        rows = [[seconds(translate, batch) for translate in sides.values()] for batch in batches]
        means = [statistics.fmean(column) for column in zip(*rows, strict=True)]
        cells = " | ".join(f"{mean:.3g} s" for mean in means)
        print(f"| {name} | {cells} | {means[1] / means[0]:.2f} |", flush=True)
    same = (sum(map(str.__eq__, texts[0], each)) for each in texts)
    print(f"| Of {SINGLE_LINES} lines, the same as ours | {' | '.join(map(str, same))} | |")
