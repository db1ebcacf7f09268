import itertools

import numpy as np
import pytest
import tensorflow as tf

from nmt_keras_ol.decoding.beam_search import BeamSearch
from nmt_keras_ol.decoding.scoring import log_probabilities
from nmt_keras_ol.model.network import network_of
from nmt_keras_ol.settings.search import SearchSettings
from nmt_keras_ol.text.tokenizers.tokenizer import EOS, PAD, UNK, pad, shift_right
from tests.support import SOURCES, VARIANTS, random_model

WORDS = [300, 301, 302]


def graph_scores(model, source, targets):
    labels = pad([[*target, EOS] for target in targets])
    logits = model([np.tile(source, (len(labels), 1)), shift_right(labels)])
    return log_probabilities(logits, tf.constant(labels)).numpy()


def set_output_bias(model, change):
    bias = model.get_layer("logits").bias
    bias.assign(change(bias.numpy()))


def tokens(row):
    return [UNK if token < 0 else token for token in row.tolist() if token != PAD]


def searched(model, sources=SOURCES, **settings):
    network = network_of(model)
    ids = [network.codec.encode_source(source) for source in sources]
    best = BeamSearch(network, SearchSettings(**settings))(pad(ids))
    return ids, list(map(tokens, best.ids[:, 0])), best.log_probabilities[:, 0]


@pytest.mark.parametrize(
    ("settings", "rank"),
    [
        (dict(normalize_sampling=False), lambda p, length, coverage: p),
        (dict(alpha_factor=0.6), lambda p, length, coverage: p / length**0.6),
        (
            dict(length_penalty=True, length_norm_factor=2, coverage_penalty=True),
            lambda p, length, coverage: p / ((5 + length) / 6) ** 2 + 0.2 * coverage,
        ),
    ],
    ids=["plain", "normalised", "penalties"],
)
def test_a_wide_beam_finds_the_list_that_brute_force_finds(settings, rank, request):
    if "coverage_penalty" in settings:  # This search has every part.
        request.getfixturevalue("users_graphs")
    model = random_model(seed=3)
    set_output_bias(model, lambda b: np.where(np.isin(range(len(b)), [EOS, *WORDS]), b, -1e30))
    network = network_of(model)
    candidates = [list(c) for n in range(1, 5) for c in itertools.product(WORDS, repeat=n)]
    labels = pad([[*candidate, EOS] for candidate in candidates])
    sources = list(map(network.codec.encode_source, SOURCES))
    settings = SearchSettings(beam_size=130, max_output_text_len_test=4, **settings)
    found = BeamSearch(network, settings)(pad(sources), wanted=5)
    for source, ids, _, scores in zip(sources, *found, strict=True):
        attention = network.read(pad([source]), shift_right(labels), len(labels))[2].numpy()
        coverage = np.log(np.minimum(1, (attention * (labels != PAD)[:, :, None]).sum(1))).sum(1)
        wanted = rank(graph_scores(model, source, candidates), (labels != PAD).sum(1), coverage)
        best = np.argsort(-wanted)[:5]
        assert list(map(tokens, ids[:5])) == [candidates[index] for index in best]
        assert scores[:5] == pytest.approx(wanted[best], abs=1e-3)


@pytest.mark.parametrize("variant", [*VARIANTS, "transformer", "t5", "marian"])
def test_search_gives_its_ids_the_score_that_the_graph_gives_them(variant):
    model = random_model(variant)
    found = searched(model, beam_size=3, max_output_text_len_test=7)
    for source, ids, score in zip(*found, strict=True):
        assert score == pytest.approx(graph_scores(model, source, [ids])[0], abs=1e-3)


def test_a_beam_of_one_is_greedy(translator):
    sources, found, _ = searched(translator.model, beam_size=1)
    for source, ids in zip(sources, found, strict=True):
        labels = pad([[*ids, EOS]])
        logits = translator.model([pad([source]), shift_right(labels)])
        assert np.argmax(logits[0], axis=-1).tolist() == [*ids, EOS]


def test_search_neither_breaks_the_line_nor_ends_empty_however_likely_that_is():
    model = random_model()
    line_feed = network_of(model).codec.target_tokenizer.encode("a\n")[-1]
    set_output_bias(model, lambda b: b + 50 * np.isin(range(len(b)), [PAD, EOS, line_feed]))
    for ids in searched(model)[1]:
        assert len(ids) == 1
        assert line_feed not in ids


def test_each_sentence_stops_at_its_own_limit():
    model = random_model()
    set_output_bias(model, lambda b: b - 1e3 * (np.arange(len(b)) == EOS))
    sources, found, _ = searched(model, beam_size=2)
    assert [len(ids) for ids in found] == [2 * (len(source) - 1) + 10 for source in sources]


def test_no_sentence_ends_before_its_least_length():
    model = random_model()
    set_output_bias(model, lambda b: b + 50 * (np.arange(len(b)) == EOS))
    sources, found, _ = searched(model, minlen_given_x=True, minlen_given_x_factor=2)
    assert [len(ids) for ids in found] == [len(source) // 2 for source in sources]
