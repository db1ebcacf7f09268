"""What `transformers` makes of a model in the hub's layout."""

import numpy as np

from nmt_keras_ol.text.tokenizers.tokenizer import BOS, PAD


class Reference:
    def __init__(self, name, prefix=""):
        import transformers

        self._prefix = prefix
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        self._model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name).float().eval()

    def _batch(self, sources, targets=None):
        texts = [self._prefix + source for source in sources]
        return self._tokenizer(texts, text_target=targets, padding=True, return_tensors="pt")

    def assert_same_logits(self, translator, vocabulary, sources, targets):
        """And the same scores, which the added ids would change if they were probable."""
        batch = self._batch(sources, targets)
        theirs = self._model(**batch).logits.detach()
        inputs, labels = translator.encode(sources, targets)
        own = np.delete(np.arange(vocabulary.own_size), BOS)
        ours, real = np.asarray(translator.model(inputs))[..., own], labels != PAD
        wanted = theirs.numpy()[..., vocabulary.rows[own]]
        np.testing.assert_allclose(ours[real], wanted[real], rtol=0, atol=1e-3)
        chosen = theirs.log_softmax(-1).gather(2, batch["labels"][..., None])[..., 0].numpy()
        scores = np.sum(chosen * real, axis=1)
        np.testing.assert_allclose(translator.score(sources, targets), scores, rtol=0, atol=1e-2)

    def greedy(self, sources, length, banned=()):
        ids = self._model.generate(
            **self._batch(sources),
            num_beams=1,
            max_new_tokens=length,
            suppress_tokens=[*map(int, banned)] or None,
        )
        return [
            text.strip() for text in self._tokenizer.batch_decode(ids, skip_special_tokens=True)
        ]
