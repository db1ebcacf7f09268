"""For against_peers: us and `transformers` on PyTorch, with t5-small.

Each side translates the same English lines one at a time with beam 4, and makes one Adam update on
each pair. PyTorch has its fused Adam, which is faster than its default.
"""

import time
from collections.abc import Callable
from pathlib import Path

from nmt_keras_ol import OnlineLearner, Translator
from nmt_keras_ol.text.corpus import iterate_lines

MODEL, PREFIX = "google-t5/t5-small", "translate English to French: "
BEAM, RATE, WARM_UP, LINES = 4, 1e-5, 2, 20
Work = Callable[[str, str], object]


def our_work() -> dict[str, Work]:
    import keras

    translator = Translator.load(f"hf://{MODEL}", src_lan="en", trg_lan="fr", beam_size=BEAM)
    learner = OnlineLearner(translator, keras.optimizers.Adam(RATE))
    return {
        "One sentence": lambda source, _: translator.translate([source]),
        "One Adam update": learner.train_on_sample,
    }


def peer_work() -> dict[str, Work]:
    import torch
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForSeq2SeqLM.from_pretrained(MODEL).eval()
    optimizer = torch.optim.Adam(model.parameters(), RATE, fused=True)

    def translate(source: str, _: str) -> object:
        inputs = tokenizer(PREFIX + source, return_tensors="pt")
        return tokenizer.batch_decode(model.generate(**inputs, num_beams=BEAM, max_new_tokens=240))

    def update(source: str, target: str) -> None:
        optimizer.zero_grad()
        model(**tokenizer(PREFIX + source, text_target=target, return_tensors="pt")).loss.backward()
        optimizer.step()

    return {"One sentence": translate, "One Adam update": update}


def seconds(work: Work, pair: tuple[str, str]) -> float:
    time.sleep(0.2)  # The other side's threads spin for a moment before they sleep.
    started = time.perf_counter()
    work(*pair)
    return time.perf_counter() - started


def print_times(document: str) -> None:
    sides = (iterate_lines(Path(f"{document}.{language}")) for language in ("en", "fr"))
    pairs = list(zip(*sides, strict=True))[: WARM_UP + LINES]
    ours, peer = our_work(), peer_work()
    print("| Mean | Ours | `transformers` | Times as fast |\n|---|--:|--:|--:|")
    for name in ours:
        rows = [(seconds(ours[name], pair), seconds(peer[name], pair)) for pair in pairs][WARM_UP:]
        mine, theirs = (1000 * sum(column) / len(rows) for column in zip(*rows, strict=True))
        print(f"| {name} | {mine:.0f} ms | {theirs:.0f} ms | {theirs / mine:.1f} |")
