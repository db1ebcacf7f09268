"""The keys of online learning, and each rule's tuned defaults."""

from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field, PlainSerializer, PlainValidator, PrivateAttr, WrapValidator

from nmt_keras_ol.settings.group import Fraction, Group, NonNegative, Positive, any_case
from nmt_keras_ol.settings.model_defaults import ModelDefaults
from nmt_keras_ol.settings.own_code import OwnCode, OwnOptimizer

Rule = Literal[
    "SGD", "Momentum", "Adagrad", "Adadelta", "Adam", "PAS", "PPAS", "PAR", "SoftPPAS", "none"
]
Projection = Literal["sphere", "ball", "per_tensor"]


def _own_loss(value: Any) -> OwnCode:
    if not isinstance(value, OwnCode):
        raise ValueError("it must be a function, so set it in a config file")
    return value


_OR_OWN = WrapValidator(lambda v, by_name: v if isinstance(v, OwnOptimizer) else by_name(v))
_AS_TEXT = PlainSerializer(str, return_type=str)

# The keys that each rule reads, beside ONLINE_LR, ONLINE_NORMALIZE_LOSS and ONLINE_CLIP_C.
KEYS_OF_RULE = {
    "Momentum": ["online_momentum"],
    "Adadelta": ["online_rho"],
    "PAS": ["c", "k", "margin"],
    "PPAS": ["c", "k", "margin", "projection"],
    "PAR": ["c", "k", "par_noise"],
    "SoftPPAS": ["c", "k", "margin", "projection", "hypothesis_weight"],
}


class Tuned(NamedTuple):
    """A rule's default settings."""

    online_lr: float
    c: float | None = None
    hypothesis_weight: float | None = None


# Chosen on development text: see docs/online-learning.md.
TUNED: dict[str, Tuned] = {
    "SGD": Tuned(0.001),
    "Momentum": Tuned(3e-05),
    "Adagrad": Tuned(0.003),
    "Adadelta": Tuned(1.0),
    "Adam": Tuned(0.0001),
    "PAS": Tuned(0.01, c=0.0003),
    "PPAS": Tuned(0.01, c=0.0003),
    "PAR": Tuned(3e-06, c=0.01),
    "SoftPPAS": Tuned(0.01, c=0.2, hypothesis_weight=0.0),
}
# For t5-small: see docs/online-learning.md.
TUNED_FOR_ADAPTER: dict[str, Tuned] = {
    "SGD": Tuned(0.006),
    "Momentum": Tuned(0.0012),
    "Adagrad": Tuned(0.002),
    "Adadelta": Tuned(1.0),
    "Adam": Tuned(0.0005),
    "PAS": Tuned(0.01, c=0.002),
    "PPAS": Tuned(0.01, c=0.0003),
    "PAR": Tuned(2e-05, c=0.01),
    "SoftPPAS": Tuned(0.01, c=0.2, hypothesis_weight=0.0),
}
# An adapter's gradient grows with the adapter, so these would diverge if it were not clipped.
_CLIP_FOR_ADAPTER = {"SGD": 40.0, "Momentum": 40.0}
# Beside the memory, the weights need move less. See docs/results.md.
_C_WITH_MEMORY, _PULL_WITH_MEMORY = 0.12, 0.02


