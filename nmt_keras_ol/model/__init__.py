"""The network and its checkpoint. Importing this package registers the layers with Keras."""

from nmt_keras_ol.model import ensemble, graph  # noqa: F401
