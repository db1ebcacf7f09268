"""The network and its checkpoint. Importing this package registers the layers with Keras."""

from nmt_keras_ol.model import graph as _graph  # noqa: F401
