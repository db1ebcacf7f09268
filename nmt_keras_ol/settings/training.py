"""The keys of offline training. None of them reaches an online update."""

from typing import Annotated, Literal, Self

from pydantic import model_validator

from nmt_keras_ol.settings.group import (
    Count,
    Fraction,
    Group,
    NonNegative,
    Positive,
    Whole,
    any_case,
)

Optimizer = Literal["Adam", "Adadelta", "Adagrad", "Adamax", "Nadam", "RMSprop", "SGD"]
Penalty = Literal["L2", "L1", "L1_L2"]


class UpdateSettings(Group):
    """Offline training: one update"""

    optimizer: Annotated[Optimizer, any_case(Optimizer)] = "Adam"
    """Adam, Adadelta, Adagrad, Adamax, Nadam, RMSprop or SGD."""
    momentum: Fraction = 0.0
    """Momentum of SGD."""
    nesterov_momentum: bool = False
    """Nesterov's form of it."""
    rho: Fraction = 0.95
    """Decay of the averages of Adadelta and RMSprop."""
    beta_1: Fraction = 0.9
    """Decay of the mean in Adam, Adamax and Nadam."""
    beta_2: Fraction = 0.999
    """Decay of their second moment."""
    amsgrad: bool = False
    """Adam's AMSGrad variant."""
    epsilon: Positive = 1e-8
    """Keeps the adaptive optimizers from dividing by zero."""
    clip_c: NonNegative = 5.0
    """The largest norm of the whole gradient. 0: no clipping."""
    clip_v: NonNegative = 0.0
    """The largest size of one element of the gradient. 0: no clipping."""
    label_smoothing: Fraction = 0.0
    """The share of each label that is spread over the vocabulary."""
    regularization_fn: Annotated[Penalty, any_case(Penalty)] = "L2"
    """The penalty on weights: L2 (their squares), L1 (their sizes) or L1_L2."""
    weight_decay: NonNegative = 0.0
    """Its factor in the loss, for all weights but those of recurrent cells."""
    recurrent_weight_decay: NonNegative = 0.0
    """Its factor for those."""
    trainable_encoder: bool = True
    """False leaves the encoder's layers as they are."""
    trainable_decoder: bool = True
    """False leaves the decoder's layers as they are. The output layer still learns."""
    accumulate_gradients: Count = 1
    """Batches whose gradients make one update."""
    mixed_precision: bool = False
    """Compute the products with weights in bfloat16. Weights and checkpoints stay float32."""


class ScheduleSettings(Group):
    """Offline training: the learning rate"""

    lr: Positive | None = None
    """The learning rate. None: 1.0 for Adadelta, 0.01 for SGD and Adagrad, otherwise 0.001."""
    warmup_epochs: NonNegative = 0.0
    """The rate rises from 0 to LR over this many epochs; a fraction is allowed."""
    anneal_epochs: tuple[NonNegative, Positive] | None = None
    """(start, end): between these epochs the rate falls linearly to LR / 50. None: it stays."""
    lr_decay: Count | None = None
    """Change the rate every so many updates, as LR_REDUCER_TYPE says. None: never."""
    lr_reduce_each_epochs: bool = False
    """LR_DECAY, and the count n below, are in epochs instead of updates."""
    lr_start_reduction_on_epoch: Whole = 0
    """Epochs before the first such change."""
    lr_reducer_type: Literal["linear", "exponential", "noam"] = "linear"
    """linear: times LR_GAMMA. exponential: also times base ** (n / LR_HALF_LIFE). Or noam."""
    lr_gamma: Positive = 0.8
    """The factor of linear and exponential."""
    lr_reducer_exp_base: float = -0.5
    """That base. With noam, the rate is LR * min(n ** base, n * LR_HALF_LIFE ** WARMUP_EXP)."""
    lr_half_life: Positive = 100
    """The time scale of exponential, or the warm-up of noam."""
    warmup_exp: float = -1.5
    """The exponent of noam's warm-up."""
    min_lr: NonNegative = 1e-9
    """LR_DECAY never takes the rate below this."""

    @model_validator(mode="after")
    def _the_rate_is_defined(self) -> Self:
        if self.anneal_epochs and self.anneal_epochs[0] >= self.anneal_epochs[1]:
            raise ValueError("ANNEAL_EPOCHS is (start, end), and start must be less than end")
        is_exponential = self.lr_decay and self.lr_reducer_type == "exponential"
        if is_exponential and not 0 < self.lr_reducer_exp_base <= 1:
            raise ValueError("An exponential decay needs LR_REDUCER_EXP_BASE above 0, up to 1")
        return self


class TrainingSettings(Group):
    """Offline training: the loop"""

    batch_size: Count = 50
    """Sentence pairs in a batch, over all devices together."""
    homogeneous_batches: bool = True
    """Batch pairs of similar length together, which wastes less time on padding."""
    joint_batches: Count = 100
    """How many batches are sorted together for that."""
    train_on_trainval: bool = False
    """Train on the development split too. Its BLEU then says little."""
    n_gpus: Count = 1
    """GPUs of this machine that share each batch. TF_CONFIG adds other machines."""
    max_epoch: Count = 20
    """Stop after this many passes over the corpus."""
    max_updates: Count | None = None
    """Stop after this many updates. None: no such limit."""
    eval_each: Count = 1
    """Measure development BLEU after this many epochs, or updates."""
    eval_each_epochs: bool = True
    """Whether EVAL_EACH counts epochs (True) or updates (False)."""
    start_eval_on_epoch: Whole = 1
    """The first epoch in which it is measured."""
    early_stop: bool = True
    """Stop when development BLEU no longer rises."""
    patience: Count = 10
    """How many measurements without a rise end the training."""
    min_delta: NonNegative = 0.0
    """A rise must be more than this, in BLEU points."""
    epochs_for_save: Count | None = None
    """Also keep epoch_N.keras after every so many epochs. None: keep only the best model."""
    save_each_evaluation: bool = False
    """Also keep epoch_N.keras or update_N.keras at each measurement."""
    plot_evaluation: bool = True
    """Draw the loss and development BLEU in training-curve.png."""
    tensorboard: bool = False
    """Log them for TensorBoard too. It needs the extra named tensorboard."""
    log_dir: str = "tensorboard_logs"
    """The folder for those logs, inside STORE_PATH."""
