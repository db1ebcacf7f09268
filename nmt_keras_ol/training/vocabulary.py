"""The tokenizers of a new model."""

from collections.abc import Sequence

from nmt_keras_ol.settings.network import NetworkSettings
from nmt_keras_ol.text.codec import Codec, clean
from nmt_keras_ol.text.tokenizer import SubwordTokenizer


def learn_codec(
    sources: Sequence[str],
    targets: Sequence[str],
    languages: tuple[str, str],
    settings: NetworkSettings,
) -> Codec:
    def learn(lines: Sequence[str], size: int) -> SubwordTokenizer:
        return SubwordTokenizer.train([text for text in map(clean, lines) if text], size)

    if settings.tie_embeddings:
        source = target = learn([*sources, *targets], settings.output_vocabulary_size)
    else:
        source = learn(sources, settings.input_vocabulary_size)
        target = learn(targets, settings.output_vocabulary_size)
    limits = settings.max_input_text_len, settings.max_output_text_len
    return Codec(*languages, source, target, *limits)
