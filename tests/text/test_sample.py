import re

from nmt_keras_ol.text.corpora.sample import sample_pairs


def test_the_sample_is_the_same_every_time_and_no_split_leaks():
    assert sample_pairs("test") == sample_pairs("test")
    sources = [source for split in ("train", "dev", "test") for source, _ in sample_pairs(split)]
    assert len(set(sources)) == len(sources)


def test_the_test_document_has_new_terms_that_recur():
    assert not any("tambour" in target for _, target in sample_pairs("train"))
    assert sum("tambour" in target for _, target in sample_pairs("test")) > 10


def test_french_articles_are_elided():
    french = " ".join(target for _, target in sample_pairs("train"))
    assert "l'imprimante" in french
    assert not re.search(r"\b(le|la|de|ne) [aeiouéè]", french, re.IGNORECASE)
