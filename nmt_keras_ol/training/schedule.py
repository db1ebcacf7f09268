"""The learning rate along a run."""

from nmt_keras_ol.settings.training import ScheduleSettings

_DEFAULT_RATES = {"Adadelta": 1.0, "Adagrad": 1e-2, "SGD": 1e-2}
_LOWEST_SHARE = 0.02


def learning_rate(settings: ScheduleSettings, optimizer: str, update: int, per_epoch: int) -> float:
    """The rate of the `update`-th update, counted from 1.

    It does not depend on where the run will stop, so a run can be lengthened and stay the same.
    """
    rate = settings.lr or _DEFAULT_RATES.get(optimizer, 1e-3)
    if settings.lr_decay:
        rate = max(settings.min_lr, rate * _decay(settings, settings.lr_decay, update, per_epoch))
    epochs = update / per_epoch
    if epochs < settings.warmup_epochs:
        rate *= epochs / settings.warmup_epochs
    if settings.anneal_epochs:
        start, end = settings.anneal_epochs
        rate *= min(1.0, max(_LOWEST_SHARE, (end - epochs) / (end - start)))
    return rate


def _decay(settings: ScheduleSettings, period: int, update: int, per_epoch: int) -> float:
    """NMT-Keras's schedules, which change the rate after each `period` updates or epochs."""
    unit = per_epoch if settings.lr_reduce_each_epochs else 1
    waited = settings.lr_start_reduction_on_epoch * per_epoch // unit
    first = max(1, -(-waited // period)) * period
    changes = range(first, (update - 1) // unit + 1, period)  # The counts at which it has changed.
    base, half_life = settings.lr_reducer_exp_base, settings.lr_half_life
    if settings.lr_reducer_type == "noam":
        count = changes[-1] if changes else 1
        return float(min(count**base, count * half_life**settings.warmup_exp))
    factor = settings.lr_gamma ** len(changes)
    if settings.lr_reducer_type == "exponential" and changes:
        factor *= base ** (len(changes) * (changes[0] + changes[-1]) / 2 / half_life)
    return factor
