"""Fits the weights of the memory's votes to development text, and prints them for datastore.py.

python -m benchmarks.adaptation.fit_memory hf://google-t5/t5-small \\
    german/dev manuals/shift-dev science/dev

Each document is post-edited with MEMORY=True. The weights are those that make the post-edits
likeliest before they are learned, with each document counting the same. The second document counts
once more, with the memory of the first if that has its language, so that a memory of another field
learns to keep quiet. Only the kinds of voter that the model has are fitted.
"""

import argparse
import itertools
import pprint
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.online_runs import OnlineRun
from nmt_keras_ol import Translator
from nmt_keras_ol.adaptation.memory.datastore import FITS, WEIGHTS
from nmt_keras_ol.text.tokenizers.tokenizer import SHAPE_STEP, UNK, pad, shift_right

NAMES = [(kind, name) for kind, weights in WEIGHTS.items() for name in weights]


class Ballot(NamedTuple):
    """One post-edit. Its words are the first axis, and the voters the second."""

    features: np.ndarray  # (words, voters, NAMES)
    is_right: np.ndarray  # (words, voters)
    own: np.ndarray  # (words,), the network's probability


class Observer:
    def __init__(self, translator: Translator) -> None:
        import tensorflow as tf

        def read(source_text: tf.Tensor, state_below: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            logits, vectors, _ = translator.pipeline.network.read(source_text, state_below)
            return vectors, tf.nn.softmax(logits)

        self._translator = translator
        signature = [tf.TensorSpec((1, None), tf.int32)] * 2
        self._read = tf.function(read, input_signature=signature, autograph=False)

    def ballot(self, source: str, post_edit: str) -> Ballot | None:
        from nmt_keras_ol.adaptation.memory.recall import fits

        memory, pipeline = self._translator.memory, self._translator.pipeline
        searcher, codec = pipeline.searcher, pipeline.codec
        if not memory or memory.exact(source) or not pipeline.fits(source):
            return None
        if not (voters := searcher.voters.entries(source, memory)):
            return None
        store, ids = searcher.recall.datastore([voters]), codec.encode_target(post_edit)
        labels = pad([ids], SHAPE_STEP)
        last = shift_right(labels)
        before = shift_right(last)
        token, follows = store.context[0, :, 0], store.context[0, :, 1]
        used = np.logical_or.accumulate((token == last.T) & (follows == before.T))
        vectors, probabilities = self._read(pad([codec.encode_source(source)], SHAPE_STEP), last)
        queries = searcher.recall.queries(store, vectors)
        found = fits(store, queries, probabilities, last[..., None], before[..., None], used[None])
        found, end = found.numpy()[0, : len(ids)], 0
        features = np.zeros((len(ids), sum(len(each.ids) for each in voters), len(NAMES)), "f2")
        for each in voters:
            place, end = slice(end, end + len(each.ids)), end + len(each.ids)
            values = each.traits | {name: found[:, place, n] for n, name in enumerate(FITS)}
            for name in WEIGHTS[each.kind]:
                features[:, place, NAMES.index((each.kind, name))] = values[name]
        speaks = token[:end] != UNK
        own = probabilities.numpy()[0, range(len(ids)), ids]
        return Ballot(features[:, speaks], np.equal.outer(ids, token[:end][speaks]), own)


def ballots(
    model: str, cell: OnlineRun, afterwards: OnlineRun | None, lines: int | None
) -> Iterator[list[Ballot]]:
    """Those of the document, and then those of another, from which nothing is learned."""
    from nmt_keras_ol.online.from_settings import make_learner

    translator = Translator.load(model, src_lan="en", trg_lan=cell.language)
    learner, observer = make_learner(translator, cell.rule_for(translator), 1), Observer(translator)
    assert learner
    for document in filter(None, (cell, afterwards)):
        found = []
        for source, post_edit in document.pairs()[:lines]:
            translator.pipeline.label_weights(object())  # Its neighbours are then read once.
            found.append(observer.ballot(source, post_edit))
            if document is cell:
                learner.train_on_sample(source, post_edit)
        yield list(filter(None, found))


def measure(
    weights: np.ndarray, document: Sequence[Ballot]
) -> tuple[float, np.ndarray, np.ndarray]:
    """The mean of -log p over its words, with the gradient and the Fisher information."""
    loss, gradient, information = 0.0, np.zeros(len(NAMES)), np.zeros((len(NAMES),) * 2)
    for half_floats, is_right, own in document:
        features = half_floats.astype("f4")
        votes = np.exp(features @ weights.astype("f4"))
        right, everyone = own + (votes * is_right).sum(1), 1 + votes.sum(1)
        shares = votes / everyone[:, None] - votes * is_right / right[:, None]
        slopes = (shares[:, None] @ features)[:, 0]
        loss += np.log(everyone / right).sum()
        gradient, information = gradient + slopes.sum(0), information + slopes.T @ slopes
    words = sum(len(ballot.own) for ballot in document)
    return loss / words, gradient / words, information / words


def fit(documents: Sequence[Sequence[Ballot]], steps: int = 12) -> np.ndarray:
    weights = np.array([WEIGHTS[kind][name] for kind, name in NAMES])
    for _ in range(steps):
        losses, gradients, informations = zip(
            *(measure(weights, d) for d in documents), strict=True
        )
        print("-log p for each word:", *(f"{loss:.3f}" for loss in losses), flush=True)
        curvature = np.sum(informations, axis=0) + 1e-4 * np.eye(len(NAMES))
        weights -= 0.6 * np.linalg.solve(curvature, np.sum(gradients, axis=0))
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a checkpoint, or the name of a public model")
    parser.add_argument("documents", type=Path, nargs="+", help="file names without the language")
    parser.add_argument("--lines", type=int, help="only this many of each document")
    options = parser.parse_args()
    cells = [OnlineRun("MEMORY=True", document) for document in options.documents]
    runs = itertools.zip_longest(cells, [c for c in cells[1:2] if c.language == cells[0].language])
    weights = fit(
        [document for run in runs for document in ballots(options.model, *run, options.lines)]
    )
    fitted: dict[str, dict[str, float]] = {kind: {} for kind in WEIGHTS}
    for (kind, name), weight in zip(NAMES, weights, strict=True):
        fitted[kind][name] = round(float(weight), 2)
    pprint.pp({kind: own for kind, own in fitted.items() if own != WEIGHTS[kind]})


if __name__ == "__main__":
    main()
