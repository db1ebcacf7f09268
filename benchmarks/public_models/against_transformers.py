"""How closely a converted public model follows the same model in `transformers`.

python -m benchmarks.public_models.against_transformers hf://google-t5/t5-small CORPUS/dev.en

Plain lines are those that the model reads as they are, with no tag and no unknown character.
"""

import argparse
import itertools
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from nmt_keras_ol import Translator
from nmt_keras_ol.hub.description import Description, describe
from nmt_keras_ol.hub.repository import Folder, open_on_hub
from nmt_keras_ol.text.chunking import chunks
from nmt_keras_ol.text.corpus import iterate_lines
from nmt_keras_ol.text.tokenizers.tokenizer import BOS, PAD

_BATCH = 20


class Peer:
    def __init__(self, name: str, description: Description) -> None:
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        self._model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name).float().eval()
        self._rows = description.target.rows[: description.target.own_size]
        prefix = description.source.rows[list(description.prefix)].tolist()
        self._prefix = f"{self._tokenizer.decode(prefix)} ".lstrip()

    def greedy(self, sources: list[str], bans_unknown: bool = False) -> list[tuple[str, bool]]:
        """Each translation, and whether an <unk> was left out of it."""
        batch, unknown = self._batch(sources), self._tokenizer.unk_token_id
        found = self._model.generate(
            **batch,
            num_beams=1,
            max_new_tokens=2 * batch["input_ids"].shape[1] + 8,
            suppress_tokens=[unknown] if bans_unknown else None,
        )
        texts = self._tokenizer.batch_decode(found, skip_special_tokens=True)
        return [(text.strip(), unknown in ids) for text, ids in zip(texts, found, strict=True)]

    def logits(self, sources: list[str], state_below: np.ndarray) -> np.ndarray:
        """In the order of our ids."""
        below = torch.tensor(self._rows[state_below])
        with torch.no_grad():
            logits = self._model(**self._batch(sources), decoder_input_ids=below).logits
        return np.asarray(logits)[..., self._rows]

    def _batch(self, sources: list[str]) -> Any:
        texts = [self._prefix + source for source in sources]
        return self._tokenizer(texts, padding=True, return_tensors="pt")


def is_plain(line: str, translator: Translator) -> bool:
    pipeline = translator.pipeline
    tokenizer = pipeline.codec.source_tokenizer
    is_read_as_it_is = bool(line) and tokenizer.decode(tokenizer.encode(line)) == line
    return is_read_as_it_is and pipeline.fits(line) and pipeline.view_of(line).plain == line


def logit_gap(translator: Translator, peer: Peer, sources: list[str], targets: list[str]) -> float:
    inputs, labels = translator.encode(sources, targets)
    theirs = peer.logits(sources, inputs[1])
    gaps = np.abs(np.asarray(translator.model(inputs))[..., : theirs.shape[2]] - theirs)
    return float(np.delete(gaps[labels != PAD], BOS, axis=1).max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="hf://owner/model, or a folder")
    parser.add_argument("text", type=Path)
    parser.add_argument("--languages", nargs=2, default=["en", "fr"])
    parser.add_argument("--lines", type=int, default=300)
    options = parser.parse_args()
    name, (source, target) = options.model, options.languages
    translator = Translator.load(name, src_lan=source, trg_lan=target, beam_size=1)
    folder = open_on_hub(name) if name.startswith("hf://") else Folder(Path(name))
    peer = Peer(name.removeprefix("hf://"), describe(folder, (source, target)))
    plain = (line for line in iterate_lines(options.text) if is_plain(line, translator))
    lines = sorted(itertools.islice(plain, options.lines), key=len)

    gap, same, with_unknown, same_with_ban = 0.0, 0, 0, 0
    for sources in chunks(lines, _BATCH):
        ours, theirs = translator.translate(sources), peer.greedy(sources)
        gap = max(gap, logit_gap(translator, peer, sources, [text for text, _ in theirs]))
        for line, our_text, (their_text, has_unknown) in zip(sources, ours, theirs, strict=True):
            same += our_text == their_text
            if our_text != their_text:
                print(f"{line}\n  ours:   {our_text}\n  theirs: {their_text}")
            if has_unknown:
                with_unknown += 1
                [(their_text, _)] = peer.greedy([line], bans_unknown=True)
            same_with_ban += our_text == their_text
    print(f"{len(lines)} plain lines. The largest difference of a logit: {gap:.1e}")
    print(f"The same greedy text: {same}. transformers wrote <unk> in {with_unknown}.")
    print(f"The same when it may not, as here: {same_with_ban}")


if __name__ == "__main__":
    main()
