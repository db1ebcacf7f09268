"""The tokenizers of a new model, and the pretrained vectors of their words."""

import itertools
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Protocol

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.settings.network import VocabularySettings
from nmt_keras_ol.text.codec import Codec, clean, restore_tokenizer
from nmt_keras_ol.text.tokenizers.subwords import SubwordTokenizer
from nmt_keras_ol.text.tokenizers.words import WordTokenizer, splitter
from nmt_keras_ol.text.word_lists import read_vectors

if TYPE_CHECKING:
    from nmt_keras_ol.model.network import Network

# SentencePiece holds its text in memory, so a large corpus is sampled.
_SAMPLED_PAIRS, _SAMPLED_PAIRS_FOR_A_SUBWORD = 50_000, 10
SOURCE, TARGET = 0, 1


class Corpus(Protocol):
    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[tuple[str, str]]: ...


def learn_codec(
    corpus: Corpus, languages: tuple[str, str], settings: VocabularySettings, joint: bool
) -> Codec:
    """Learn the tokenizers. A `joint` one is of both sides, and takes the target's settings."""
    method = settings.tokenization_method
    least_counts = settings.min_occurrences_input_vocab, settings.min_occurrences_output_vocab

    def learn(*sides: int) -> bytes:
        size = settings.sizes[sides[-1]]
        if method == "sentencepiece":
            return SubwordTokenizer.train(_sample(corpus, sides, size), size).serialized
        counts = Counter[str]()
        for pair in corpus:
            for side in sides:
                counts.update(splitter(method, languages[side]).split(clean(pair[side])))
        ranked = counts.most_common(size or None)
        words = [word for word, count in ranked if count >= least_counts[sides[-1]]]
        return WordTokenizer(method, languages[sides[-1]], words).serialized

    vocabularies = [learn(SOURCE, TARGET)] * 2 if joint else [learn(SOURCE), learn(TARGET)]
    source, target = map(restore_tokenizer, [method] * 2, languages, vocabularies)
    limits = settings.max_input_text_len, settings.max_output_text_len
    return Codec(*languages, source, target, *limits)


def _sample(corpus: Corpus, sides: tuple[int, ...], subwords: int) -> list[str]:
    stride = 1 + len(corpus) // max(_SAMPLED_PAIRS, _SAMPLED_PAIRS_FOR_A_SUBWORD * subwords)
    pairs = list(itertools.islice(corpus, 0, None, stride))
    return [line for side in sides for pair in pairs if (line := clean(pair[side]))]


def load_pretrained_vectors(
    network: "Network", settings: VocabularySettings, encoding: str
) -> Iterator[str]:
    """Put the vectors into the embeddings, and yield a line about each file."""
    codec = network.codec
    paths = settings.src_pretrained_vectors, settings.trg_pretrained_vectors
    trainable = settings.src_pretrained_vectors_trainable, settings.trg_pretrained_vectors_trainable
    for side, path in enumerate(paths):
        if path is None:
            continue
        embedding = network.embeddings[side]
        spellings = (codec.source_tokenizer, codec.target_tokenizer)[side].spellings()
        ids, table = {word: i for i, word in enumerate(spellings)}, embedding.table.numpy()
        vectors = dict(read_vectors(path, ids, embedding.units, encoding))
        if not vectors:
            raise InputError(f"{path} has a vector for no word of the vocabulary")
        for word, vector in vectors.items():
            table[ids[word]] = vector
        embedding.table.assign(table)
        embedding.trainable = embedding.trainable and trainable[side]
        yield f"{path} gave {len(vectors)} of {len(spellings)} tokens their vectors"
