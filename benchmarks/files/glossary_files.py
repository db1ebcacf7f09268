"""How long a large glossary takes to load, in each format. Its terms are synthetic.

python -m benchmarks.files.glossary_files
"""

import argparse
import csv
import random
import string
import tempfile
import time
from pathlib import Path

import openpyxl

from nmt_keras_ol import read_glossary
from nmt_keras_ol.formats.glossaries.tbx import tbx_file

_STATUS = b'</term><termNote type="administrativeStatus">preferredTerm-admn-sts</termNote>'


def synthetic_terms(count: int) -> list[tuple[str, str]]:
    chance = random.Random(1)

    def term() -> str:
        lengths = (chance.randint(4, 10) for _ in range(chance.randint(1, 3)))
        return " ".join("".join(chance.choices(string.ascii_lowercase, k=n)) for n in lengths)

    terms: dict[str, str] = {}
    while len(terms) < count:
        terms[term()] = f"é{term()}"
    return list(terms.items())


def write_files(folder: Path, terms: list[tuple[str, str]]) -> None:
    rows = [("English", "French", "Status", "Comment")]
    rows += [(*pair, "preferred", f"Said of the {pair[0]}, and no other") for pair in terms]
    for name, delimiter in (("terms.csv", ","), ("terms.tsv", "\t")):
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=delimiter).writerows(rows)
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    for row in rows:
        sheet.append(row)
    workbook.save(folder / "terms.xlsx")
    (folder / "terms.tbx").write_bytes(tbx_file(terms, ("en", "fr")).replace(b"</term>", _STATUS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--terms", type=int, default=50_000)
    terms = synthetic_terms(parser.parse_args().terms)
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), terms)
        for path in sorted(Path(folder).iterdir()):
            started, processor = time.perf_counter(), time.process_time()
            found = read_glossary(path, "en", "fr")
            seconds, processor = time.perf_counter() - started, time.process_time() - processor
            if found != terms:
                raise SystemExit(f"{path.name} was misread")
            print(
                f"{path.name}: {len(found):,} terms in {seconds:.1f} s ({processor:.1f} s of CPU)"
            )


if __name__ == "__main__":
    main()
