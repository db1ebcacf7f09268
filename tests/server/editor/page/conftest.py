"""Tests of the page, in chromium. Each has a profile of its own on one server.

PAGE_SERVER=late runs them all with every answer 500 ms late. With PAGE_SERVER=stopped, the server
stops in each when it has taken the first edit, and starts again without having answered.
"""

import itertools
import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.server.editor.page.tab import Tab
from tests.server.word_for_word import LiveServer

_numbers = itertools.count()


@pytest.fixture(scope="package")
def browser():
    # With no window round the page, the shell takes far less time.
    if not (program := shutil.which("chromium-headless-shell") or shutil.which("chromium")):
        pytest.skip("the page needs chromium on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program)
        yield launched.new_context(viewport={"width": 1280, "height": 800})
        launched.close()


@pytest.fixture(scope="package")
def live_server(tmp_path_factory):
    server = LiveServer(tmp_path_factory.mktemp("store"))
    yield server
    server.stop()


@pytest.fixture
def server(live_server, request):
    condition = getattr(request, "param", None) or os.environ.get("PAGE_SERVER", "prompt")
    assert condition in ("prompt", "late", "stopped")
    live_server.delay = 0.5 if condition == "late" else 0
    live_server.crash_at = "/edits$" if condition == "stopped" else None
    yield live_server
    live_server.settle()


@pytest.fixture
def new_tab(browser, server):
    """A new tab costs chromium a window and two processes, so the last test's serve again."""
    profile, tabs = f"client-{next(_numbers)}", []
    idle = list(browser.pages)

    def new_tab():
        tabs.append(Tab(idle.pop() if idle else browser.new_page(), server, profile))
        return tabs[-1]

    yield new_tab
    server.settle()
    for tab in tabs:
        tab.leave()
    for tab in tabs:
        assert not tab.faults
        assert all(url.removeprefix("blob:").startswith(server.url) for url in tab.requests)


@pytest.fixture
def tab(new_tab):
    return new_tab()
