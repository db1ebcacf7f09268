"""The server's waits, its behaviour under load, and what survives a kill. For Linux.

python -m benchmarks.server.serving latency|load|kills MODEL.keras CORPUS/shift-dev
python -m benchmarks.server.serving latency

The second uses an untrained model of the thesis's size, on made-up text.
"""

import argparse
import contextlib
import itertools
import random
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import httpx
import numpy as np

from benchmarks.online_runs import OnlineRun
from benchmarks.speed.workload import TOKENS

MAIN = Path(__file__).resolve().parents[2] / "main.py"
Pairs = list[tuple[str, str]]


class Server:
    def __init__(self, keys: list[str], main: Path = MAIN) -> None:
        started = time.monotonic()
        command = [sys.executable, str(main), "MODE=serve", "PORT=0", "VERBOSE=0", *keys]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE)
        assert self.process.stdout
        [self.url] = re.findall(r"http://\S+", self.process.stdout.readline().decode())
        self.http = httpx.Client(base_url=self.url, timeout=900, trust_env=False)
        self.start_seconds = time.monotonic() - started
        self._into = {"source": "auto", "target": self.ask("GET", "languages")[1]["code"]}

    def ask(self, method: str, path: str, **request: Any) -> Any:
        return self.http.request(method, path, **request).raise_for_status().json()

    def translate(self, profile: str, q: str | list[str]) -> Any:
        answer = self.ask("POST", f"p/{profile}/translate", json=self._into | {"q": q})
        return answer["translatedText"]

    def teach(self, profile: str, q: str, s: str) -> None:
        self.ask("POST", f"p/{profile}/suggest", json=self._into | {"q": q, "s": s})

    def lost(self, profile: str, taught: dict[str, str]) -> int:
        sources = list(taught)
        parts = (sources[start : start + 50] for start in range(0, len(sources), 50))
        found = [text for part in parts for text in self.translate(profile, part)]
        return sum(text != taught[source] for source, text in zip(sources, found, strict=True))

    @property
    def mebibytes(self) -> int:
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return pages * resource.getpagesize() // 2**20

    def close(self) -> None:
        self.process.kill()
        self.process.wait()


def endless(pairs: Pairs, first: int) -> Iterator[tuple[str, str]]:
    """A number makes each source new, so that none hides the loss of another."""
    for number in itertools.count(first):
        source, target = pairs[number % len(pairs)]
        yield f"{source} ({number})", f"{target} ({number})"


def latency(keys: list[str], pairs: Pairs) -> None:
    """The page's own requests, for a translator who confirms each segment at once."""
    waits: dict[str, list[float]] = {"Confirming to the next suggestion": [], "A completion": []}
    confirming, completing = waits.values()
    with contextlib.closing(Server(keys)) as server:
        table = "".join(f"{source}\t\n" for source, _ in pairs)
        path = (
            f"api/documents/{server.ask('POST', 'api/documents?name=a.tsv', content=table)['id']}"
        )
        chance = random.Random(1)
        server.ask("POST", f"{path}/suggestions?since=0", json={"numbers": [0]})
        for number, (source, target) in enumerate(pairs[:-1]):
            typed = {"source": source, "prefix": target[: chance.randrange(len(target)) + 1]}
            started = time.perf_counter()
            server.ask("POST", "api/complete", json=typed)
            completed = time.perf_counter()
            edit = {"serial": number + 1, "action": "accept", "number": number, "text": target}
            answer = server.ask(
                "POST", f"{path}/edits?since=0", json={"writer": "a", "edits": [edit]}
            )
            route = f"{path}/suggestions?since={answer['revision']}"
            server.ask("POST", route, json={"numbers": [number + 1]})
            completing.append(completed - started)
            confirming.append(time.perf_counter() - completed)
        print(f"Started in {server.start_seconds:.0f} s; {server.mebibytes} MiB at the end")
    for name, seconds in waits.items():
        median, high = 1000 * np.percentile(seconds, [50, 95])
        print(f"{name}: median {median:.0f} ms, 95th percentile {high:.0f} ms")


def load(keys: list[str], pairs: Pairs, clients: int = 8, seconds: int = 300) -> None:
    """Two clients share each profile. A failed request ends the run."""

    def work(client: int) -> dict[str, str]:
        taught = {}
        for source, target in endless(pairs, client * 100_037):
            if time.monotonic() > end:
                break
            server.translate(str(client // 2), source)
            server.teach(str(client // 2), source, target)
            taught[source] = target
        return taught

    with contextlib.closing(Server(keys)) as server, ThreadPoolExecutor(clients) as pool:
        end, memory = time.monotonic() + seconds, []
        runs = pool.map(work, range(clients))
        for _ in range(10):
            time.sleep(seconds / 10)
            memory.append(server.mebibytes)
        taught = list(runs)
        lost = sum(server.lost(str(client // 2), each) for client, each in enumerate(taught))
    print(f"{sum(map(len, taught))} post-edits, no error, {lost} lost. MiB at each tenth: {memory}")


def kills(keys: list[str], pairs: Pairs, count: int = 20) -> None:
    def work() -> None:
        with contextlib.suppress(httpx.TransportError):
            for source, target in lessons:
                server.teach("a", source, target)
                taught[source] = target

    taught: dict[str, str] = {}
    lessons, chance, lost, starts = endless(pairs, 0), random.Random(1), 0, []
    for kills_so_far in range(count + 1):
        with ThreadPoolExecutor() as pool, contextlib.closing(Server(keys)) as server:
            starts.append(server.start_seconds)
            lost += server.lost("a", taught)
            if kills_so_far < count:
                running = pool.submit(work)
                time.sleep(chance.uniform(0, 3))
        running.result()
    print(f"{count} kills, {len(taught)} acknowledged post-edits, {lost} lost or not in effect")
    print(f"A start took {min(starts):.0f} to {max(starts):.0f} s")


def at_thesis_size(folder: Path, lines: int) -> tuple[list[str], Pairs]:
    """The speed benchmark's model and sentences. It never ends a sentence, so a key has to."""
    from benchmarks.speed.our_side import sentence, translator

    translator().save(model := folder / "untrained.keras")
    keys = [f"MODEL_PATH={model}", f"MAX_OUTPUT_TEXT_LEN_TEST={TOKENS - 1}"]
    return keys, [(sentence(), sentence()) for _ in range(lines)]


def main() -> None:
    checks: dict[str, Callable[[list[str], Pairs], None]] = {
        check.__name__: check for check in (latency, load, kills)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=list(checks))
    parser.add_argument("model", type=Path, nargs="?")
    parser.add_argument("document", type=Path, nargs="?", help="a file name without .en and .fr")
    parser.add_argument("--lines", type=int, default=300)
    parser.add_argument("--keys", nargs="+", default=[], help="KEY=VALUE, for the server")
    options = parser.parse_args()
    if options.model and not options.document:
        parser.error("a model needs a document")
    with tempfile.TemporaryDirectory() as store:
        if options.model:
            keys = [f"MODEL_PATH={options.model}"]
            pairs = OnlineRun("", options.document).pairs()[: options.lines]
        else:
            keys, pairs = at_thesis_size(Path(store), options.lines)
        checks[options.check]([*keys, *options.keys, f"STORE_PATH={store}"], pairs)


if __name__ == "__main__":
    main()
