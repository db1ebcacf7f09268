"""The models and their checkpoint. Importing this package registers the layers with Keras."""

from nmt_keras_ol.model import ensemble, graph  # noqa: F401
