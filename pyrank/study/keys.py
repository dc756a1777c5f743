"""Stable keys for generators, rules and losses, and the seeds that are derived from them.

The text in this module is a stored format. Keys are saved in `study.json` and label the rows of the
results, and a generator's key seeds its random streams. A change invalidates saved studies.
"""

import hashlib
from collections.abc import Callable
from functools import partial
from numbers import Real

from pyrank.decision.loss import Loss
from pyrank.rules import ScoringRule
from pyrank.rules.custom import get_rule_name
from pyrank.study.generators import (
    Careless,
    Colluding,
    ContaminatedGenerator,
    Model,
    PlackettLuce,
    Thurstone,
)
from pyrank.study.metrics import LossLike
from pyrank.study.planning import FittedPanel
from pyrank.validation import validate_type
from pyrank.vote_model import VoteModel

_CONTAMINATION_NAMES: dict[type, str] = {Careless: "Careless", Colluding: "Colluding"}
_CUSTOM_RULE_KEY = "custom"
_SEED_BYTE_COUNT = 8


def get_generator_key(generator: Model) -> str:
    """Return the key of `generator`. A subclass of a built-in generator is a custom one."""
    if type(generator) is VoteModel:
        return f"VoteModel(alpha={generator.alpha}, beta={generator.beta}, gamma={generator.gamma})"
    if type(generator) is PlackettLuce:
        return f"PlackettLuce(gap={generator.gap})"
    if type(generator) is Thurstone:
        return f"Thurstone(gap={generator.gap})"
    if hasattr(generator, "study_key"):
        return validate_type("study_key", generator.study_key, str)
    generator_type = type(generator)
    if isinstance(generator, ContaminatedGenerator):
        name = _CONTAMINATION_NAMES.get(generator_type, generator_type.__name__)
        return f"{name}({get_generator_key(generator.model)}, share={generator.share})"
    if generator_type.__repr__ is object.__repr__:  # contains an address, which varies by process
        return generator_type.__name__
    return repr(generator)


def get_rule_key(rule: str | Callable[..., object]) -> str:
    """Return a built-in rule's or metric's name, or "custom" with a partial's scalar arguments."""
    if isinstance(rule, str | ScoringRule):
        return get_rule_name(rule)
    if not isinstance(rule, partial):
        return _CUSTOM_RULE_KEY
    arguments = [*enumerate(rule.args), *sorted(rule.keywords.items())]
    scalars = [f"{name}={value}" for name, value in arguments if isinstance(value, str | Real)]
    return f"{_CUSTOM_RULE_KEY}({', '.join(scalars)})"


def get_loss_key(loss: LossLike) -> str:
    """Return the key of `loss`, from its registered or function name and its parameters."""
    if not isinstance(loss, Loss):
        return get_rule_name(loss) + get_rule_key(loss).removeprefix(_CUSTOM_RULE_KEY)
    match loss.name, loss.parameters:
        case "overtaking", (eta, theta):
            return f"Loss(eta={eta:g}, theta={theta:g})"
        case "top", (top_count,):
            return f"Loss.top({top_count})"
        case "all_or_nothing", ():
            return "Loss.all_or_nothing()"
    arguments = ", ".join(f"{value!r}" for value in (loss.name, *loss.parameters))
    return f"Loss.named({arguments})"


def derive_stream_seed(study_seed: int, item_count: int, judge_count: int, generator: Model) -> int:
    """Return a grid point's seed, which is independent of the rules and of other grid points."""
    generator_key = get_generator_key(generator)
    if isinstance(generator, FittedPanel):  # A plan compares its rows on the same simulated scores.
        generator_key = generator.population.digest
    key = f"{study_seed} {item_count} {judge_count} {generator_key}"
    return int.from_bytes(hashlib.sha256(key.encode()).digest()[:_SEED_BYTE_COUNT])
