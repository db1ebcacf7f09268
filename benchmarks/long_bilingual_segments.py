"""How the time for one segment of a bilingual file grows with its tags or spaces.

python benchmarks/long_bilingual_segments.py [--size 1000]

Each file is read, its pairs are listed and exported as TMX, and its segment is written again: once
at that size, and once at ten times that size. Times are the processor's, and the least of five.
"""

import argparse
import gc
import time

from nmt_keras_ol.formats.bilingual.base import Filling
from nmt_keras_ol.formats.bilingual.tmx import tmx_file
from nmt_keras_ol.formats.pair_files import open_document

LANGUAGES = ("en", "fr")
MOST_GROWTH = 15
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


def seconds(ending: str, part: str, size: int) -> float:
    parts = [part.replace("#", str(number)) for number in range(size)]
    content = FILES[ending].format(f"Go {''.join(parts)}on", f"Va {''.join(parts[::-1])}là")
    times = []
    for _ in range(5):
        gc.collect()
        start = time.process_time()
        document = open_document(content.encode(), f"a.{ending}", LANGUAGES, "utf-8")
        tmx_file(document.pairs(), LANGUAGES)
        document.filled({0: Filling(f"{document.entries[0].target} !", True)})
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1000)
    size, growths = parser.parse_args().size, []
    for ending, part in PARTS:
        short, long = seconds(ending, part, size), seconds(ending, part, 10 * size)
        growths.append(long / short)
        print(f"{ending:3} {short:.4f} s {long:.4f} s {long / short:5.1f}x  {part[:25]!r}")
    print(f"At most {max(growths):.1f} times as long. The target is {MOST_GROWTH}.")


if __name__ == "__main__":
    main()
