"""Fine-tune a checkpoint with plain `model.fit`, and reuse its encoder in a classifier.

python examples/fine_tune.py trained_models/model.keras
"""

import sys

import keras
import numpy as np
from keras import ops

from nmt_keras_ol import Translator

SOURCES = ["Close the ticket.", "Open the ticket.", "The ticket is ready.", "The tray is empty."]
TARGETS = ["Fermez le dossier.", "Ouvrez le dossier.", "Le dossier est prêt.", "Le bac est vide."]
IS_AN_ORDER = np.array([1, 1, 0, 0])


def fine_tune(translator: Translator) -> None:
    inputs, labels = translator.encode(SOURCES, TARGETS)
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True, ignore_class=0)
    translator.model.compile(keras.optimizers.Adam(3e-3), loss)
    translator.model.fit(inputs, labels, epochs=20, verbose=0)


def classifier_on_the_encoder(model: keras.Model) -> keras.Model:
    source_text = model.inputs[0]
    encoder = keras.Model(source_text, model.get_layer("encoder").output)
    encoder.trainable = False
    annotations = encoder(source_text)  # (batch, source, size)
    mean = keras.layers.GlobalAveragePooling1D()(annotations, mask=ops.not_equal(source_text, 0))
    return keras.Model(source_text, keras.layers.Dense(1, "sigmoid")(mean))


def main(path: str) -> None:
    translator = Translator.load(path)
    print("Before:", translator.translate(SOURCES[:1])[0])
    fine_tune(translator)
    print("After: ", translator.translate(SOURCES[:1])[0])

    classifier = classifier_on_the_encoder(translator.model)
    (source_text, _), _ = translator.encode(SOURCES, TARGETS)
    classifier.compile(keras.optimizers.Adam(0.03), "binary_crossentropy")
    classifier.fit(source_text, IS_AN_ORDER, epochs=20, verbose=0)
    print("Orders:", [round(float(p)) for p in classifier(source_text)[:, 0]])


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "trained_models/model.keras")
