"""METEOR without Java, WordNet or any download."""

from collections.abc import Sequence

import nltk
from nltk.stem.snowball import SnowballStemmer
from nltk.translate.meteor_score import single_meteor_score
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

from nmt_keras_ol.evaluation.metrics import Scoring, Statistics
from nmt_keras_ol.text.languages import base_language

_SNOWBALL = {
    "ar": "arabic", "da": "danish", "de": "german", "en": "english", "es": "spanish",
    "fi": "finnish", "fr": "french", "hu": "hungarian", "it": "italian", "nb": "norwegian",
    "nl": "dutch", "no": "norwegian", "pt": "portuguese", "ro": "romanian", "ru": "russian",
    "sv": "swedish",
}  # fmt: skip


class _NoLexicon:
    """Stands in for WordNet, and for a stemmer that the language lacks."""

    def synsets(self, word: str) -> list[object]:
        return []

    def stem(self, word: str) -> str:
        return word


class Meteor:
    """The mean of NLTK's sentence scores, on exact and stem matches. Not Meteor 1.5's figure."""

    name = "meteor"

    def __init__(self, scoring: Scoring) -> None:
        self.scoring = scoring
        self._stems = _SNOWBALL.get(base_language(scoring.language))
        self._stemmer = SnowballStemmer(self._stems) if self._stems else _NoLexicon()
        self._tokenize = str if scoring.on_tokens else Tokenizer13a()

    def statistics(self, hypothesis: str, reference: str) -> Sequence[float]:
        found, wanted = (self._tokenize(text).split() for text in (hypothesis, reference))
        if not (found or wanted):
            return [0.0, 0]  # A blank line is no sentence.
        return [single_meteor_score(wanted, found, stemmer=self._stemmer, wordnet=_NoLexicon()), 1]

    def score(self, totals: Statistics) -> float:
        total, sentences = totals
        return float(100 * total / sentences) if sentences else 0.0

    def signature(self) -> str:
        tokens, stems = "none" if self.scoring.on_tokens else "13a", self._stems or "no"
        made_by = f"nltk:{nltk.__version__}|case:lc|tok:{tokens}|stem:{stems}|synonyms:no"
        return self.scoring.signed(made_by)
