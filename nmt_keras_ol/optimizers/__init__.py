"""The thesis's passive-aggressive optimizers. They need only Keras, and work on any model."""

from nmt_keras_ol.command.native_logs import import_keras_quietly

import_keras_quietly()

from nmt_keras_ol.optimizers.rules import PAR, PAS, PPAS, SoftPPAS  # noqa: E402

__all__ = ["PAR", "PAS", "PPAS", "SoftPPAS"]
