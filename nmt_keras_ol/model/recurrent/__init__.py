"""The recurrent encoder and decoder with attention: the model of the thesis, and its variants."""
