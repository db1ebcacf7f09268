import tracemalloc

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from nmt_keras_ol.formats.parallel import ParallelCorpus, Reader
from nmt_keras_ol.settings.network import VocabularySettings
from nmt_keras_ol.training.batches import TrainingPairs
from nmt_keras_ol.training.vocabulary import learn_codec
from tests.support import sample_text, write

SOURCES, TARGETS = (side[:500] for side in sample_text())
CODEC = learn_codec(
    [*zip(SOURCES, TARGETS, strict=True)], ("en", "fr"), VocabularySettings(), False
)
PAIRS = TrainingPairs(zip(SOURCES, TARGETS, strict=True), CODEC)


@given(st.integers(1, 600), st.integers(0, 99))
def test_an_epoch_shows_every_pair_once(batch_size, epoch):
    plan = PAIRS.plan(batch_size, 100, seed=1, epoch=epoch)
    assert sorted(np.concatenate(plan)) == list(range(500))
    assert max(map(len, plan)) == min(batch_size, 500)


def test_batches_have_little_padding_and_change_with_the_epoch():
    first, second = (PAIRS.plan(10, 100, seed=1, epoch=epoch) for epoch in (0, 1))
    assert np.mean([(PAIRS.batch(rows)[1] == 0).mean() for rows in first]) < 0.03
    assert set(map(frozenset, first)) != set(map(frozenset, second))


def test_blank_and_long_pairs_are_left_out_on_both_sides():
    long = "word " * 200
    pairs = TrainingPairs([("", "a"), ("b", " "), (long, "c"), ("d", long), ("e", "f")], CODEC)
    assert (len(pairs), pairs.blank, pairs.too_long) == (1, 2, 2)
    source, labels = pairs.batch(np.array([0]))
    assert (list(source[0]), list(labels[0])) == (
        CODEC.encode_source("e"),
        CODEC.encode_target("f"),
    )


def test_the_text_of_a_corpus_is_not_kept(tmp_path, monkeypatch):
    monkeypatch.setattr("nmt_keras_ol.text.corpus._CHUNK_BYTES", 4096)  # Small beside this corpus
    files = [write(tmp_path / name, side * 20) for name, side in (("a", SOURCES), ("b", TARGETS))]
    tracemalloc.start()
    pairs = TrainingPairs(ParallelCorpus([tuple(files)], Reader(("en", "fr"))), CODEC)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    tokens = sum(np.count_nonzero(ids) for ids in pairs.batch(np.arange(len(pairs))))
    assert peak < 1.5 * (4 * tokens + 16 * len(pairs))
