"""How soon the page opens a long document, and how soon it shows a key. Needs chromium.

python -m benchmarks.server.editor MODEL.keras CORPUS/train
"""

import argparse
import contextlib
import itertools
import shutil
import tempfile
import time
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.online_runs import OnlineRun
from benchmarks.server.serving import Pairs, Server

OPENINGS, TYPED_SEGMENTS, KEY_PAUSE_MS = 5, 8, 100
# From a key's own time stamp to the first task after the frame that shows it
TIME_KEYS = """() => {
    window.lags = [];
    addEventListener("keydown", ({ key, timeStamp }) => requestAnimationFrame(() => {
        const channel = new MessageChannel();
        channel.port1.onmessage = () => lags.push([key, performance.now() - timeStamp]);
        channel.port2.postMessage(null);
    }), true);
}"""


def half_translated(pairs: Pairs) -> str:
    """So the page opens in the middle, and has every other segment to check."""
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


def wait_for_the_box(page: Page) -> None:
    page.wait_for_function("() => document.activeElement.id === 'target'")


def go_home(page: Page, url: str) -> None:
    page.goto(url)
    page.wait_for_selector("#pasted")
    page.wait_for_load_state("networkidle")


def time_openings(page: Page, url: str, file: Path) -> dict[str, list[float]]:
    """Each until the box takes keys."""
    new, again = [], []
    for _ in range(OPENINGS):
        go_home(page, url)
        started = time.perf_counter()
        page.set_input_files("#file", file)
        wait_for_the_box(page)
        new.append(1000 * (time.perf_counter() - started))
        page.wait_for_load_state("networkidle")
        go_home(page, url)
        started = time.perf_counter()
        page.locator("#documents a").first.click()
        wait_for_the_box(page)
        again.append(1000 * (time.perf_counter() - started))
    return {"Opening the file": new, "Opening it again": again}


def time_keys(page: Page, targets: list[str]) -> dict[str, list[float]]:
    """While the server suggests, completes, checks and learns."""
    page.evaluate(TIME_KEYS)
    for target in targets:
        page.keyboard.type(target[:60], delay=KEY_PAUSE_MS)
        page.keyboard.press("Control+Enter")
    page.wait_for_selector("#connection.saved", timeout=300_000)
    lags = page.evaluate("lags")
    return {
        "A typed key": [lag for key, lag in lags if len(key) == 1],
        "Confirming, to the next segment": [lag for key, lag in lags if key == "Enter"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("document", type=Path, help="a file name without .en and .fr")
    parser.add_argument("--segments", type=int, default=5000)
    options = parser.parse_args()
    lines = itertools.cycle(OnlineRun("", options.document).pairs())
    pairs = list(itertools.islice(lines, options.segments))
    with contextlib.ExitStack() as stack:
        store = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = Server([f"MODEL_PATH={options.model}", f"STORE_PATH={store}"])
        stack.callback(server.close)
        chromium = stack.enter_context(sync_playwright()).chromium
        page = chromium.launch(executable_path=shutil.which("chromium")).new_page()
        (file := store / "long.xlf").write_text(half_translated(pairs), encoding="utf-8")
        waits = time_openings(page, server.url, file)
        to_type = pairs[len(pairs) // 2 :][:TYPED_SEGMENTS]
        waits |= time_keys(page, [target for _, target in to_type])
        print(page.inner_text("#progress"))
    for name, times in waits.items():
        median, high, most = np.percentile(times, [50, 95, 100])
        print(
            f"{name}, {len(times)} times: median {median:.0f} ms, "
            f"95th percentile {high:.0f} ms, at most {most:.0f} ms"
        )


if __name__ == "__main__":
    main()
