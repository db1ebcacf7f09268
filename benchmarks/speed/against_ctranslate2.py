"""For against_peers: us and CTranslate2, with t5-small, on the same lines from text to text.

Both have beam 4, the same limit on length, and all cores. CTranslate2 gets its best batch size.
Our single sentences go through the server, and both of our rows include the check.
"""

import os
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from benchmarks.online_runs import OnlineRun
from benchmarks.server.serving import Server
from benchmarks.speed.against_transformers import BEAM, MODEL, PREFIX
from nmt_keras_ol import OnlineLearner, Translator
from nmt_keras_ol.text.corpus import iterate_lines, write_lines

SINGLE_LINES, DOCUMENT_LINES, BATCH_SIZES, ROUNDS = 60, 200, (16, 32, 64), 2
MEMORY_PAIRS, POST_EDITS = 1000, 10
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


def print_times(document: str, memory: str | None) -> None:
    """`memory` names the pairs of a third side, which remembers them and learns the first few."""
    from ctranslate2.converters import TransformersConverter

    lines = list(iterate_lines(Path(f"{document}.en")))[:DOCUMENT_LINES]
    ours = Translator.load(f"hf://{MODEL}", src_lan="en", trg_lan="fr", beam_size=BEAM, fast=True)
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        TransformersConverter(MODEL).convert(folder, force=True)
        theirs = peer(folder, "int8", lines)
        singly = {"CTranslate2": theirs, "Ours": served(stack, Path(folder, "frozen"), [])}
        together = {"CTranslate2": theirs, "Ours": ours.translate}
        if memory:
            pairs = OnlineRun("", Path(memory)).pairs()
            chosen = pairs[:: len(pairs) // MEMORY_PAIRS][:MEMORY_PAIRS]
            singly["Taught"] = served(stack, Path(folder, "taught"), chosen)
            together["Taught"] = taught(ours, chosen).translate
        for translate in [*singly.values(), *together.values()]:
            translate(lines[-8:])
        print(f"| | {' | '.join(singly)} |\n|---|{'--:|' * len(singly)}")
        compare("One sentence, mean", singly, [[line] for line in lines[:SINGLE_LINES]])
        compare(f"{len(lines)} sentences", together, [lines] * ROUNDS)


def served(stack: ExitStack, store: Path, pairs: Sequence[tuple[str, str]]) -> Translate:
    keys = [f"MODEL_PATH=hf://{MODEL}", f"BEAM_SIZE={BEAM}", f"STORE_PATH={store}"]
    if pairs:
        files = [store.with_suffix(suffix) for suffix in (".en", ".fr")]
        for file, side in zip(files, zip(*pairs[POST_EDITS:], strict=True), strict=True):
            write_lines(file, side)
        keys.append(f"MEMORY_FILES=[{files[0]},{files[1]}]")
    server = stack.enter_context(closing(Server(keys)))
    server.teach("other", "Close it.", "Fermez-le.")  # The next line waits out the warm-up.
    server.translate("other", "Open it.")
    for pair in pairs[:POST_EDITS]:
        server.teach("a", *pair)
    return lambda sources: server.translate("a", list(sources))


def taught(frozen: Translator, pairs: Sequence[tuple[str, str]]) -> Translator:
    translator = Translator(frozen.model, use_memory=False, fast=True, beam_size=BEAM)
    learner = OnlineLearner(translator, "adam", adapter=True, memory=True)
    translator.remember(pairs[POST_EDITS:])
    for pair in pairs[:POST_EDITS]:
        learner.train_on_sample(*pair)
    translator.pipeline.label_weights("taught")  # As a server does
    return translator


def compare(name: str, sides: dict[str, Translate], batches: Sequence[Sequence[str]]) -> None:
    rows = [[seconds(translate, batch) for translate in sides.values()] for batch in batches]
    means = [statistics.fmean(column) for column in zip(*rows, strict=True)]
    print(f"| {name} | {' | '.join(f'{mean:.3g} s' for mean in means)} |", flush=True)
