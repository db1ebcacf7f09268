"""The keys of offline training. None of them reaches an online update."""

from typing import Annotated, Literal, Self

from pydantic import model_validator

from nmt_keras_ol.settings.group import Count, Fraction, Group, NonNegative, Positive, any_case

Optimizer = Literal["Adam", "Adadelta", "Adagrad", "SGD"]


class TrainingSettings(Group):
    """Offline training"""

    optimizer: Annotated[Optimizer, any_case(Optimizer)] = "Adam"
    """Adam, Adadelta, Adagrad or SGD."""
    lr: Positive | None = None
    """The learning rate. None: 0.001 for Adam, 1.0 for Adadelta, 0.01 for the others."""
    warmup_epochs: NonNegative = 0.0
    """The rate rises from 0 to LR over this many epochs; a fraction is allowed."""
    anneal_epochs: tuple[NonNegative, Positive] | None = None
    """(start, end): between these epochs the rate falls linearly to LR / 50. None: it stays."""
    momentum: Fraction = 0.0
    """Momentum of SGD."""
    rho: Fraction = 0.95
    """Decay of Adadelta's averages."""
    clip_c: NonNegative = 5.0
    """The largest norm of the whole gradient. 0: no clipping."""
    label_smoothing: Fraction = 0.0
    """The share of each label that is spread over the vocabulary."""
    batch_size: Count = 50
    """Sentence pairs in a batch."""
    max_epoch: Count = 20
    """Stop after this many passes over the corpus."""
    max_updates: Count | None = None
    """Stop after this many batches. None: no such limit."""
    eval_each: Count = 1
    """Measure development BLEU after this many epochs, or updates."""
    eval_each_epochs: bool = True
    """Whether EVAL_EACH counts epochs (True) or updates (False)."""
    early_stop: bool = True
    """Stop when development BLEU no longer rises."""
    patience: Count = 10
    """How many measurements without a rise end the training."""

    @model_validator(mode="after")
    def _annealing_runs_forward(self) -> Self:
        if self.anneal_epochs and self.anneal_epochs[0] >= self.anneal_epochs[1]:
            raise ValueError("ANNEAL_EPOCHS is (start, end), and start must be less than end")
        return self
