import pytest
import sacrebleu
from keras import ops

from nmt_keras_ol.text.corpus import iterate_lines
from tests.support import AWKWARD, SOURCES, TARGETS, sample_text


def test_the_trained_model_translates_unseen_sentences(translator):
    sources, references = sample_text("dev")
    assert sacrebleu.corpus_bleu(translator.translate(sources), [references]).score > 60


def test_order_and_company_do_not_change_a_translation(translator):
    document = [*sample_text("test")[0][:80], *iterate_lines(AWKWARD)]
    together = translator.translate(document)
    assert translator.translate(document[::-1])[::-1] == together
    assert [translator.translate([line])[0] for line in document] == together
    assert translator._search.compiled.experimental_get_tracing_count() == 1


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
