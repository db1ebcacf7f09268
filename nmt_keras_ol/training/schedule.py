"""The learning rate along a run."""

from nmt_keras_ol.settings.training import TrainingSettings

_DEFAULT_RATES = {"Adam": 1e-3, "Adadelta": 1.0, "Adagrad": 1e-2, "SGD": 1e-2}
_LOWEST_SHARE = 0.02


def learning_rate(settings: TrainingSettings, epochs: float) -> float:
    """The rate of the update that completes `epochs` passes over the corpus.

    It does not depend on where the run will stop, so a run can be lengthened and stay the same.
    """
    rate = settings.lr or _DEFAULT_RATES[settings.optimizer]
    if epochs < settings.warmup_epochs:
        rate *= epochs / settings.warmup_epochs
    if settings.anneal_epochs:
        start, end = settings.anneal_epochs
        rate *= min(1.0, max(_LOWEST_SHARE, (end - epochs) / (end - start)))
    return rate
