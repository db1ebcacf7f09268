"""A public model's vocabulary in our order: PAD, UNK, BOS, EOS, its other rows, then added ones."""

import base64
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import sentencepiece
from google.protobuf.message import DecodeError
from numpy.typing import NDArray
from sentencepiece.sentencepiece_model_pb2 import ModelProto

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.hub.configs import Config, MarianConfig, T5Config
from nmt_keras_ol.hub.folder import Folder, UnusableModelError, damaged
from nmt_keras_ol.hub.pairs import LANGUAGE_TOKEN
from nmt_keras_ol.text.tokenizers.pretrained import (
    BYTE_PIECES,
    UNKNOWN,
    WORD_START,
    LosslessTokenizer,
    PretrainedTokenizer,
)
from nmt_keras_ol.text.tokenizers.tokenizer import BOS, EOS, UNK

_UNKNOWN_PIECE = "<unk>"
# Common enough to have one id each, which is sooner learned than two or three bytes.
_ADDED_CHARACTERS = [
    *map(chr, itertools.chain(range(0x21, 0x7F), range(0xA0, 0x17F), range(0x2010, 0x2027))),
    *"\u2009\u202f‰‹›€™←→−≈≠≤≥",
]
# An added row is its likeness, the row that the model was trained to see in its place, plus noise
# by which learning can tell it from the others. Its logit starts lower by a handicap, enough that
# no row wins by its noise. The more rows share a likeness, the more they need.
_OWN_LIKENESS_HANDICAP, _CHARACTER_HANDICAP, _BYTE_HANDICAP = 14.0, 21.0, 25.0
_NEVER = 50.0  # BOS is a copy of another row, and must not double that row's probability.
# Of the pieces of a side, the share that has an id. A healthy model has 99.9%.
_ALL_PIECES, _ENOUGH_PIECES = 0.99, 0.8


@dataclass(frozen=True)
class Vocabulary:
    """One side of a model. `rows` is the hub's row from which each id starts."""

    model: bytes
    pieces: list[str]
    rows: NDArray[np.intp]
    own_size: int  # The ids from here on were added.
    hub_rows: Mapping[str, int]  # Of each of the hub's pieces, language tokens too.

    def reader(self) -> PretrainedTokenizer:
        unused = [""] * (len(self.pieces) - self.own_size)
        return PretrainedTokenizer(self.model, self.pieces[: self.own_size] + unused)

    def writer(self) -> LosslessTokenizer:
        model = ModelProto.FromString(self.model)
        spec = model.normalizer_spec
        spec.name, spec.precompiled_charsmap = "identity", b""
        spec.add_dummy_prefix = spec.remove_extra_whitespaces = False
        return LosslessTokenizer(model.SerializeToString(), self.pieces)

    def id_of(self, piece: str) -> int:
        return int(np.flatnonzero(self.rows == self.hub_rows[piece])[0])

    def table(self, hub_table: NDArray[np.float32]) -> NDArray[np.float32]:
        """An embedding or an output layer, `(hub's rows, units)`, with one row for each id."""
        table = hub_table[self.rows]
        added = table[self.own_size :]
        noise = np.random.default_rng(0).standard_normal(added.shape, np.float32)
        added += noise * hub_table.std(axis=0)
        return table

    def bias(self, hub_bias: NDArray[np.float32] | None = None) -> NDArray[np.float32]:
        bias = np.zeros(len(self.rows), np.float32) if hub_bias is None else hub_bias[self.rows]
        for token in range(self.own_size, len(bias)):
            if self.rows[token] != self.rows[UNK]:
                bias[token] -= _OWN_LIKENESS_HANDICAP
            else:
                bias[token] -= (
                    _CHARACTER_HANDICAP if len(self.pieces[token]) == 1 else _BYTE_HANDICAP
                )
        bias[BOS] -= _NEVER
        return bias


def t5_vocabulary(folder: Folder, config: T5Config) -> Vocabulary:
    if folder.has("spiece.model") or not folder.has("tokenizer.json"):
        model = _read_sentencepiece(folder, "spiece.model")
    else:
        model = _from_tokenizer_json(folder)
    unused = ModelProto.SentencePiece.CONTROL, ModelProto.SentencePiece.UNUSED
    ids = {
        piece.piece: row
        for row, piece in enumerate(model.pieces)
        if piece.type not in unused and "<extra_id_" not in piece.piece
    }
    return _arranged(folder, model, ids, config, config.vocab_size)


