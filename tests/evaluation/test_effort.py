import pytest

from nmt_keras_ol.evaluation.effort import Effort, measure_effort


def test_recall_at_the_first_and_second_occurrence():
    hypotheses = ["A terrier bites the postman", "The dog bites the vicar"]
    post_edits = ["The dog bites the lady", "The vicar bites the dog"]
    effort = measure_effort(hypotheses, post_edits, "en-GB")
    # First occurrences: dog, bites, lady, vicar. Second ones: bites, dog.
    assert (effort.r0, effort.r1) == (50, 100)


def test_a_correction_counts_as_repeated_each_time_that_it_is_needed_again():
    hypotheses = ["le billet", "un billet", "le Dossier", "le billet"]
    effort = measure_effort(hypotheses, ["le dossier"] * 4, "fr")
    assert (effort.corrections, effort.repeated_corrections) == (3, 2)
    assert effort.repeated_share == pytest.approx(200 / 3)


def test_a_document_with_no_content_word_has_no_shares():
    assert measure_effort(["1"], ["le 2"], "fr") == Effort(None, None, 0, 0, None)
