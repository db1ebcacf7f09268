"""How far a training has come. It is stored in each snapshot."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple


class Validation(NamedTuple):
    update: int
    loss: float  # The mean since the validation before.
    bleu: float


@dataclass
class History:
    updates: int = 0
    validations: list[Validation] = field(default_factory=list)  # The scheduled ones only.
    loss_sum: float = 0.0
    loss_count: int = 0

    def __post_init__(self) -> None:
        self.validations = [Validation(*fields) for fields in self.validations]

    @property
    def best_bleu(self) -> float:
        return max((validation.bleu for validation in self.validations), default=-math.inf)

    @property
    def is_validated(self) -> bool:
        return bool(self.validations) and self.validations[-1].update == self.updates

    def note_loss(self, loss: float) -> None:
        self.loss_sum += loss
        self.loss_count += 1

    def measured(self, bleu: float) -> Validation:
        loss = self.loss_sum / self.loss_count if self.loss_count else math.nan
        return Validation(self.updates, loss, bleu)

    def note(self, validation: Validation) -> None:
        self.validations.append(validation)
        self.loss_sum, self.loss_count = 0.0, 0

    def validations_since_rise(self, min_delta: float) -> int:
        record, waited = -math.inf, 0
        for validation in self.validations:
            rose = validation.bleu > record + min_delta
            record, waited = (validation.bleu, 0) if rose else (record, waited + 1)
        return waited
