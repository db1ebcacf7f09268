"""A frozen Transformer on ONNX Runtime, whose products are several times as fast on a CPU."""
