"""What an online update lowers. A loss is any function of the two scored translations."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from nmt_keras_ol.model.products import Tensor


class Scored(NamedTuple):
    """A translation under the model. Both fields are scalars that count the end mark."""

    log_probability: Tensor
    length: Tensor


Loss: TypeAlias = Callable[[Scored, Scored], Tensor]  # (post-edit, hypothesis)


@dataclass(frozen=True)
class RankingLoss:
    """ℓ = w · log p(h) − log p(y) (Eq. 5.6).

    Args:
        hypothesis_weight: w. 1 is the loss of the thesis's PA rules, and 0 is cross-entropy.
        normalize: Divide each term by its length, as NMT-Keras does.
    """

    hypothesis_weight: float = 1.0
    normalize: bool = False

    def __call__(self, post_edit: Scored, hypothesis: Scored) -> Tensor:
        return self.hypothesis_weight * self._term(hypothesis) - self._term(post_edit)

    def _term(self, scored: Scored) -> Tensor:
        return scored.log_probability / scored.length if self.normalize else scored.log_probability


def reads_hypothesis(loss: Loss) -> bool:
    """If it does not, the hypothesis need not go through the network."""
    return not (type(loss) is RankingLoss and loss.hypothesis_weight == 0)
