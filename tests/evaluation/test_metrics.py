import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from nmt_keras_ol.evaluation.meteor import Meteor
from nmt_keras_ol.evaluation.metrics import Bleu, Scoring, Ter, measure

FRENCH = Scoring("fr")
WORDS = ["le", "Le", "chat", "dort", "l'eau,", "ici.", "3.5"]
SENTENCES = st.lists(st.sampled_from(WORDS), max_size=9).map(" ".join)
CORPORA = st.lists(st.tuples(SENTENCES, SENTENCES), min_size=1, max_size=8)


@given(CORPORA)
def test_bleu_and_ter_equal_sacrebleu(corpus):
    hypotheses, references = map(list, zip(*corpus, strict=True))
    bleu = sacrebleu.corpus_bleu(hypotheses, [references]).score
    ter = sacrebleu.corpus_ter(hypotheses, [references], case_sensitive=True).score
    assert measure(Bleu(FRENCH), hypotheses, references).score == pytest.approx(bleu)
    assert measure(Ter(FRENCH), hypotheses, references).score == pytest.approx(ter)


def test_running_scores_are_those_of_each_prefix():
    running = measure(Ter(FRENCH), ["a b", "a x", "x"], ["a b", "a b", "a b c d"]).running_scores()
    assert running == [0, 25, 62.5]


def test_ter_counts_a_change_of_case():
    assert measure(Ter(FRENCH), ["le chat"], ["Le chat"]).score == 50


def test_unequal_sides_are_refused():
    with pytest.raises(ValueError, match="2 lines against 1"):
        measure(Bleu(FRENCH), ["a", "b"], ["a"])


def test_meteor_follows_its_formula():
    # Three matches in two chunks, with four words found and five wanted.
    precision, recall = 3 / 4, 3 / 5
    wanted = 100 * precision * recall / (0.9 * precision + 0.1 * recall) * (1 - 0.5 * (2 / 3) ** 3)
    assert measure(Meteor(FRENCH), ["a b x d"], ["a b c d e"]).score == pytest.approx(wanted)


@pytest.mark.parametrize(("language", "score"), [("fr", 50), ("FR-ca", 50), ("xx", 0)])
def test_meteor_matches_stems_of_the_target_language(language, score):
    assert measure(Meteor(Scoring(language)), ["fermez"], ["fermer"]).score == pytest.approx(score)


def test_blank_pairs_do_not_lower_meteor():
    assert measure(Meteor(FRENCH), ["a", ""], ["a", ""]).score == pytest.approx(50)


def test_word_level_models_are_scored_on_their_tokens():
    found, wanted = ["Ouvrez l'écran du bas, ici."], ["Ouvrez l'étui du bas, ici."]
    tokens = ["Ouvrez l' écran du bas , ici ."], [["Ouvrez l' étui du bas , ici ."]]
    bleu = sacrebleu.corpus_bleu(*tokens, tokenize="none").score
    assert measure(Bleu(Scoring("fr", "moses")), found, wanted).score == pytest.approx(bleu)
    assert measure(Ter(Scoring("fr", "moses")), found, wanted).score == 100 / 8
    assert measure(Bleu(Scoring("fr", "none")), ["a, b c d"], ["a , b c d"]).score < 100
