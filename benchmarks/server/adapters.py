"""What the adapters give a server with a Transformer. Run it on an idle Linux machine.

python -m benchmarks.server.adapters clients MODEL.keras CORPUS/shift-dev
python -m benchmarks.server.adapters undo MODEL.keras CORPUS/train --lines 3000
python -m benchmarks.server.adapters step MODEL.keras CORPUS/shift-dev --main OTHER_CHECKOUT/main.py
python -m benchmarks.server.adapters imported MODEL.keras CORPUS/test --memory CORPUS/memory

With --main, `step` compares with that version, and the others run it in place of this one.
"""

import argparse
import csv
import io
import itertools
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import sacrebleu

from benchmarks.online_runs import OnlineRun
from benchmarks.server.serving import MAIN, Pairs, Server, endless
from nmt_keras_ol.server.store.database import Database
from nmt_keras_ol.server.store.journal import Journal
from nmt_keras_ol.server.store.layout import JOURNAL, SERVER_FOLDER
from nmt_keras_ol.server.store.records import NewRecord
from nmt_keras_ol.text.corpus import iterate_lines, write_lines

CLIENTS, TURNS = 12, 20


def seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def started(options: argparse.Namespace, store: Path) -> closing[Server]:
    keys = [f"MODEL_PATH={options.model.resolve()}", f"STORE_PATH={store}"]
    return closing(Server(keys, options.main))


def as_table(pairs: Pairs) -> str:
    csv.writer(table := io.StringIO()).writerows([("en", "fr"), *pairs])
    return table.getvalue()


def clients(options: argparse.Namespace, pairs: Pairs, store: Path) -> None:
    """A wait is for a post-edit and the next translation. All clients have the same text."""

    def turn(profile: str, number: int) -> None:
        server.teach(profile, *pairs[number])
        server.translate(profile, pairs[number + 1][0])

    def waits(profiles: list[str]) -> list[float]:
        for profile in profiles:
            server.translate(profile, pairs[0][0])
        return [seconds(turn, profile, n) for n in range(TURNS) for profile in profiles]

    with started(options, store) as server:
        alone, together = waits(["alone"]), waits(list(map(str, range(CLIENTS))))
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        [peak] = re.findall(r"VmHWM:\s*(\d+)", status)
        server.process.terminate()  # It writes every profile's snapshot.
        server.process.wait()
    one, many = statistics.fmean(alone), statistics.fmean(together)
    disk = sum(path.stat().st_size for path in store.rglob("*"))
    print(f"Mean wait: {one:.2f} s alone, {many / one:.2f} times that with {CLIENTS} clients")
    print(f"At most {int(peak) / 2**20:.2f} GiB of RAM; {disk / 2**30:.2f} GiB of disk")


def undo(options: argparse.Namespace, pairs: Pairs, store: Path) -> None:
    """The oldest post-edit. To save hours, the journal is given each one's hypothesis."""

    def behind() -> int:
        return int(server.ask("GET", "api/status")["behind"])

    def suggestions() -> float:
        return statistics.median(seconds(server.translate, "default", s) for s, _ in pairs[-9:])

    with started(options, store):
        taught = list(itertools.islice(endless(pairs, 0), options.lines))
    taught[0] = taught[0][0], "Le zèbre dort."  # No model writes this unless it remembers it.
    with Database(store / SERVER_FOLDER / JOURNAL, None) as database:
        journal = Journal(database)
        [first, *_] = journal.append("default", [NewRecord(*p, p[1], "suggest") for p in taught])
        for record in journal.to_train("default"):
            journal.hypotheses.keep(record.with_hypothesis(record.target, ()))
    with started(options, store) as server:
        while behind():
            time.sleep(1)
        idle, route = suggestions(), f"api/post-edits/{first}"
        print("Remembered:", server.translate("default", taught[0][0]) == taught[0][1])
        print(f"Undo: {seconds(server.ask, 'DELETE', route):.2f} s")
        print("Still remembered:", server.translate("default", taught[0][0]) == taught[0][1])
        print(f"A suggestion: {suggestions() / idle:.1f} times {idle:.2f} s, {behind()} behind")
        print(f"Redo: {seconds(server.ask, 'POST', f'{route}/redo'):.2f} s, {behind()} behind")


def step(options: argparse.Namespace, pairs: Pairs, store: Path) -> None:
    """The median update of MODE=online, with all weights in one version and an adapter in this."""
    files = store / "text.en", store / "text.fr"
    for path, lines in zip(files, zip(*pairs[: options.lines], strict=True), strict=True):
        write_lines(path, lines)
    keys = [f"MODEL_PATH={options.model.resolve()}", f"STORE_PATH={store}", "MODE=online"]
    keys += [f"SOURCE_FILE={files[0]}", f"REFERENCE_FILE={files[1]}", "BEAM_SIZE=1", "VERBOSE=0"]
    for main, own in ((options.main, []), (MAIN, ["ONLINE_ADAPTER=True"])):
        subprocess.run([sys.executable, main, *keys, *own], check=True, capture_output=True)
        rows = csv.DictReader(iterate_lines(store / "online-trace.tsv"), delimiter="\t")
        median = statistics.median(float(row["update_ms"]) for row in rows)
        print(main, *own, f"{median:.0f} ms", flush=True)


def imported(options: argparse.Namespace, pairs: Pairs, store: Path) -> None:
    """The document is opened, the memory is imported and learned, and then it is post-edited."""
    pairs, shown = pairs[: options.lines], []
    with started(options, store) as server:
        table = as_table([(source, "") for source, _ in pairs])
        added = server.ask("POST", "api/documents?name=a.csv", content=table)
        server.ask("GET", f"api/documents/{added['id']}")
        table, begun = as_table(OnlineRun("", options.memory).pairs()), time.monotonic()
        server.http.post("api/import?name=memory.csv", content=table).raise_for_status()
        time.sleep(10)
        while "training" in server.ask("GET", "api/status"):
            time.sleep(1)
        print(f"The import was learned within {time.monotonic() - begun:.0f} s", flush=True)
        for source, target in pairs:
            shown.append(server.translate("default", source))
            server.teach("default", source, target)
    if options.output:
        write_lines(options.output, shown)
    print(sacrebleu.corpus_bleu(shown, [[target for _, target in pairs]]))


def main() -> None:
    checks = {check.__name__: check for check in (clients, undo, step, imported)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=list(checks))
    parser.add_argument("model", type=Path)
    parser.add_argument("document", type=Path, help="a file's name without .en and .fr")
    parser.add_argument("--lines", type=int, default=300, help="for all but clients")
    parser.add_argument("--memory", type=Path, help="what imported imports, named as the document")
    parser.add_argument("--output", type=Path, help="for the translations of imported")
    parser.add_argument("--main", type=Path, default=MAIN, help="another version's main.py")
    options = parser.parse_args()
    if options.check == "imported" and not options.memory:
        parser.error("imported needs --memory")
    with tempfile.TemporaryDirectory() as store:
        checks[options.check](options, OnlineRun("", options.document).pairs(), Path(store))


if __name__ == "__main__":
    main()
