"""Metrics as sums of sentence statistics, so that curves and resampling need one pass only."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import sacrebleu
from numpy.typing import NDArray

from nmt_keras_ol.text.languages import base_language
from nmt_keras_ol.text.tokenizers.words import splitter

Statistics = NDArray[np.float64]


@dataclass(frozen=True)
class Scoring:
    """What the metrics count. A word-level model is scored on its tokens, any other on text."""

    language: str
    tokenization: str = "sentencepiece"

    @property
    def on_tokens(self) -> bool:
        return self.tokenization in ("moses", "none")

    def prepared(self, text: str) -> str:
        if self.tokenization != "moses":
            return text
        return " ".join(splitter("moses", self.language).split(text))

    def signed(self, signature: object) -> str:
        return f"{signature}|input:moses" if self.tokenization == "moses" else str(signature)


class Metric(Protocol):
    name: str
    scoring: Scoring

    def statistics(self, hypothesis: str, reference: str) -> Sequence[float]:
        """Counts for one sentence, which add up over a corpus."""

    def score(self, totals: Statistics) -> float:
        """The corpus's score, 0 to 100, from the summed statistics."""

    def signature(self) -> str:
        """How the score is made."""


class Bleu:
    """sacreBLEU's BLEU, which keeps case."""

    name = "bleu"

    def __init__(self, scoring: Scoring) -> None:
        self.scoring = scoring
        of_text = {"zh": "zh", "ja": "char"}.get(base_language(scoring.language), "13a")
        self._bleu = sacrebleu.BLEU(tokenize="none" if scoring.on_tokens else of_text, force=True)

    def statistics(self, hypothesis: str, reference: str) -> Sequence[float]:
        score = self._bleu.corpus_score([hypothesis], [[reference]])
        return [*score.counts, *score.totals, score.sys_len, score.ref_len]

    def score(self, totals: Statistics) -> float:
        counts = [int(count) for count in totals]
        bleu = sacrebleu.BLEU.compute_bleu(counts[:4], counts[4:8], *counts[8:], "exp")
        return min(100.0, float(bleu.score))

    def signature(self) -> str:
        self.statistics("", "")  # sacreBLEU signs only what it has used.
        return self.scoring.signed(self._bleu.get_signature())


class Ter:
    """sacreBLEU's TER, told to keep case. It can pass 100."""

    name = "ter"

    def __init__(self, scoring: Scoring) -> None:
        self.scoring = scoring
        self._ter = sacrebleu.TER(case_sensitive=True)

    def statistics(self, hypothesis: str, reference: str) -> Sequence[float]:
        score = self._ter.corpus_score([hypothesis], [[reference]])
        return [score.num_edits, score.ref_length]

    def score(self, totals: Statistics) -> float:
        edits, length = totals
        return float(100 * edits / length) if length else 100.0 * bool(edits)

    def signature(self) -> str:
        self.statistics("", "")
        return self.scoring.signed(self._ter.get_signature())


@dataclass(frozen=True)
class Measurement:
    """One metric on one system's output."""

    metric: Metric
    statistics: Statistics  # (sentences, counts)

    @property
    def score(self) -> float:
        return self.metric.score(self.statistics.sum(axis=0))

    def sentence_scores(self) -> list[float]:
        return [self.metric.score(row) for row in self.statistics]

    def running_scores(self) -> list[float]:
        """The score of the first sentence, of the first two, and so on."""
        return [self.metric.score(totals) for totals in self.statistics.cumsum(axis=0)]


def measure(metric: Metric, hypotheses: Sequence[str], references: Sequence[str]) -> Measurement:
    # sacreBLEU would silently score only the shorter side.
    if len(hypotheses) != len(references) or not references:
        raise ValueError(f"Cannot score {len(hypotheses)} lines against {len(references)}")
    sides = (map(metric.scoring.prepared, lines) for lines in (hypotheses, references))
    rows = list(map(metric.statistics, *sides))
    return Measurement(metric, np.array(rows, np.float64))
