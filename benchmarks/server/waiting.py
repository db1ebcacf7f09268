"""How long a translator waits for the server. Run it on an idle Linux machine.

python -m benchmarks.server.waiting segments MODEL.keras CORPUS/shift-dev --before OTHER/main.py
python -m benchmarks.server.waiting others MODEL.keras CORPUS/train
python -m benchmarks.server.waiting store MODEL.keras CORPUS/train --lines 300
python -m benchmarks.server.waiting start MODEL.keras CORPUS/dev --before OTHER/main.py

`segments` times from confirming to the next suggestion, and a completion. `others` times a request
while another profile is busy.
"""

import argparse
import itertools
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import numpy as np
import sacrebleu

from benchmarks.online_runs import OnlineRun
from benchmarks.server.serving import MAIN, Pairs, Server, endless
from nmt_keras_ol.server.guard import REQUEST_CHARACTERS, TEXT_CHARACTERS
from nmt_keras_ol.text.chunking import chunks

MEMORY_PAIRS = 230_000


def segments(keys: list[str], pairs: Pairs, options: argparse.Namespace) -> None:
    """A translator asks for one completion of each reference, and confirms it at once.

    The versions take turns at each segment. Every suggestion has all the post-edits before it.
    """
    mains = list(filter(None, [options.before, MAIN]))
    with ExitStack() as stack:
        servers = [stack.enter_context(_own_server(keys, main, options)) for main in mains]
        for server in servers:
            server.teach("warm", *pairs[-1])
            server.ask("POST", "p/warm/api/complete", json={"source": pairs[-2][0], "prefix": "L"})
        time.sleep(options.settling)
        shown = [[server.translate("default", pairs[0][0])] for server in servers]
        waits, chance = np.zeros((len(servers), 2, options.lines)), random.Random(1)
        for number, (source, target) in enumerate(pairs[: options.lines]):
            typed = {"source": source, "prefix": target[: chance.randrange(len(target)) + 1]}
            for server, own, texts in zip(servers, waits, shown, strict=True):
                time.sleep(0.1)
                started = time.perf_counter()
                server.ask("POST", "api/complete", json=typed)
                completed = time.perf_counter()
                server.teach("default", source, target)
                texts.append(server.translate("default", pairs[number + 1][0]))
                own[:, number] = time.perf_counter() - completed, completed - started
        sizes = [server.mebibytes for server in servers]
    references = [[target for _, target in pairs[: options.lines + 1]]]
    print("| | Confirming, median | 95th | Completion, median | 95th | BLEU | MiB |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for main, own, texts, size in zip(mains, waits, shown, sizes, strict=True):
        cells = [f"{ms:.0f} ms" for ms in 1000 * np.percentile(own, [50, 95], axis=1).T.ravel()]
        bleu = sacrebleu.corpus_bleu(texts, references).score
        print(f"| {main} | {' | '.join(cells)} | {bleu:.1f} | {size} |")


@contextmanager
def _own_server(keys: list[str], main: Path, options: argparse.Namespace) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder:
        own = _keys_of(main, folder, options)
        with closing(Server([*keys, *own], main)) as server:
            yield server


def _keys_of(main: Path, folder: str, options: argparse.Namespace) -> list[str]:
    model = options.model if main == MAIN else options.before_model or options.model
    return [f"STORE_PATH={folder}", f"MODEL_PATH={model.resolve()}"]


def others(keys: list[str], pairs: Pairs, options: argparse.Namespace) -> None:
    """Both profiles have weights of their own. The sentences are of about the median length."""
    by_length = sorted((source for source, _ in pairs[:2000]), key=len)
    sentences = itertools.cycle(by_length[len(by_length) // 2 :][:40])
    whole = " ".join(source for source, _ in pairs)[:REQUEST_CHARACTERS]
    texts = ["".join(part) for part in chunks(whole, TEXT_CHARACTERS)]

    def one_sentence() -> float:
        time.sleep(0.3)
        started = time.perf_counter()
        server.translate("a", next(sentences))
        return time.perf_counter() - started

    def import_memory() -> None:
        for part in chunks(itertools.islice(endless(pairs, 0), MEMORY_PAIRS), MEMORY_PAIRS // 2):
            table = "".join(f"{source}\t{target}\n" for source, target in part)
            server.http.post("p/b/api/import?name=a.tsv", content=table).raise_for_status()

    def report(name: str, work: Callable[[], object]) -> None:
        with ThreadPoolExecutor() as pool:
            started, running, waits = time.monotonic(), pool.submit(work), [one_sentence()]
            while not running.done():
                waits.append(one_sentence())
            running.result()
        ratios = f"{statistics.median(waits) / idle:.1f} | {max(waits) / idle:.1f}"
        print(
            f"| {name} | {time.monotonic() - started:.0f} s | {len(waits)} | {ratios} |", flush=True
        )

    with closing(Server(keys)) as server:
        for profile in "ab":
            server.teach(profile, *pairs[0])
            server.translate(profile, pairs[1][0])
        idle = statistics.median(one_sentence() for _ in range(15))
        print(f"Idle, one sentence takes {1000 * idle:.0f} ms\n")
        print("| The other profile | Takes | Sentences | Median, times idle | Worst |")
        print("|---|--:|--:|--:|--:|")
        report("Sends the largest request", lambda: server.translate("b", texts))
        report(f"Imports {MEMORY_PAIRS:,} pairs", import_memory)
    with closing(Server(keys)) as server:
        time.sleep(options.settling)
        report("Loads them", lambda: server.translate("b", pairs[2][0]))


def store(keys: list[str], pairs: Pairs, options: argparse.Namespace) -> None:
    """A write beside a search of a large memory, and the undo and redo of an old post-edit."""

    def seconds(work: Callable[[], object]) -> float:
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    def write() -> float:
        term = {"source": next(numbered)[0][-40:], "target": "x"}
        return seconds(lambda: server.ask("PUT", "p/a/api/terms", json=term))

    def revise(method: str, route: str) -> None:
        server.ask(method, f"p/a/api/post-edits/{first}{route}")
        server.translate("a", "Close it.")
        while server.ask("GET", "p/a/api/status")["behind"]:
            time.sleep(0.1)

    numbered = endless(pairs, 0)
    with closing(Server(keys)) as server, ThreadPoolExecutor(1) as background:
        for _ in range(options.lines):
            server.teach("a", *next(numbered))
        first = server.ask("GET", f"p/a/api/post-edits?count={options.lines}")[-1]["id"]
        undo, redo = seconds(lambda: revise("DELETE", "")), seconds(lambda: revise("POST", "/redo"))
        print(f"The first of {options.lines} post-edits: undo {undo:.1f} s, redo {redo:.2f} s")
        for part in chunks(itertools.islice(numbered, MEMORY_PAIRS), MEMORY_PAIRS // 2):
            table = "".join(f"{source}\t{target}\n" for source, target in part)
            server.http.post("p/b/api/import?name=a.tsv", content=table).raise_for_status()
        idle = statistics.median(write() for _ in range(20))
        search, waits = background.submit(server.ask, "GET", "p/b/api/concordance?text=qqq"), []
        while not search.done():
            waits.append(write() / idle)
        print(f"A write takes {1000 * idle:.0f} ms. During a search of {MEMORY_PAIRS:,} pairs,")
        print(f"times that: median {statistics.median(waits):.1f}, worst {max(waits):.1f}")
        print(
            f"Deleting a profile: {seconds(lambda: server.ask('DELETE', 'api/profiles/a')):.1f} s"
        )


def start(keys: list[str], pairs: Pairs, options: argparse.Namespace) -> None:
    for main in filter(None, [options.before, MAIN]):
        with tempfile.TemporaryDirectory() as folder:
            for which in ("first", "second"):
                started = time.monotonic()
                with closing(Server([*keys, *_keys_of(main, folder, options)], main)) as server:
                    server.translate("default", pairs[1][0])
                    print(f"{main}, {which} start: {time.monotonic() - started:.1f} s", flush=True)


def main() -> None:
    checks = {check.__name__: check for check in (segments, others, store, start)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=list(checks))
    parser.add_argument("model", type=Path)
    parser.add_argument("document", type=Path, help="a file name without .en and .fr")
    parser.add_argument("--lines", type=int, default=60, help="for segments and store")
    parser.add_argument("--settling", type=int, default=20, help="seconds for a server's warm-up")
    parser.add_argument("--before", type=Path, help="another version's main.py, to compare with")
    parser.add_argument("--before-model", type=Path, help="its checkpoint, if it needs its own")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        keys = [f"MODEL_PATH={options.model.resolve()}", f"STORE_PATH={folder}"]
        checks[options.check](keys, OnlineRun("", options.document).pairs(), options)


if __name__ == "__main__":
    main()
