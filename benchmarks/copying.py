"""What the rules of copying achieve with a model: changed numbers, and text in capitals.

python benchmarks/copying.py numbers MODEL.keras CORPUS/test
python benchmarks/copying.py capitals MODEL.keras CORPUS/test
"""

import argparse
import random
import re
from pathlib import Path

import sacrebleu

from nmt_keras_ol import Translator
from nmt_keras_ol.text.corpus import iterate_lines

Pairs = list[tuple[str, str]]
_DIGITS = re.compile(r"\d+")


def with_other_numbers(source: str, post_edit: str, chance: random.Random) -> tuple[str, set[str]]:
    """Each run of digits becomes one that neither side had. Also returns the new ones."""
    taken, changes = set(_DIGITS.findall(f"{source} {post_edit}")), {}
    for old in dict.fromkeys(_DIGITS.findall(source)):
        length = len(old)
        while (new := str(chance.randrange(max(2, 10 ** (length - 1)), 10**length))) in taken:
            length += chance.random() < 0.05  # One digit may have no free value left.
        changes[old] = new
        taken.add(new)
    return _DIGITS.sub(lambda run: changes[run[0]], source), set(changes.values())


def digit_runs(text: str) -> set[str]:
    """10 000 counts as 10 and 000, and also as 10000."""
    ungrouped = re.sub(r"(?<=\d)[\s,.](?=\d{3})", "", text)
    return set(_DIGITS.findall(f"{text} {ungrouped}"))


def numbers(translator: Translator, pairs: Pairs) -> None:
    translator.remember(pairs)
    chance = random.Random(1)
    kinds: dict[str, list[tuple[str, str, set[str]]]] = {}
    for source, post_edit in pairs:
        if old := set(_DIGITS.findall(source)):
            has_all = old <= digit_runs(post_edit)
            kind = "has every number of its source" if has_all else "lacks one, or spells it"
            asked = source, *with_other_numbers(source, post_edit, chance)
            kinds.setdefault(kind, []).append(asked)
    print("| The taught translation | Sentences | All new numbers | An old number |")
    print("|---|--:|--:|--:|")
    for kind, rows in sorted(kinds.items()):
        found = translator.translate([changed for _, changed, _ in rows])
        right = stale = 0
        for (source, changed, new), translation in zip(rows, found, strict=True):
            # The groups of 21 500 are no numbers of their own, if the source has 21500.
            runs = set(_DIGITS.findall(translation))
            written = {run for run in runs if not any(len(n) > 3 and run in n for n in new)}
            is_right = all(n in digit_runs(translation) for n in new)
            is_stale = bool(written & set(_DIGITS.findall(source)))
            right, stale = right + is_right, stale + is_stale
            if is_stale or not is_right:
                print(f"<!-- {changed} => {translation} -->")
        print(f"| {kind} | {len(rows)} | {100 * right / len(rows):.1f}% | {stale} |")


def capitals(translator: Translator, pairs: Pairs) -> None:
    sources, references = zip(*pairs, strict=True)
    print("| Source | BLEU | BLEU, ignoring case |\n|---|--:|--:|")
    for name, change in (("As written", str), ("In capitals", str.upper)):
        found = translator.translate(list(map(change, sources)))
        wanted = [list(map(change, references))]
        scores = (sacrebleu.corpus_bleu(found, wanted, lowercase=low) for low in (False, True))
        print(f"| {name} |", *(f"{bleu.score:.2f} |" for bleu in scores))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["numbers", "capitals"])
    parser.add_argument("model", type=Path)
    parser.add_argument("document", help="the files' name without the language")
    options = parser.parse_args()
    translator = Translator.load(options.model)
    languages = translator.source_language, translator.target_language
    sides = (iterate_lines(Path(f"{options.document}.{language}")) for language in languages)
    measure = numbers if options.measure == "numbers" else capitals
    measure(translator, list(zip(*sides, strict=True)))


if __name__ == "__main__":
    main()
