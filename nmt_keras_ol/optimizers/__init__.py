"""The thesis's passive-aggressive optimizers. They need only Keras, and work on any model."""

from nmt_keras_ol.optimizers.base import PassiveAggressive, norm
from nmt_keras_ol.optimizers.rules import PAR, PAS, PPAS, SoftPPAS

__all__ = ["PAR", "PAS", "PPAS", "PassiveAggressive", "SoftPPAS", "norm"]
