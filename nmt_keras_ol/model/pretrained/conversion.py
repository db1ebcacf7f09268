"""A public model as a Keras model of this package."""

import dataclasses
from collections.abc import Callable
from pathlib import Path

import keras

from nmt_keras_ol.hub.configs import T5Config
from nmt_keras_ol.hub.description import Description
from nmt_keras_ol.hub.public_model import PublicModel
from nmt_keras_ol.hub.tensors import Tensors, read_tensors
from nmt_keras_ol.model.checkpoint import save_model
from nmt_keras_ol.model.graph import build_transformer
from nmt_keras_ol.model.pretrained.architectures import T5, Marian, Tables, Weights
from nmt_keras_ol.model.transformer.stacks import TransformerNetwork
from nmt_keras_ol.text.tokenizers.tokenizer import BOS


def store(model: PublicModel, weights: Path, log: Callable[[str], None]) -> None:
    """Convert a public model once, into the cache."""
    assert model.to_convert
    tensors = read_tensors(weights)
    log(f"Converting it, once, to {model.path}")
    save_model(convert(model.to_convert, tensors), model.path)
    model.to_convert = None


def convert(description: Description, tensors: Tensors) -> keras.Model:
    config, weights = description.config, Weights(description.folder.name, tensors)
    kind = T5(config, weights) if isinstance(config, T5Config) else Marian(config, weights)
    source, target, tables = description.source, description.target, kind.tables()
    encoder, decoder = (
        dataclasses.replace(
            kind.architecture(of_decoder),
            source_prefix=description.prefix,
            tie_embeddings=tables.source is tables.target and source.pieces == target.pieces,
            tie_output=tables.output is tables.target,
            zero_start=not tables.target[target.rows[BOS]].any(),
        )
        for of_decoder in (False, True)
    )
    model = build_transformer(encoder, description.codec(), decoder)
    network = TransformerNetwork(model)
    network.text.defaults, network.text.origin = description.text.defaults, description.text.origin
    kind.fill(network.encoder, "encoder")
    kind.fill(network.decoder, "decoder")
    _fill_tables(network, description, tables)
    return model


def _fill_tables(network: TransformerNetwork, description: Description, tables: Tables) -> None:
    source, target = description.source, description.target
    if network.embed_source is not network.embed_target:
        network.embed_source.table.assign(source.table(tables.source))
    network.embed_target.table.assign(target.table(tables.target))
    if network.output_layer is None:
        network.embed_target.bias.assign(target.bias(tables.bias))
    else:
        network.output_layer.kernel.assign(target.table(tables.output).T)
        network.output_layer.bias.assign(target.bias(tables.bias))
