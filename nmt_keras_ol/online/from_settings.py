"""From the online settings to a learner."""

from typing import Any

import keras

from nmt_keras_ol import optimizers
from nmt_keras_ol.online.learner import OnlineLearner
from nmt_keras_ol.online.weight_learner import default_loss
from nmt_keras_ol.optimizers.gradient_rules import gradient_optimizer
from nmt_keras_ol.settings.online import OnlineSettings
from nmt_keras_ol.translator import Translator


def make_learner(translator: Translator, rule: OnlineSettings, seed: int) -> OnlineLearner | None:
    """A learner with a fresh optimizer, or `None` if nothing is to learn."""
    rule = rule.with_tuned_defaults()
    memory = bool(rule.memory)
    if rule.online_optimizer == "none":
        return OnlineLearner(translator, None, memory=True) if memory else None
    optimizer = _optimizer(rule, seed)
    own_loss = rule.online_loss
    loss = own_loss.load() if own_loss else default_loss(optimizer, rule.online_normalize_loss)
    pull, adapter = rule.online_pull or 0, bool(rule.online_adapter)
    return OnlineLearner(
        translator, optimizer, loss=loss, memory=memory, pull=pull, adapter=adapter
    )


def _optimizer(rule: OnlineSettings, seed: int) -> keras.optimizers.Optimizer:
    if rule.own_optimizer:
        keras.utils.set_random_seed(seed)
        return rule.own_optimizer.build(**rule.own_arguments)
    name, rate, clip = rule.online_optimizer, rule.online_lr, rule.online_clip_c
    assert rate is not None
    own_arguments: dict[str, dict[str, Any]] = {
        "PAS": {},
        "PPAS": {"projection": rule.projection},
        "PAR": {"noise": rule.par_noise, "seed": seed},
        "SoftPPAS": {"projection": rule.projection, "hypothesis_weight": rule.hypothesis_weight},
    }
    if name in own_arguments:
        return getattr(optimizers, name)(
            rate, rule.c, rule.k, rule.margin, global_clipnorm=clip or None, **own_arguments[name]
        )
    if name == "Momentum":
        return gradient_optimizer("SGD", rate, momentum=rule.online_momentum, clip=clip)
    return gradient_optimizer(name, rate, rho=rule.online_rho, clip=clip)
