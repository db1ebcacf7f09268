"""How soon the page shows a key and a confirmation, in a short document and in a long one.

python -m benchmarks.server.editor MODEL.keras CORPUS/train

It needs chromium. Both documents have the same sentences where the typing is, and take turns.
"""

import argparse
import contextlib
import itertools
import shutil
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.online_runs import OnlineRun
from benchmarks.server.serving import Pairs, Server

SIZES = (500, 5000)
ROUNDS, TYPED_SEGMENTS, TYPED_KEYS, KEY_PAUSE_MS = 4, 4, 20, 100
Waits = dict[str, list[float]]
# From a key's own time stamp to the first task after the frame that shows it
TIME_KEYS = """() => {
    window.lags = [];
    addEventListener("keydown", ({ key, timeStamp }) => requestAnimationFrame(() => {
        const channel = new MessageChannel();
        channel.port1.onmessage = () => lags.push([key, performance.now() - timeStamp]);
        channel.port2.postMessage(null);
    }), true);
    window.ticks = [];
    addEventListener("keydown", ({ key, timeStamp }) => {
        if (key !== "Enter") return;
        const row = document.querySelector(".row.active");
        const observer = new MutationObserver(() => {
            if (!row.matches("[data-state=confirmed]:not(.waiting)")) return;
            ticks.push(performance.now() - timeStamp);
            observer.disconnect();
        });
        observer.observe(row, { attributes: true });
    }, true);
}"""


def half_translated(pairs: Pairs, size: int) -> str:
    """The middle of `pairs`. The page opens half-way through, and has that half to check."""
    pairs = pairs[(len(pairs) - size) // 2 :][:size]
    units = []
    for number, (source, target) in enumerate(pairs):
        is_done = number < len(pairs) // 2
        done = f'<target state="translated">{escape(target)}</target>' if is_done else ""
        units.append(
            f'<trans-unit id="{number}"><source>{escape(source)}</source>{done}</trans-unit>'
        )
    return (
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2"><file original="a" '
        f'datatype="plaintext" source-language="en" target-language="fr"><body>{"".join(units)}'
        "</body></file></xliff>"
    )


def time_opening(page: Page, url: str, document: str) -> float:
    """Until the box takes keys. It then waits for the check of the whole document."""
    page.goto("about:blank")
    with page.expect_response("**/checks", timeout=300_000):
        started = time.perf_counter()
        page.goto(f"{url}#{document}")
        page.wait_for_function("() => document.activeElement.id === 'target'")
        return 1000 * (time.perf_counter() - started)


def time_keys(page: Page, targets: list[str]) -> Waits:
    """While the server suggests, completes, checks and learns."""
    page.evaluate(TIME_KEYS)
    for target in targets:
        page.wait_for_function("() => document.activeElement.value", timeout=300_000)
        page.keyboard.type(target[:TYPED_KEYS], delay=KEY_PAUSE_MS)
        page.keyboard.press("Control+Enter")
    page.wait_for_function("() => document.activeElement.value", timeout=300_000)
    lags = page.evaluate("lags")
    return {
        "A key, to the frame that shows it": [lag for key, lag in lags if len(key) == 1],
        "Confirming, to the next segment's box": [lag for key, lag in lags if key == "Enter"],
        "Confirming, to the server's tick": page.evaluate("ticks"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("document", type=Path, help="a file name without .en and .fr")
    options = parser.parse_args()
    lines = itertools.cycle(OnlineRun("", options.document).pairs())
    pairs = list(itertools.islice(lines, max(SIZES)))
    targets = [target for _, target in pairs[len(pairs) // 2 :]]
    waits: dict[int, Waits] = {size: defaultdict(list) for size in SIZES}
    with contextlib.ExitStack() as stack:
        store = stack.enter_context(tempfile.TemporaryDirectory())
        server = Server([f"MODEL_PATH={options.model}", f"STORE_PATH={store}"])
        stack.callback(server.close)
        chromium = stack.enter_context(sync_playwright()).chromium
        page = chromium.launch(executable_path=shutil.which("chromium")).new_page()
        documents = {
            size: server.ask(
                "POST", f"p/{size}/api/documents?name=a.xlf", content=half_translated(pairs, size)
            )["id"]
            for size in SIZES
        }
        for turn in range(ROUNDS):
            for size in SIZES[:: -1 if turn % 2 else 1]:
                opening = time_opening(page, f"{server.url}p/{size}/", documents[size])
                waits[size]["Opening it"].append(opening)
                typed = targets[turn * TYPED_SEGMENTS :][:TYPED_SEGMENTS]
                for name, times in time_keys(page, typed).items():
                    waits[size][name] += times
    print(f"Median and 95th percentile in ms, with {SIZES[0]} segments and with {SIZES[1]}")
    for name, times in waits[SIZES[0]].items():
        short, long = (np.percentile(waits[size][name], [50, 95]) for size in SIZES)
        print(
            f"{name}, {len(times)} times: {short[0]:.0f} and {short[1]:.0f}; "
            f"{long[0]:.0f} and {long[1]:.0f}; ratio of medians {long[0] / short[0]:.2f}"
        )


if __name__ == "__main__":
    main()
