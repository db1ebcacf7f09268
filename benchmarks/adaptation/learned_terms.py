"""The terms that are in force after a document's post-edits, to be read and judged.

python -m benchmarks.adaptation.learned_terms MODEL.keras CORPUS/test --lines 500 --store FOLDER
"""

import argparse
from pathlib import Path

from benchmarks.online_runs import OnlineRun, results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("document", type=Path, help="the files' name without the language")
    parser.add_argument("--store", type=Path, required=True, help="keeps each finished run")
    parser.add_argument("--lines", type=int, default=500)
    options = parser.parse_args()
    cell = OnlineRun("MEMORY=True", options.document, limit=options.lines)
    terms = results(options.model, [cell], options.store)[cell]["terms"]
    print(*sorted(terms, key=str.lower), f"{len(terms)} terms", sep="\n")


if __name__ == "__main__":
    main()
