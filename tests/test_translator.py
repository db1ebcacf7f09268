import numpy as np
import pytest
import sacrebleu
from keras import ops

from nmt_keras_ol import Alignment, Translator
from nmt_keras_ol.text.corpus import iterate_lines
from tests.support import AWKWARD, SOURCES, TARGETS, sample_text


def test_the_trained_model_translates_unseen_sentences(translator):
    sources, references = sample_text("dev")
    assert sacrebleu.corpus_bleu(translator.translate(sources), [references]).score > 60


def test_order_and_company_do_not_change_a_translation(checkpoint, users_graphs):
    translator = Translator.load(checkpoint)
    document = [*sample_text("test")[0][:80], *iterate_lines(AWKWARD)]
    together = translator.translate(document)
    assert translator.translate(document[::-1])[::-1] == together
    assert [translator.translate([line])[0] for line in document] == together
    assert (
        translator.pipeline.searcher.beam_search().compiled[None].experimental_get_tracing_count()
        == 1
    )


def test_a_long_line_is_translated_to_its_end(translator):
    sentences = sample_text("dev")[0][:30]
    assert translator.translate([" ".join(sentences)]) == [
        " ".join(translator.translate(sentences))
    ]


def test_only_blank_lines_come_out_blank(translator):
    lines = [*iterate_lines(AWKWARD), "x" * 500]
    translations = translator.translate(lines)
    assert [bool(line) for line in translations] == [bool(line.strip()) for line in lines]
    assert all(len(line.splitlines()) <= 1 for line in translations)


def test_score_sums_the_log_probabilities_of_the_graph(translator):
    inputs, labels = translator.encode(SOURCES, TARGETS)
    losses = ops.sparse_categorical_crossentropy(labels, translator.model(inputs), from_logits=True)
    wanted = -(losses.numpy() * (labels != 0)).sum(axis=1)
    assert translator.score(SOURCES, TARGETS) == pytest.approx(wanted, abs=1e-3)


def test_set_weights_takes_effect_at_once(translator):
    before, weights = translator.translate(SOURCES), translator.model.get_weights()
    translator.model.set_weights([-weight for weight in weights])
    assert translator.translate(SOURCES) != before
    translator.model.set_weights(weights)
    assert translator.translate(SOURCES) == before


def test_nothing_in_gives_nothing_out(translator):
    assert translator.translate([]) == translator.score([], []) == []


def test_a_bare_string_is_not_taken_for_a_list_of_letters(translator):
    with pytest.raises(TypeError, match="list"):
        translator.translate("Close the cover.")


def test_n_best_lists_are_ranked_distinct_and_led_by_the_translation(translator):
    sources = [*sample_text("dev")[0][:3], " ".join(sample_text("dev")[0][:8])]
    lists = translator.n_best(sources, 4)
    assert [each[0].text for each in lists] == translator.translate(sources)
    for hypotheses in lists:
        assert len({each.text for each in hypotheses}) == 4
        assert hypotheses == sorted(hypotheses, key=lambda each: -each.score)
    [score] = translator.score(sources[:1], [lists[0][0].text])
    assert lists[0][0].log_probability == pytest.approx(score, abs=1e-3)


def test_alignments_have_a_distribution_for_each_target_word(translator):
    first, blank = translator.align([SOURCES[0], ""], [TARGETS[0], ""])
    assert (first.source_words, first.target_words) == (SOURCES[0].split(), TARGETS[0].split())
    assert first.attention.sum(axis=1) == pytest.approx([1] * 6)
    assert [target for _, target in first.links] == list(range(6))
    assert blank.links == []


def test_subwords_pool_their_attention_into_words():
    by_token = np.array([[0.1, 0.1, 0.3, 0.5], [0.5, 0.2, 0.3, 0.0], [0.0, 0.0, 0.5, 0.5]])
    pooled = Alignment.of_words([("ab", 2), ("c", 1)], [("xy", 2), ("z", 1)], by_token)
    assert pooled.attention == pytest.approx(np.array([[0.6, 0.4], [0, 1]]))
    assert pooled.links == [(0, 0), (1, 1)]
