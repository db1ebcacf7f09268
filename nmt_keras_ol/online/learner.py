"""Learning from one post-edit."""

import keras

from nmt_keras_ol.adaptation.memory.post_edits import PostEdit
from nmt_keras_ol.online.losses import Loss
from nmt_keras_ol.online.post_edit_learner import PostEditLearner
from nmt_keras_ol.online.weight_learner import Update, WeightLearner
from nmt_keras_ol.text.codec import clean
from nmt_keras_ol.translator import Translator


class OnlineLearner:
    """Adapts a translator's model, in place, to each post-edit that it is given.

    Its attribute `post_edit_learner` serves the package, and may change.

    Args:
        translator: Its next translation already shows each update.
        optimizer: A PA rule, or any other Keras optimizer or its name. Its state lasts from one
            sample to the next. With None, only the memory learns.
        loss: A function of the scored post-edit and hypothesis. By default, the PA rules lower
            log p(h) − log p(y), and other optimizers the post-edit's cross-entropy.
        memory: Also store each post-edit in the model's memory.
        pull: Against forgetting: at each update, the weights go this share of the way back to
            where they were when the learner was made.
        adapter: Give the translator a low-rank adapter, and move only that. The model, which must
            be a Transformer, then stays as it is. `translator.save` writes the two as one.
    """

    def __init__(
        self,
        translator: Translator,
        optimizer: keras.optimizers.Optimizer | str | None,
        *,
        loss: Loss | None = None,
        memory: bool = False,
        pull: float = 0.0,
        adapter: bool = False,
    ) -> None:
        if optimizer is None and not memory:
            raise ValueError("With no optimizer and no memory, nothing would learn")
        if not 0 <= pull < 1:
            raise ValueError(f"pull must be at least 0 and less than 1, but is {pull}")
        if optimizer is not None and adapter:
            translator.pipeline = translator.pipeline.adapted()
        elif optimizer is not None and translator.pipeline.adapter:
            raise ValueError("This translator has an adapter: pass adapter=True, or load it anew")
        elif optimizer is not None and translator.pipeline.is_fast:
            raise ValueError(
                "A fast translator's weights are fixed: pass adapter=True, or not fast"
            )
        self.translator = translator
        self.optimizer = optimizer = keras.optimizers.get(optimizer)
        weights = WeightLearner(translator, optimizer, loss, pull) if optimizer else None
        self.post_edit_learner = PostEditLearner(weights, fills_memory=memory)

    def train_on_sample(self, source: str, post_edit: str, hypothesis: str | None = None) -> Update:
        """Learn that `post_edit` translates `source`.

        Args:
            source: The sentence that was translated.
            post_edit: The translator's version, y.
            hypothesis: The translation that was shown, h. If it is needed and not given, the
                source is translated first.
        """
        if not (clean(source) and clean(post_edit)):
            return Update("blank")
        learner, memory = self.post_edit_learner, self.translator.memory
        if hypothesis is None and learner.would_store(source, memory):
            [hypothesis] = self.translator.translate([source])
        shown = PostEdit(source, post_edit, hypothesis)
        return learner.learn(learner.prepared(shown, self.translator.pipeline, memory), memory)
