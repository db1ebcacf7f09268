"""What the rules of copying achieve with a model: changed numbers, and text in capitals.

python -m benchmarks.adaptation.copying numbers MODEL.keras CORPUS/test
python -m benchmarks.adaptation.copying capitals MODEL.keras CORPUS/test
"""

import argparse
import random
import re
import sys
from collections import Counter
from pathlib import Path

import sacrebleu

from nmt_keras_ol import Translator
from nmt_keras_ol.text.corpus import iterate_lines

Pairs = list[tuple[str, str]]
_DIGITS = re.compile(r"\d+")
_GROUP_SEPARATOR = re.compile(r"(?<=\d)[\s,.](?=\d{3}(?!\d))")


def with_other_numbers(source: str, post_edit: str, chance: random.Random) -> str:
    """Each run of digits becomes one that neither side had."""
    taken, changes = set(_DIGITS.findall(f"{source} {post_edit}")), {}
    for old in dict.fromkeys(_DIGITS.findall(source)):
        length = len(old)
        while (new := str(chance.randrange(max(2, 10 ** (length - 1)), 10**length))) in taken:
            length += chance.random() < 0.05  # One digit may have no free value left.
        changes[old] = new
        taken.add(new)
    return _DIGITS.sub(lambda run: changes[run[0]], source)


def digit_runs(text: str) -> Counter[str]:
    """10,000 and 10 000 count as 10000."""
    return Counter(_DIGITS.findall(_GROUP_SEPARATOR.sub("", text)))


def has_numbers_of(source: str, translation: str) -> bool:
    """Whether or not each side's spaces and commas part thousands."""
    written = {*digit_runs(translation), *_DIGITS.findall(translation)}
    return set(digit_runs(source)) <= written or set(_DIGITS.findall(source)) <= written


def numbers(translator: Translator, pairs: Pairs) -> None:
    translator.remember(pairs)
    chance, taught = random.Random(1), dict(pairs)
    kinds: dict[str, Pairs] = {}
    for source, post_edit in pairs:
        if (changed := with_other_numbers(source, post_edit, chance)) not in taught:
            has_all = has_numbers_of(source, post_edit)
            kind = "Has each number of its source" if has_all else "Lacks one, or spells it"
            kinds.setdefault(kind, []).append((source, changed))
    print("| The taught translation | Sentences | All new numbers | An old number |")
    print("|---|--:|--:|--:|")
    for kind, rows in sorted(kinds.items()):
        found = translator.translate([changed for _, changed in rows])
        right = stale = 0
        for (source, changed), translation in zip(rows, found, strict=True):
            # The 1 of "1 fois" for "once" is no old number, even if the source had another 1.
            old, for_words = digit_runs(source), digit_runs(taught[source]) - digit_runs(source)
            unexplained = digit_runs(translation) - for_words
            is_stale = any(run in old and run not in digit_runs(changed) for run in unexplained)
            is_right = has_numbers_of(changed, translation)
            right, stale = right + is_right, stale + is_stale
            if is_stale or not is_right:
                print(f"{changed}\n  {translation}", file=sys.stderr)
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
