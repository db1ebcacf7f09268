"""The README, the changelog and the manual name only things that exist."""

import ast
import re
import textwrap
from functools import cache
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from nmt_keras_ol.settings.loading import KEYS
from nmt_keras_ol.settings.nmt_keras import FOREIGN_KEYS

ROOT = Path(__file__).parents[1]
DOCS, PACKAGE = ROOT / "docs", ROOT / "nmt_keras_ol"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.glob("*.md"))]
# A path that starts with one of these is in the checkout. One that starts with a folder of the
# package is there too if it names code, since the server's stored files are also under `server/`.
IN_THE_CHECKOUT = re.compile(
    r"(?<![\w/.-])(?:nmt_keras_ol|benchmarks|examples|tests|docs|\.ci)/[\w./-]*"
)
IN_THE_PACKAGE = re.compile(r"(?:\w+/)+(?:\w+\.py)?")
# Folders that a run writes, and one of NMT-Keras.
OTHER_FOLDERS = {"cells", "compiled", "corpora", "models", "resume", "saved_model", "utils"}
NOT_KEYS = {
    "KEY",  # Stands for any key.
    *("KERAS_BACKEND", "TF_CONFIG", "TF_CPP_MIN_LOG_LEVEL", "TF_ENABLE_ONEDNN_OPTS"),
    *("AXE_CORE", "PAGE_SERVER", "PAGE_WALKS"),
}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


@cache
def blocks_of(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def tokens_of(page):
    return [token for block in blocks_of(page) for token in block.children or [block]]


def anchors_of(page):
    """As GitHub makes them from the headings."""
    blocks = blocks_of(page)
    titles = [blocks[n + 1].content for n, each in enumerate(blocks) if each.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links_of(page):
    """The file and the anchor of each link or picture that stays in the project."""
    for token in tokens_of(page):
        link = token.attrs.get("href") or token.attrs.get("src")
        if link and "://" not in link:
            name, _, anchor = link.partition("#")
            yield (page.parent / name).resolve() if name else page, anchor


def code_of(page):
    """All that is set as code, but for Python."""
    kinds = ("code_inline", "code_block", "fence")
    return [t.content for t in tokens_of(page) if t.type in kinds and t.info != "python"]


def can_be_run(module):
    path = ROOT / module.replace(".", "/")
    return path.with_suffix(".py").is_file() or (path / "__main__.py").is_file()


@each_page
def test_links_and_anchors_resolve(page):
    dead = [
        f"{file.name}#{anchor}"
        for file, anchor in links_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]
    assert not dead


@each_page
def test_paths_exist(page):
    code = code_of(page)
    paths = [ROOT / path for text in code for path in IN_THE_CHECKOUT.findall(text)]
    paths += [
        PACKAGE / text
        for text in filter(IN_THE_PACKAGE.fullmatch, code)
        if not IN_THE_CHECKOUT.match(text) and text.split("/")[0] not in OTHER_FOLDERS
    ]
    assert not [path for path in paths if not path.exists() and path.name != "NAME.py"]


@each_page
def test_modules_can_be_run(page):
    modules = re.findall(r"python -m ([\w.]+)", "\n".join(code_of(page)))
    assert not [name for name in modules if not can_be_run(name) and "FOLDER" not in name]


@each_page
def test_keys_are_known(page):
    keys = re.findall(r"(?<![\w-])([A-Z][A-Z0-9_]*)=", "\n".join(code_of(page)))
    assert not set(keys) - {*KEYS, *FOREIGN_KEYS, *NOT_KEYS}


@each_page
def test_python_compiles(page):
    for token in tokens_of(page):
        if token.info == "python":
            ast.parse(textwrap.dedent(token.content), f"{page.name}, line {token.map[0] + 1}")


def test_the_first_page_lists_every_other():
    first = DOCS / "README.md"
    assert set(DOCS.glob("*.md")) - {file for file, _ in links_of(first)} <= {first}


def test_the_code_points_only_at_pages_that_exist():
    folders = (PACKAGE, ROOT / "benchmarks", ROOT / "examples")
    texts = (path.read_text(encoding="utf-8") for each in folders for path in each.rglob("*.py"))
    named = {name for text in texts for name in re.findall(r"\bdocs/[\w-]+\.md", text)}
    assert named and not [name for name in named if not (ROOT / name).is_file()]


def test_the_picture_has_every_part_and_none_imports_from_a_box_above():
    [picture] = [t.content for t in tokens_of(DOCS / "development.md") if t.info == "text"]
    boxes = [re.findall(r"(\w+)(?:/|\.py)", box) for box in re.split("[├╞]", picture)]
    depth = {part: number for number, box in enumerate(boxes) for part in box}
    files = [path for path in PACKAGE.rglob("*.py") if path != PACKAGE / "__init__.py"]
    part_of = {path: Path(path.relative_to(PACKAGE).parts[0]).stem for path in files}
    assert set(depth) == set(part_of.values())
    upward = [
        (path.name, imported)
        for path, part in part_of.items()
        for imported in re.findall(r"(?:from|import) nmt_keras_ol\.(\w+)", path.read_text("utf-8"))
        if depth[imported] < depth[part]
    ]
    assert not upward
