"""How the time for one segment grows with its tags or spaces. It needs no model.

python -m benchmarks.files.long_segments documents [--size 300] [--only docx]
python -m benchmarks.files.long_segments bilingual [--size 1000] [--only tmx]

A document's segment is read, has its marks hidden and put back, and is written. A bilingual file is
read, its pairs are exported as TMX, and its segment is written again. Each is done at that size and
at ten times that size. Times are the processor's, and the least of several runs.
"""

import argparse
import functools
import gc
import io
import time
from collections.abc import Callable

import docx

from nmt_keras_ol.formats.bilingual.base import Filling
from nmt_keras_ol.formats.bilingual.tmx import tmx_file
from nmt_keras_ol.formats.pair_files import open_document
from nmt_keras_ol.markup import blocks, marks, segmentation
from nmt_keras_ol.markup.markup import Markup
from nmt_keras_ol.markup.placement import restore

LANGUAGES = ("en", "fr")
MOST_GROWTH = 15
SPACES_A_TAG = 5  # So 3,000 tags go with 15,000 spaces.
CUE = "1\n00:00:01,000 --> 00:00:02,000\n"


def row(part: str, start: str = "") -> Callable[[int], bytes]:
    def content(size: int) -> bytes:
        parts = (part.replace("#", str(number)) for number in range(size))
        return f"{start}Open {''.join(parts)}the door.\n".encode()

    return content


def word_file(*runs: tuple[str, bool]) -> Callable[[int], bytes]:
    def content(size: int) -> bytes:
        document, output = docx.Document(), io.BytesIO()
        paragraph = document.add_paragraph("Open ")
        for text, is_bold in runs * size:
            paragraph.add_run(text).bold = is_bold
        document.save(output)
        return output.getvalue()

    return content


SPACES = " " * SPACES_A_TAG
DOCUMENTS = {
    "bold.docx": word_file(("red", True), (" and ", False)),
    "runs.docx": word_file(("red and ", False)),
    "spaces.docx": word_file((SPACES, False)),
    "bold.html": row("<b>red</b> and "),
    "links.html": row('<a href="#">red</a> and '),
    "pictures.html": row('<img src="#">'),
    "code.html": row("<code>red</code> and "),
    "unclosed.html": row("<span>red "),
    "powers.html": row("<sup>2"),
    "breaks.html": row("red<br>and "),
    "in-a-word.html": row("r<b>e</b>d "),
    "spaces.html": row(SPACES),
    "bold.md": row("**red** and "),
    "links.md": row("[red](#) and ![blue](#) "),
    "code.md": row("<kbd>red "),
    "signs.md": row("\\*red\\* {name} "),
    "lines.md": row("red\n{% if a %}\n"),
    "spaces.md": row(SPACES),
    "bold.srt": row("<b>red</b> and ", CUE),
    "unclosed.srt": row("<b>red <rt>", CUE),
    "spaces.srt": row(SPACES, CUE),
    "spaces.vtt": row("\xa0" * SPACES_A_TAG, f"WEBVTT\n\n{CUE}"),
    "bold.txt": row("<b>red</b> and "),
    "blocks.txt": row("<p>red &amp; blue\n</p>"),
    "unclosed.txt": row('<red> <i translate="no"> <!-- '),
    "placeholders.txt": row("%s and {name#} "),
    "entities.txt": row("caf&eacute; &amp; "),
    "sentences.txt": row("<b>it</b>. Open "),
    "spaces.txt": row(SPACES),
}
# Round a source and its target
FILES = {
    "xlf": "<xliff><trans-unit><source>{}</source><target>{}</target></trans-unit></xliff>",
    "tmx": "<tmx><tu><tuv lang='en'><seg>{}</seg></tuv>"
    "<tuv lang='fr'><seg>{}</seg></tuv></tu></tmx>",
    "po": 'msgid "{}"\nmsgstr "{}"\n',
    "csv": "en,fr\n{},{}\n",
}
# What the segment repeats, with # for a running number
PARTS = [
    ("xlf", '<x id="#"/>a '),
    ("xlf", '<g id="#">a</g> '),
    ("xlf", '<sc id="#"/>a<ec startRef="#"/> '),
    ("tmx", '<ph x="#"/>a '),
    ("tmx", "<ph>\\code#</ph>a "),
    ("tmx", '<bpt i="#">\\b</bpt>a<ept i="#">\\b0</ept> '),
    ("tmx", '<bpt i="#">&lt;b#></bpt>a<ept i="#">&lt;/b#></ept> '),
    ("po", "<b#>a</b#> "),
    ("csv", "<b#>a</b#> "),
    *((ending, " " * 50) for ending in FILES),
]


def bilingual_file(ending: str, part: str) -> Callable[[int], bytes]:
    def content(size: int) -> bytes:
        parts = [part.replace("#", str(number)) for number in range(size)]
        source, target = f"Go {''.join(parts)}on", f"Va {''.join(parts[::-1])}là"
        return FILES[ending].format(source, target).encode()

    return content


BILINGUAL = {f"{part[:25]!r}.{ending}": bilingual_file(ending, part) for ending, part in PARTS}


def translated(source: str) -> str:
    """What is done round a model, for one that adds a word."""
    marks.blanked.cache_clear()
    list(blocks.segment_spans(blocks.unwrapped_html(source)))
    segmentation.sentence_spans(source, "en")
    segmentation.clauses(source, 100)
    markup = Markup.of(source, "en")
    translation = restore(markup, f"Voici {markup.plain}", lambda: None)
    markup.hide(translation)
    blocks.escaped_as_html(translation)
    return blocks.wrapped_like(source, translation)


def translate_file(name: str, content: bytes) -> None:
    if name.endswith(".txt"):  # As a request brings it
        translated(content.decode())
        return
    document = open_document(content, name, LANGUAGES, "utf-8")
    texts = [translated(entry.source) for entry in document.entries]
    document.filled({n: Filling(text, False) for n, text in enumerate(texts)})
    # Tags that a translator has spoilt are mended.
    document.filled({n: Filling(text.replace("</", "<"), False) for n, text in enumerate(texts)})


def rewrite_pairs(name: str, content: bytes) -> None:
    document = open_document(content, f"a.{name.rpartition('.')[2]}", LANGUAGES, "utf-8")
    tmx_file(document.pairs(), LANGUAGES)
    document.filled({0: Filling(f"{document.entries[0].target} !", True)})


def seconds(work: Callable[[], None], runs: int) -> float:
    times = []
    for _ in range(runs):
        gc.collect()
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def main() -> None:
    kinds = {  # The cases, the work, and the default size and runs
        "documents": (DOCUMENTS, translate_file, 300, 3),
        "bilingual": (BILINGUAL, rewrite_pairs, 1000, 5),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=list(kinds))
    parser.add_argument("--size", type=int)
    parser.add_argument("--runs", type=int)
    parser.add_argument("--only", default="", help="a part of the names of the cases")
    options = parser.parse_args()
    cases, work, size, runs = kinds[options.kind]
    size, runs = options.size or size, options.runs or runs
    translated("Warm <b>up</b>.")
    gc.freeze()
    growths = []
    for name in (name for name in cases if options.only in name):
        short, long = (
            seconds(functools.partial(work, name, cases[name](n * size)), runs) for n in (1, 10)
        )
        growths.append(long / short)
        print(f"{name:32} {short:8.4f} s {long:8.4f} s {growths[-1]:6.1f} times", flush=True)
    print(f"At most {max(growths):.1f} times, where {MOST_GROWTH} are allowed")


if __name__ == "__main__":
    main()
