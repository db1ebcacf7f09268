"""Text to subword ids and back, without loss."""

import io
from collections.abc import Sequence
from typing import Self

import numpy as np
import sentencepiece
from numpy.typing import NDArray

from nmt_keras_ol.errors import InputError

PAD, UNK, BOS, EOS = range(4)
_MOST_TRAINING_LINES = 1_000_000


class SubwordTokenizer:
    """A SentencePiece BPE model. Characters that it has never seen are spelt as bytes."""

    def __init__(self, serialized: bytes) -> None:
        self.serialized = serialized
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=serialized)

    @classmethod
    def train(cls, lines: Sequence[str], vocabulary_size: int) -> Self:
        """Learn at most `vocabulary_size` subwords; a small corpus may yield fewer."""
        model = io.BytesIO()
        try:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=iter(lines[:: 1 + len(lines) // _MOST_TRAINING_LINES]),
                model_writer=model,
                model_type="bpe",
                vocab_size=vocabulary_size,
                hard_vocab_limit=False,
                # Without these three, decoding does not give the text back.
                normalization_rule_name="identity",
                byte_fallback=True,
                remove_extra_whitespaces=False,
                pad_id=PAD,
                unk_id=UNK,
                bos_id=BOS,
                eos_id=EOS,
                minloglevel=2,
            )
        except RuntimeError as error:
            reason = str(error).rpartition("] ")[2].split(". Increase")[0].strip()
            raise InputError(
                f"Cannot learn {vocabulary_size} subwords from the training text ({reason}). "
                "Check the text, or raise INPUT_VOCABULARY_SIZE and OUTPUT_VOCABULARY_SIZE"
            ) from error
        return cls(model.getvalue())

    def __len__(self) -> int:
        return int(self._processor.get_piece_size())

    def encode(self, text: str) -> list[int]:
        return list(self._processor.encode(text))

    def decode(self, ids: Sequence[int]) -> str:
        return str(self._processor.decode(list(ids)))

    def unspeakable_ids(self) -> list[int]:
        """What search must not emit: the special ids, and control bytes such as line breaks."""
        controls = [byte for byte in range(0x20) if byte != ord("\t")]
        return [PAD, UNK, BOS, *(self._processor.piece_to_id(f"<0x{b:02X}>") for b in controls)]


def pad(rows: Sequence[Sequence[int] | NDArray[np.int32]]) -> NDArray[np.int32]:
    """Stack rows of ids as `(batch, longest)`, padded on the right."""
    padded = np.full((len(rows), max(map(len, rows), default=0)), PAD, np.int32)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = row
    return padded


def shift_right(labels: NDArray[np.int32]) -> NDArray[np.int32]:
    """The decoder's input (`state_below`) for padded target ids: each step sees the last label."""
    previous = np.roll(labels, 1, axis=1)
    previous[:, :1] = BOS
    return np.where(labels == PAD, PAD, previous).astype(np.int32)
