"""Text to subword ids and back, without loss."""

import io
from collections.abc import Sequence
from typing import Self

import sentencepiece

from nmt_keras_ol.errors import InputError
from nmt_keras_ol.text.tokenizers.pretrained import WORD_START
from nmt_keras_ol.text.tokenizers.tokenizer import BOS, EOS, PAD, UNK


class SubwordTokenizer:
    """A SentencePiece BPE model. Characters that it has never seen are spelt as bytes."""

    method = "sentencepiece"

    def __init__(self, serialized: bytes) -> None:
        self.serialized = serialized
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=serialized)

    @classmethod
    def train(cls, lines: Sequence[str], vocabulary_size: int) -> Self:
        """Learn at most `vocabulary_size` subwords; a small corpus may yield fewer."""
        model = io.BytesIO()
        try:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=iter(lines),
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

    def decode(self, ids: Sequence[int], unknowns: Sequence[str] = ()) -> str:
        return str(self._processor.decode(list(ids)))

    def split(self, text: str) -> list[str]:
        return list(self._processor.id_to_piece(self.encode(text)))

    def words(self, text: str) -> list[tuple[str, int]]:
        groups: list[list[int]] = []
        for token, piece in zip(self.encode(text), self.split(text), strict=True):
            # A space with no word after it joins the next word.
            if not groups or (piece.startswith(WORD_START) and self.decode(groups[-1]).strip()):
                groups.append([])
            groups[-1].append(token)
        return [(self.decode(group).strip(), len(group)) for group in groups]

    def spellings(self) -> list[str]:
        pieces = self._processor.id_to_piece(list(range(len(self))))
        return [piece[1:] if piece.startswith(WORD_START) else f"@@{piece}" for piece in pieces]

    def surfaces(self) -> list[bytes]:
        def surface(token: int, piece: str) -> bytes:
            if self._processor.is_byte(token):
                return bytes([int(piece[1:-1], 16)])
            return piece.replace(WORD_START, " ").encode() if token > EOS else b""

        return [surface(token, self._processor.id_to_piece(token)) for token in range(len(self))]

    def unspeakable_ids(self) -> list[int]:
        """The special ids, and control bytes such as line breaks."""
        controls = [byte for byte in range(0x20) if byte != ord("\t")]
        return [PAD, UNK, BOS, *(self._processor.piece_to_id(f"<0x{b:02X}>") for b in controls)]
