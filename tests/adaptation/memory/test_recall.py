from types import SimpleNamespace

import numpy as np
import tensorflow as tf

from nmt_keras_ol.adaptation.memory.datastore import DatastoreEntries
from nmt_keras_ol.adaptation.memory.recall import Recall

WORD_VECTORS = np.random.default_rng(0).normal(size=(40, 32)).astype("float32")
WORD_VECTORS[:, :2] += 50  # As in T5, a few dimensions are large in every vector.


def cosines(is_recurrent):
    """Between the stored state after each word, and a search's state after each word."""
    network = SimpleNamespace(
        codec=None,
        variables=[],
        vector_size=32,
        is_recurrent=is_recurrent,
        own_backend=None,
        weights_label=None,
        read_states=lambda _, below: SimpleNamespace(vectors=tf.gather(WORD_VECTORS, below)),
    )
    recall, words = Recall(network, 1.0), list(range(4, 36))
    store = recall.datastore([[DatastoreEntries("stored", [*words, 3], {}, source_ids=[4, 3])]])
    queries = recall.queries(store, WORD_VECTORS[None, words])
    return queries[0].numpy() @ store.keys[0, 1:33].T


def test_standardising_tells_apart_states_that_share_large_dimensions():
    same = np.eye(32, dtype=bool)
    assert cosines(is_recurrent=True)[~same].min() > 0.95
    found = cosines(is_recurrent=False)
    np.testing.assert_allclose(found[same], 1, atol=1e-3)
    assert found[~same].max() < 0.7
