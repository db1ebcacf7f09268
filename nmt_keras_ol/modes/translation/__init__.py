"""The modes that apply a model to text: translate, score and align."""
