"""Public models, converted to checkpoints. `nmt_keras_ol.hub` finds and reads their files."""
