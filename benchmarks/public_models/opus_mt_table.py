"""Makes the table from which MODEL_PATH=opus-mt chooses, out of the scores on the model cards.

python -m benchmarks.public_models.opus_mt_table SCORES.tsv

SCORES.tsv has a row for each model and pair, and the columns source, target, model and
tatoeba_chrf (from 0 to 1, or empty).
"""

import argparse
import csv
import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from nmt_keras_ol.hub.pairs import OWN_NAMES, TABLE, table_code
from nmt_keras_ol.text.corpus import write_lines

USABLE = 0.4
# chrF is far lower in these scripts, so a model is held against the best that writes the language.
OWN_SCALE, SHARE_OF_THE_BEST = ("ja", "ko", "zh"), 2 / 3
TOO_GOOD = 0.9  # Such a score comes from a test of a sentence or two.
# It loses to each narrower model on the large tests, so where it wins, a tiny test is the cause.
LAST_RESORT = "opus-mt-ine-ine"
KEPT = 3  # The others stand in if the hub no longer has the first.
GROUPS = {"hbs": ("bs", "hr", "sr"), "sh": ("bs", "hr", "sr"), "nor": ("nb", "nn")}
CREDIT = (
    "# Each pair's usable OPUS-MT models, best first. Most names lack their opus-mt- here.",
    "# Ranked by the scores that Helsinki-NLP's model cards state (huggingface.co/Helsinki-NLP),",
    "# on test sets from the Tatoeba project (tatoeba.org). Made by",
    "# benchmarks/public_models/opus_mt_table.py.",
)


def table(rows: Iterable[Mapping[str, str]]) -> dict[str, list[str]]:
    scores = [(row, float(row["tatoeba_chrf"] or 0)) for row in rows]
    least = {
        language: SHARE_OF_THE_BEST * best
        for language in OWN_SCALE
        if (best := max((s for r, s in scores if table_code(r["target"]) == language), default=0))
    }
    ranks: dict[str, list[tuple[int, bool, float, str]]] = defaultdict(list)
    for row, score in scores:
        model, sides = row["model"], (row["source"], row["target"])
        for source, target in itertools.product(*map(_languages, sides)):
            is_usable = least.get(target, USABLE) <= score < TOO_GOOD
            if source != target and (is_usable or _is_own(model, source, target)):
                first = [name.format(source, target) for name in OWN_NAMES]
                place = [*first, model].index(model) + (model == LAST_RESORT)
                # A score of the language itself says more than that of its group.
                of_a_group = any(side in GROUPS for side in sides)
                ranks[f"{source}-{target}"].append((place, of_a_group, -score, model))
    return {
        pair: list(dict.fromkeys(rank[-1] for rank in sorted(ranks[pair])))[:KEPT]
        for pair in sorted(ranks)
    }


def _languages(code: str) -> tuple[str, ...]:
    return GROUPS.get(code, (table_code(code),))


def _is_own(model: str, source: str, target: str) -> bool:
    named = re.search(r"-([a-z]{2,3})-([a-z]{2,3})$", model)
    return bool(named and source in _languages(named[1]) and target in _languages(named[2]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scores", type=Path)
    with parser.parse_args().scores.open(encoding="utf-8", newline="") as file:
        made = table(csv.DictReader(file, delimiter="\t"))
    lines = (
        f"{pair}\t{' '.join(model.removeprefix('opus-mt-') for model in models)}"
        for pair, models in made.items()
    )
    write_lines(TABLE, [*CREDIT, *lines])
    print(f"{len(made):,} pairs and {len({*itertools.chain(*made.values())}):,} models: {TABLE}")


if __name__ == "__main__":
    main()