class OnlineSettings(Group):
    """Online learning"""

    online_optimizer: Annotated[Rule, any_case(Rule), _OR_OWN, _AS_TEXT] = "SoftPPAS"
    """SGD, Momentum, Adagrad, Adadelta, Adam, PAS, PPAS, PAR, SoftPPAS, none, or your own."""
    online_loss: Annotated[OwnCode, PlainValidator(_own_loss), _AS_TEXT] | None = None
    """Your own loss, a function of (post_edit, hypothesis). None: that of the rule."""
    online_lr: Positive | None = None
    """The learning rate, rho in the thesis. None: the tuned value of the rule."""
    c: Positive | None = None
    """The aggressiveness of a PA rule. None: the tuned value of the rule."""
    k: Annotated[int, Field(gt=0, le=20, strict=True)] = 1
    """Steps that a PA rule makes on each sentence."""
    margin: float = 0.0
    """PAS and PPAS learn while log p(hypothesis) - log p(post-edit) + MARGIN > 0."""
    projection: Annotated[Projection, any_case(Projection)] = "sphere"
    """How PPAS sizes its step: sphere (length C), ball (at most C), per_tensor (C for each)."""
    hypothesis_weight: Annotated[float, Field(ge=0, le=1)] | None = None
    """SoftPPAS's weight on log p(hypothesis); 1 is PPAS. None: the tuned value."""
    online_normalize_loss: bool = False
    """Divide each log-probability in the loss by its length, as NMT-Keras does."""
    par_noise: NonNegative = 0.01
    """Standard deviation of PAR's noise when K is 1."""
    online_momentum: Fraction = 0.9
    """Momentum of the rule Momentum."""
    online_rho: Fraction = 0.95
    """Decay of the rule Adadelta's averages."""
    online_clip_c: NonNegative = 0.0
    """The largest norm of the whole gradient in an online update. 0: none. An adapter's SGD: 40."""
    memory: bool | None = None
    """Store each post-edit, and draw on the stored ones. None: only serve and MEMORY_FILES do."""
    online_pull: Fraction | None = None
    """How far back to the start the weights go at each update. None: 0; with MEMORY, 0.02."""
    online_adapter: bool | None = None
    """Move only a small adapter of a Transformer, and not its weights. None: only serve does."""

    _model_defaults: ModelDefaults = PrivateAttr(default_factory=ModelDefaults)

    def for_model(self, defaults: ModelDefaults) -> "OnlineSettings":
        """These settings, with the rule and the tuned values that a checkpoint brings."""
        settings = defaults.fill(self)
        settings._model_defaults = defaults  # noqa: SLF001 (a copy of this very object)
        return settings

    def with_tuned_defaults(self) -> "OnlineSettings":
        """These settings, with what is unset taken from the chosen rule's tuned values."""
        name = self.online_optimizer
        if own := self.own_optimizer:
            own.build(**self.own_arguments)  # To refuse it before any work
        tuned = TUNED[name]._asdict() if name in TUNED else {}
        if self.online_adapter:
            tuned = TUNED_FOR_ADAPTER[name]._asdict() if tuned else {}
        elif name in self._model_defaults.rules:
            tuned |= self._model_defaults.of_rule(name, bool(self.memory))
        elif self.memory and tuned:
            tuned["online_pull"] = _PULL_WITH_MEMORY
            tuned["c"] = _C_WITH_MEMORY if name == "SoftPPAS" else tuned["c"]
        tuned = {key: value for key, value in tuned.items() if getattr(self, key) is None}
        if self.online_adapter and "online_clip_c" not in self.model_fields_set:
            tuned["online_clip_c"] = _CLIP_FOR_ADAPTER.get(name, 0.0)
        return self.model_copy(update=tuned)

    @property
    def own_optimizer(self) -> OwnOptimizer | None:
        """The optimizer, if the config gave its code and not its name."""
        rule: str = self.online_optimizer
        return rule if isinstance(rule, OwnOptimizer) else None

    @property
    def own_arguments(self) -> dict[str, Any]:
        """What the keys that are set change in the arguments of such an optimizer."""
        arguments = {"learning_rate": self.online_lr, "global_clipnorm": self.online_clip_c or None}
        arguments |= {key: getattr(self, key) for key in self._keys_of_rule}
        return {name: value for name, value in arguments.items() if value is not None}

    @property
    def _keys_of_rule(self) -> list[str]:
        if self.own_optimizer and self.is_passive_aggressive:
            return [key for key in KEYS_OF_RULE["PAS"] if key in self.model_fields_set]
        return KEYS_OF_RULE.get(self.online_optimizer, [])

    @property
    def is_passive_aggressive(self) -> bool:
        own = self.own_optimizer
        return own.is_passive_aggressive if own else "PA" in self.online_optimizer

    @property
    def name(self) -> str:
        name = self.own_optimizer.name if self.own_optimizer else self.online_optimizer
        if self.memory:
            return "memory" if name == "none" else f"{name} with memory"
        return name

    @property
    def is_random(self) -> bool:
        """Whether its runs may depend on the seed."""
        is_noisy = self.online_optimizer == "PAR" and self.k == 1 and self.par_noise > 0
        return is_noisy or bool(self.own_optimizer)

    def simplest_equivalent(self) -> "OnlineSettings":
        """The one setting that stands for all those that the equations make equal to this."""
        rule, name = self.with_tuned_defaults(), self.online_optimizer
        same: dict[str, float] = {}
        if rule.k == 1 and rule.online_lr and rule.c:
            if name == "PAS":
                same = {"online_lr": float(f"{rule.online_lr * rule.c:.12g}"), "c": 1.0}
            elif name in ("PPAS", "SoftPPAS") and rule.projection != "ball":
                same = {"online_lr": 0.01}
            elif name == "PAR" and not rule.par_noise:
                same = {"c": 1.0}
        return rule.model_copy(update=same)

    def describe(self) -> str:
        """The rule and the settings that it reads, as they would be typed."""
        options = ["online_loss", "online_normalize_loss", "online_clip_c", "online_pull"]
        options.append("online_adapter")
        keys = [key for key in ("online_lr", *self._keys_of_rule) if getattr(self, key) is not None]
        keys += [key for key in options if getattr(self, key)]
        if self.online_optimizer == "none":
            keys = []
        if self.memory:
            keys.append("memory")
        return " ".join([self.online_optimizer, *(f"{k.upper()}={getattr(self, k)}" for k in keys)])
