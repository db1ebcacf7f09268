"""Terms on the way in and out: learning them from a post-edit, and making translations use them."""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING

from nmt_keras_ol.adaptation.terms.corrections import Correction, corrections_between
from nmt_keras_ol.adaptation.terms.finder import TermFinder
from nmt_keras_ol.adaptation.terms.links import WordLinks
from nmt_keras_ol.adaptation.terms.slots import may_lack_a_term, slots_in
from nmt_keras_ol.decoding.scoring import PairReader
from nmt_keras_ol.model.network import Network
from nmt_keras_ol.text.tokenizers.token_spans import token_spans

if TYPE_CHECKING:
    from nmt_keras_ol.adaptation.terms.term_search import TermSearch


class Terminology:
    """All texts are clean, and as the model sees them. `attend` reads the network's attention."""

    def __init__(self, network: Network, attend: PairReader) -> None:
        self._network = network
        self._codec = network.codec
        self._attend = attend

    def compile(self) -> None:
        self._search.compile()

    def corrections(self, source: str, shown: str, target: str) -> tuple[Correction, ...]:
        if not (shown and target) or shown == target:
            return ()
        return corrections_between(*self.links([(source, shown), (source, target)]))

    def applied(
        self, pairs: Sequence[tuple[str, str]], finder: TermFinder, fixed: int = 0
    ) -> list[str]:
        """The translation of each pair, with its terms. `fixed` characters of it stay."""
        from nmt_keras_ol.adaptation.terms.term_search import Draft

        texts, language = [draft for _, draft in pairs], self._codec.target_language
        candidates = {s: [each for each in finder.candidates(s) if each.odds > 0] for s, _ in pairs}
        doubted = [
            number
            for number, (source, draft) in enumerate(pairs)
            if len(draft) > fixed and may_lack_a_term(candidates[source], draft, language)
        ]
        drafts = {}
        for number, links in zip(doubted, self.links([pairs[n] for n in doubted]), strict=True):
            slots = slots_in(links, candidates[links.source]) if links.target_words else []
            if slots := [s for s in slots if links.target_words[s.rival.start].start >= fixed]:
                drafts[number] = Draft(links, slots, fixed)
        if drafts:
            for number, text in zip(
                drafts, self._search.translations([*drafts.values()]), strict=True
            ):
                texts[number] = text
        return texts

    def links(self, pairs: Sequence[tuple[str, str]]) -> list[WordLinks]:
        codec, found = self._codec, []
        matrices = self._attend(
            [codec.encode_source(source) for source, _ in pairs],
            [codec.encode_target(target) for _, target in pairs],
        )
        for (source, target), matrix in zip(pairs, matrices, strict=True):
            spans = (
                token_spans(codec.source_tokenizer, source),
                token_spans(codec.target_tokenizer, target),
            )
            found.append(WordLinks.of_tokens((source, target), codec.languages, spans, matrix))
        return found

    @functools.cached_property
    def _search(self) -> "TermSearch":
        from nmt_keras_ol.adaptation.terms.term_search import TermSearch

        return TermSearch(self._network)