def marian_vocabularies(folder: Folder, config: MarianConfig) -> tuple[Vocabulary, Vocabulary]:
    """Those of both sides. The pieces come from SentencePiece, but their ids from vocab.json."""
    source_model, target_model = (
        _read_sentencepiece(folder, name) for name in ("source.spm", "target.spm")
    )
    source_ids = _marian_ids(folder, "vocab.json", "source", source_model, target_model)
    name = "target_vocab.json" if folder.has("target_vocab.json") else "vocab.json"
    target_ids = _marian_ids(folder, name, "target", target_model, source_model)
    source = _arranged(folder, source_model, source_ids, config, config.vocab_size)
    if config.share_encoder_decoder_embeddings and target_ids == source_ids:
        return source, replace(source, model=target_model.SerializeToString())
    size = config.vocab_size
    if not config.share_encoder_decoder_embeddings:
        size = config.decoder_vocab_size or size
    return source, _arranged(folder, target_model, target_ids, config, size)


def _marian_ids(folder: Folder, name: str, side: str, model: Any, other: Any) -> dict[str, int]:
    """Each piece's id. Some models have two lists, in SentencePiece's order, but ship only one."""
    ids = folder.read_json(name)
    covered = np.mean([each.piece in ids for each in model.pieces if each.type == each.NORMAL])
    if covered < _ALL_PIECES and _own_order(other).items() <= ids.items():
        return _own_order(model)
    if covered < _ENOUGH_PIECES:
        raise UnusableModelError(
            f"{folder.name} cannot be used: its {name} has only {covered:.0%} of the pieces of "
            f"its {side}.spm"
        )
    return ids


def _own_order(model: Any) -> dict[str, int]:
    return {each.piece: row for row, each in enumerate(model.pieces)}


def _arranged(
    folder: Folder, model: Any, ids: Mapping[str, int], config: Config, size: int
) -> Vocabulary:
    start = config.decoder_start_token_id
    pad, end = config.pad_token_id, config.eos_token_id
    special = [pad, ids.get(_UNKNOWN_PIECE, -1), pad if start is None else start, end]
    if not all(isinstance(row, int) and 0 <= row < size for row in [*special, *ids.values()]):
        raise InputError(f"{folder.name}: its vocabulary does not fit the ids in its config.json")
    rows = [*special, *(row for row in range(size) if row not in (pad, special[UNK], end))]
    text = {row: piece for piece, row in ids.items() if not LANGUAGE_TOKEN.fullmatch(piece)}
    pieces = ["" if token <= EOS else text.get(row, "") for token, row in enumerate(rows)]
    serialized, own = model.SerializeToString(), set(pieces)
    added = [piece for piece in [*_ADDED_CHARACTERS, *BYTE_PIECES] if piece not in own]
    likenesses = _likenesses(added, PretrainedTokenizer(serialized, pieces), ids)
    return Vocabulary(serialized, pieces + added, np.array(rows + likenesses), len(rows), ids)


def _likenesses(
    added: Sequence[str], tokenizer: PretrainedTokenizer, ids: Mapping[str, int]
) -> list[int]:
    readings = (tokenizer.reading(piece) if len(piece) == 1 else UNKNOWN for piece in added)
    return [ids.get(each.replace(" ", WORD_START), ids[_UNKNOWN_PIECE]) for each in readings]


def _read_sentencepiece(folder: Folder, name: str) -> Any:
    path = folder.file(name)
    try:
        model = ModelProto.FromString(path.read_bytes())
        sentencepiece.SentencePieceProcessor(model_file=str(path))
    except (DecodeError, RuntimeError):
        model = None
    if not (model and model.HasField("normalizer_spec")):  # It comes last in the file.
        raise damaged(path)
    return model


def _from_tokenizer_json(folder: Folder) -> Any:
    """A T5's SentencePiece model, from the only form that newer versions of transformers save."""
    content = folder.read_json("tokenizer.json")
    model, kinds = ModelProto(), ModelProto.SentencePiece
    try:
        special = {token["content"] for token in content["added_tokens"] if token["special"]}
        for piece, score in content["model"]["vocab"]:
            kind = kinds.CONTROL if piece in special else kinds.NORMAL
            kind = kinds.UNKNOWN if piece == _UNKNOWN_PIECE else kind
            model.pieces.add(piece=piece, score=score, type=kind)
        normalizer = content["normalizer"] or {}
        for step in normalizer.get("normalizers", [normalizer]):
            if table := step.get("precompiled_charsmap"):
                model.normalizer_spec.precompiled_charsmap = base64.b64decode(table)
        sentencepiece.SentencePieceProcessor(model_proto=model.SerializeToString())
    except (KeyError, RuntimeError, TypeError, ValueError):
        raise InputError(f"{folder.name}: its tokenizer.json is not that of a T5") from None
    return model
