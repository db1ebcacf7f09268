"""All of a public model but its weights: small files, whose faults show before a long download."""

from dataclasses import dataclass

from nmt_keras_ol.hub.configs import Config, T5Config, read_card, read_config
from nmt_keras_ol.hub.folder import Folder
from nmt_keras_ol.hub.pairs import Wanted, listed, marian_pair, t5_pair
from nmt_keras_ol.hub.vocabulary import Vocabulary, marian_vocabularies, t5_vocabulary
from nmt_keras_ol.settings.model_defaults import DEFAULTS, ModelDefaults
from nmt_keras_ol.text.checkpoint_text import ModelText, Origin
from nmt_keras_ol.text.codec import Codec
from nmt_keras_ol.text.tokenizers.pretrained import PretrainedTokenizer

# These models were trained on single sentences, and leave things out of a much longer text.
_MAX_SOURCE_TOKENS, _MAX_TARGET_TOKENS = 160, 240
_TOKENIZER_CONFIG = "tokenizer_config.json"


@dataclass(frozen=True)
class Description:
    folder: Folder
    weights_name: str
    config: Config
    source: Vocabulary
    target: Vocabulary
    prefix: tuple[int, ...]  # The ids that go before every source.
    text: ModelText

    def codec(self) -> Codec:
        tokenizers = self.source.reader(), self.target.writer()
        return Codec(*self.text.languages, *tokenizers, _MAX_SOURCE_TOKENS, _MAX_TARGET_TOKENS)


def describe(folder: Folder, wanted: Wanted) -> Description:
    config, card = read_config(folder), read_card(folder)
    if isinstance(config, T5Config):
        pair = t5_pair(folder.name, config, wanted)
        source = target = t5_vocabulary(folder, config)
        prefix = source.reader().encode(pair.prefix)
    else:
        declared = folder.read_json(_TOKENIZER_CONFIG) if folder.has(_TOKENIZER_CONFIG) else {}
        if wanted[0] and wanted[1] and folder.name in listed(wanted[0], wanted[1]):
            declared["source_lang"] = wanted[0]  # It was tested on it, whatever its group is named.
        source, target = marian_vocabularies(folder, config)
        pair = marian_pair(folder.name, declared, card, source.hub_rows, wanted)
        prefix = [source.id_of(pair.prefix)] if pair.prefix else []
    text = ModelText(
        (pair.source, pair.target),
        PretrainedTokenizer.method,
        ModelDefaults(**DEFAULTS[config.model_type]),
        Origin(folder.name, card.licence),
        is_transformer=True,
    )
    return Description(folder, folder.weights_name(), config, source, target, tuple(prefix), text)
