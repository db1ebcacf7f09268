"""Joey NMT's side of the speed benchmark. It runs in the peer's interpreter, on ready-made ids."""

import functools
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import torch
from joeynmt.batch import Batch
from joeynmt.model import build_model
from joeynmt.search import search
from joeynmt.vocabulary import Vocabulary

from benchmarks.speed.workload import (
    BEAM,
    DOCUMENT,
    TOKENS,
    TRAINING_BATCH,
    VOCABULARY,
    WIDTH,
    Task,
    serve,
)

UNK, PAD, BOS, EOS = range(4)


@functools.cache
def model() -> Any:
    specials = SimpleNamespace(
        **dict(unk_token="<unk>", pad_token="<pad>", bos_token="<s>", eos_token="</s>"),
        **dict(unk_id=UNK, pad_id=PAD, bos_id=BOS, eos_id=EOS, sep_token=None, lang_tags=[]),
    )
    vocabulary = Vocabulary([f"w{n}" for n in range(VOCABULARY - 4)], specials)
    side = dict(
        type="recurrent", rnn_type="lstm", hidden_size=WIDTH, embeddings={"embedding_dim": WIDTH}
    )
    sides = {"encoder": side | {"bidirectional": True}, "decoder": side | {"attention": "bahdanau"}}
    built = build_model(sides, vocabulary, vocabulary)
    built.loss_function = ("crossentropy", 0.0)
    return built


@functools.cache
def optimizer(work: str) -> Any:
    rule, rate = {
        "sgd": (torch.optim.SGD, 1e-4),
        "adadelta": (torch.optim.Adadelta, 0.1),
        "training": (torch.optim.Adam, 1e-4),
    }[work]
    return rule(model().parameters(), lr=rate)


def random_batch(size: int, with_target: bool) -> Any:
    source = torch.randint(4, VOCABULARY, (size, TOKENS))
    target = torch.randint(4, VOCABULARY, (size, TOKENS + 1))
    source[:, -1], target[:, 0], target[:, -1] = EOS, BOS, EOS
    return Batch(
        src=source,
        src_length=torch.full((size,), TOKENS),
        src_prompt_mask=None,
        trg=target if with_target else None,
        trg_prompt_mask=None,
        indices=torch.arange(size),
        device=torch.device("cpu"),
        pad_index=PAD,
        eos_index=EOS,
        is_train=with_target,
    )


def update(work: str, batch: Any) -> None:
    model().train()
    optimizer(work).zero_grad()
    model()(return_type="loss", **vars(batch))[0].backward()
    if work == "training":
        torch.nn.utils.clip_grad_norm_(model().parameters(), 5.0)
    optimizer(work).step()


def translate(batches: list[Any]) -> None:
    model().eval()
    with torch.no_grad():
        for batch in batches:
            ids = search(model(), batch, TOKENS, BEAM, 1.0, min_output_length=TOKENS)[0]
            assert ids.shape[1] >= TOKENS


def prepare(
    work: str, mkldnn: bool, batch_size: int = 1, sentences: int = DOCUMENT
) -> Callable[[], Task]:
    torch.backends.mkldnn.enabled = mkldnn
    if work in ("beam", "batch"):
        count = sentences // batch_size if work == "batch" else 1
        return lambda: functools.partial(
            translate, [random_batch(batch_size, False) for _ in range(count)]
        )
    size = TRAINING_BATCH if work == "training" else 1
    return lambda: functools.partial(update, work, random_batch(size, True))


if __name__ == "__main__":
    torch.set_num_threads(int(sys.argv[1]))
    torch.manual_seed(1)
    serve(prepare)
