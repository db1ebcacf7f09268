"""A checkpoint in your own Keras code: load it, run the graph, and teach it a correction.

python examples/use_checkpoint.py trained_models/model.keras
"""

import sys

import keras
from keras import ops

import nmt_keras_ol.model  # Registers the layers.
from nmt_keras_ol.optimizers import SoftPPAS


def main(path: str) -> None:
    model = keras.saving.load_model(path)
    model.summary()
    translator = nmt_keras_ol.Translator(model)  # The tokenizers came with the checkpoint.

    source, post_edit = "Close the ticket.", "Fermez le dossier."
    inputs, labels = translator.encode([source], [post_edit])
    losses = ops.sparse_categorical_crossentropy(labels, model(inputs), from_logits=True)
    print(f"log p from the graph:      {-float(ops.sum(losses)):.3f}")
    print(f"log p from the translator: {translator.score([source], [post_edit])[0]:.3f}")

    print("Before:", translator.translate([source])[0])
    learner = nmt_keras_ol.OnlineLearner(translator, SoftPPAS())
    for _ in range(10):
        if not learner.train_on_sample(source, post_edit).active:
            break
    print("After: ", translator.translate([source])[0])
    print(f"log p after learning:      {translator.score([source], [post_edit])[0]:.3f}")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "trained_models/model.keras")
