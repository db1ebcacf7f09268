"""What a glossary does to a frozen model's translations, and what the check says of references.

python -m benchmarks.adaptation.glossary_terms MODEL.keras CORPUS/test \\
    benchmarks/adaptation/terms/glossary-de.tsv

No program can tell whether a form is right, so the changed sentences are printed, to be read.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from benchmarks.online_runs import OnlineRun
from nmt_keras_ol import Translator, read_glossary
from nmt_keras_ol.adaptation.terms.words import key_of
from nmt_keras_ol.text.dictionary import is_a_word


def missed(translator: Translator, source: str, translation: str) -> list[str]:
    [found] = translator.check([source], [translation])
    return [each.message for each in found if each.kind == "term"]


def report_translations(
    translator: Translator, sources: Sequence[str], frozen: Sequence[str]
) -> None:
    lines = list(zip(sources, frozen, translator.translate(sources), strict=True))
    lacking = [line for line in lines if missed(translator, *line[:2])]
    for source, old, new in lacking:
        print(source, old, new, *missed(translator, source, new), sep="\n    ")
    changed = sum(line[1] != line[2] for line in lines if line not in lacking)
    mended = sum(not missed(translator, source, new) for source, _, new in lacking)
    added = {word for _, old, new in lacking for word in {*key_of(new)} - {*key_of(old)}}
    unknown = (w for w in added if w.isalpha() and not is_a_word(w, translator.target_language))
    print(f"\nSentences that had their terms: {len(lines) - len(lacking)}, changed: {changed}")
    print(f"The others: {len(lacking)}, now with all their terms: {mended}")
    print("New words that the dictionary lacks:", *sorted(unknown))


def report_references(translator: Translator, pairs: Sequence[tuple[str, str]]) -> None:
    flagged = [(*pair, *found) for pair in pairs if (found := missed(translator, *pair))]
    for line in flagged:
        print(*line, sep="\n    ")
    print(f"\nReferences with a term in their source: {len(pairs)}, with a finding: {len(flagged)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("document", type=Path, help="the files' name without the language")
    parser.add_argument("glossary", type=Path)
    parser.add_argument("--lines", type=int, help="only so many from the start")
    options = parser.parse_args()
    translator = Translator.load(options.model, fast=True)
    glossary = read_glossary(options.glossary, "en", translator.target_language)
    translator.add_terms(glossary)
    finder = translator.pipeline.terms_of(translator.memory)
    pairs = OnlineRun("", options.document, limit=options.lines).pairs()
    pairs = [pair for pair in pairs if finder.occurrences(pair[0])]
    report_references(translator, pairs)
    sources = [source for source, _ in pairs]
    translator.forget()
    translator.pipeline.always_checks = True  # As with a glossary
    frozen = translator.translate(sources)
    translator.add_terms(glossary)
    report_translations(translator, sources, frozen)


if __name__ == "__main__":
    main()
