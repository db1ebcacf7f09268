"""Small random T5 and Marian models, which `transformers` saves in the hub's layout."""

import io
import json
import shutil

import sentencepiece

from tests.support import sample_text

T5_PREFIXES = {"fr": "translate English to French: ", "de": "translate English to German: "}
# Every size differs, so that a transposed or swapped matrix cannot pass.
T5_SIZES = dict(d_model=12, d_kv=5, num_heads=2, d_ff=14, num_layers=2, num_decoder_layers=1)
MARIAN_SIZES = dict(
    d_model=12,
    encoder_layers=2,
    decoder_layers=1,
    encoder_attention_heads=2,
    decoder_attention_heads=3,
    encoder_ffn_dim=10,
    decoder_ffn_dim=14,
)


def train_pieces(lines, size=120, **special_ids):
    """A unigram model with the usual normaliser, and its pieces."""
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(
            [*lines[:300], *["0 1 2 3 4 5 6 7 8 9 T M g k z % (a) : , ..."] * 5]
        ),
        model_writer=model,
        vocab_size=size,
        character_coverage=1.0,
        num_threads=1,
        minloglevel=2,
        **special_ids,
    )
    processor = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    return model.getvalue(), processor.id_to_piece(list(range(size)))


def write_t5(folder, **changes):
    import transformers

    english, french = sample_text()
    lines = [*T5_PREFIXES.values(), *english[:149], *french[:149]]
    model, pieces = train_pieces(lines, 200, pad_id=0, eos_id=1, unk_id=2, bos_id=-1)
    tasks = {f"translation_en_to_{code}": {"prefix": text} for code, text in T5_PREFIXES.items()}
    config = transformers.T5Config(
        **T5_SIZES | changes,
        vocab_size=len(pieces) + 12,  # Eight sentinels, and four rows that no token has.
        relative_attention_num_buckets=8,
        relative_attention_max_distance=12,
        decoder_start_token_id=0,
        task_specific_params=tasks,
    )
    network = transformers.T5ForConditionalGeneration(config)
    if changes.get("tie_word_embeddings") is False:
        network.lm_head.weight = type(network.shared.weight)(network.shared.weight.data.clone())
    _randomized(network).save_pretrained(folder)
    (folder / "spiece.model").write_bytes(model)
    _write_json(folder / "tokenizer_config.json", {"extra_ids": 8})
    (folder / "README.md").write_text("---\nlicense: apache-2.0\n---\n")
    return folder


def write_marian(folder, target="fr", language_tokens=(), separate=False, **changes):
    import transformers

    folder.mkdir(parents=True)
    sides = []
    for name, lines in zip(("source", "target"), sample_text(), strict=True):
        model, pieces = train_pieces(lines)
        (folder / f"{name}.spm").write_bytes(model)
        sides.append(pieces[3:])
    ids = _marian_ids([*language_tokens, *sides[0], *([] if separate else sides[1])])
    _write_json(folder / "vocab.json", ids)
    if separate:
        _write_json(folder / "target_vocab.json", _marian_ids(sides[1]))
    declared = {"source_lang": "en", "target_lang": target, "separate_vocabs": separate}
    _write_json(folder / "tokenizer_config.json", declared)
    (folder / "README.md").write_text("---\nlicense: cc-by-4.0\n---\n")
    config = transformers.MarianConfig(
        **MARIAN_SIZES | {"activation_function": "swish", "scale_embedding": True} | changes,
        vocab_size=len(ids),
        share_encoder_decoder_embeddings=not separate,
        pad_token_id=ids["<pad>"],
        decoder_start_token_id=ids["<pad>"],
        eos_token_id=0,
        forced_eos_token_id=None,
    )
    network = _randomized(transformers.MarianMTModel(config))
    network.model.decoder.embed_tokens.weight.data[ids["<pad>"]] = 0
    network.final_logits_bias.normal_(0, 0.5)
    network.save_pretrained(folder)
    return folder


def keep_one_vocabulary(folder, side):
    """As opus-mt-tc-big-en-ko: each side has SentencePiece's order, but vocab.json is of `side`.

    Returns a complete copy beside it, which `transformers` reads rightly.
    """
    config = json.loads((folder / "config.json").read_text())
    pad = config["pad_token_id"]
    _write_json(folder / "config.json", config | {"eos_token_id": 2})
    complete = shutil.copytree(folder, folder.with_name("complete"))
    for each, name in (("source", "vocab.json"), ("target", "target_vocab.json")):
        pieces = sentencepiece.SentencePieceProcessor(model_file=str(folder / f"{each}.spm"))
        ids = {pieces.id_to_piece(row): row for row in range(len(pieces))} | {"<pad>": pad}
        _write_json(complete / name, ids)
        if each == side:
            _write_json(folder / "vocab.json", ids)
    _write_json(complete / "tokenizer_config.json", {"separate_vocabs": True})
    return complete


def _marian_ids(pieces):
    """In another order than SentencePiece's, as in OPUS-MT."""
    return {piece: row for row, piece in enumerate(["</s>", "<unk>", *sorted({*pieces}), "<pad>"])}


def _randomized(network):
    """Norms and biases too: their usual ones and zeros would hide a mix-up."""
    import torch

    torch.manual_seed(0)
    for name, weight in network.named_parameters():
        if "embed_positions" not in name:
            weight.data.normal_(1.0 if "norm.weight" in name else 0.0, 0.4)
    return network


def _write_json(path, content):
    path.write_text(json.dumps(content))
