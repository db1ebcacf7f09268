"""Keras's `fit` with a PA optimizer and the thesis's loss, ℓ = log p(h) − log p(y).

python examples/fit_with_pa.py trained_models/model.keras
"""

import sys

import numpy as np

from nmt_keras_ol import Translator
from nmt_keras_ol.optimizers import PPAS


def main(checkpoint: str) -> None:
    import keras

    translator = Translator.load(checkpoint)
    source, post_edit = "Open the ticket.", "Ouvrez le dossier."
    [hypothesis] = translator.translate([source])
    print("Before:", hypothesis)

    # ℓ is the cross-entropy of y minus that of h, so the two rows weigh +1 and −1.
    inputs, labels = translator.encode([source, source], [post_edit, hypothesis])
    signs = np.array([[1.0], [-1.0]])
    loss = keras.losses.SparseCategoricalCrossentropy(True, ignore_class=0, reduction="sum")
    translator.model.compile(PPAS(c=0.05), loss)
    # `fit` has no gate, so this callback is the passive half: it stops once y leads by 2.
    stop = keras.callbacks.LambdaCallback(
        on_epoch_end=lambda _, logs: setattr(translator.model, "stop_training", logs["loss"] < -2)
    )
    fitted = translator.model.fit(
        inputs, labels, sample_weight=signs, epochs=50, callbacks=[stop], verbose=0
    )
    print("ℓ:", *(f"{value:.1f}" for value in fitted.history["loss"]))
    print("After:", *translator.translate([source]))


if __name__ == "__main__":
    main(sys.argv[1])
