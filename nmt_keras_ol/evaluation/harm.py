"""What learning does to single lines, which a mean such as BLEU hides."""

from collections.abc import Sequence
from dataclasses import dataclass

import sacrebleu

MUCH = 10  # Points of a line's chrF

_CHRF = sacrebleu.CHRF()
# Likeness to the source, in chrF. A name or a command of a few words may rightly stay as it is.
_FEWEST_WORDS, _USUAL_LIKENESS, _LIKENESS_MARGIN = 4, 50, 20
# Length, in characters. That of a short line varies too much to tell anything.
_SHORT_LINE, _KEPT_SHARE = 40, 0.7


@dataclass(frozen=True)
class Harm:
    """How many lines learning has made better or worse than the frozen system's."""

    better: float  # % of lines that gain `MUCH` or more
    worse: float  # % of lines that lose as much
    untranslated: int  # Lines that have become much like their source
    cut_short: int  # Lines that have become much shorter


def measure_harm(
    sources: Sequence[str], references: Sequence[str], frozen: Sequence[str], learned: Sequence[str]
) -> Harm:
    """Shares are rounded to a tenth of a point."""
    gains = _gains(references, frozen, learned)
    return Harm(
        better=_percent([gain >= MUCH for gain in gains]),
        worse=_percent([gain <= -MUCH for gain in gains]),
        untranslated=sum(
            _is_untranslated(*line)
            for line in zip(sources, references, frozen, learned, strict=True)
        ),
        cut_short=sum(map(_is_cut_short, references, frozen, learned)),
    )


def worst_line(
    references: Sequence[str], frozen: Sequence[str], learned: Sequence[str]
) -> int | None:
    """The index of the line that loses most, if any gets much worse."""
    gains = _gains(references, frozen, learned)
    lowest = min(gains, default=0)
    return gains.index(lowest) if lowest <= -MUCH else None


def _gains(references: Sequence[str], frozen: Sequence[str], learned: Sequence[str]) -> list[float]:
    return [
        0.0 if after == before else _likeness(after, reference) - _likeness(before, reference)
        for reference, before, after in zip(references, frozen, learned, strict=True)
    ]


def _is_untranslated(source: str, reference: str, before: str, after: str) -> bool:
    if len(source.split()) < _FEWEST_WORDS:
        return False
    expected = max(_USUAL_LIKENESS, _likeness(before, source), _likeness(reference, source))
    return _likeness(after, source) - _LIKENESS_MARGIN > expected


def _is_cut_short(reference: str, before: str, after: str) -> bool:
    expected = min(len(before), len(reference))
    return len(reference) > _SHORT_LINE and len(after) < _KEPT_SHARE * expected


def _likeness(text: str, model: str) -> float:
    return float(_CHRF.sentence_score(text, [model]).score)


def _percent(flags: Sequence[bool]) -> float:
    return round(100 * sum(flags) / len(flags), 1) if flags else 0.0
