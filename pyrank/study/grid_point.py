"""One point of a study's grid."""

from dataclasses import dataclass
from functools import cached_property

from pyrank._core import study as core
from pyrank.decision.loss import Loss
from pyrank.decision.losses.all_or_nothing import AllOrNothing
from pyrank.decision.losses.base import NativeLoss
from pyrank.errors import InputError
from pyrank.rules import SCORE_RULES, RuleLike, ScoringRule
from pyrank.study.generators import GeneratorTraits, Model, get_traits
from pyrank.study.keys import get_generator_key, get_loss_key
from pyrank.study.metrics import LossLike, MetricSlot
from pyrank.validation import validate_integer
from pyrank.vote_model import VoteModel

BAYESIAN_RULES = ("mel", "bayes")
"""The rules that exist only in studies."""

MAX_RANKS_PER_PROFILE = 10_000_000  # ballots × items

_KNOWN_PARAMETER_RULES = ("mel", "maximum_likelihood")
_NATIVE_RULES = frozenset([*core.make_native_rules(), "maximum_likelihood"])
_JUDGES_PER_BALLOT_TYPE = 2  # With more judges than this, the core counts the distinct ballots.


@dataclass(frozen=True)
class GridPoint:
    """All that a worker needs to run replicates for one generator and one profile size."""

    item_count: int
    judge_count: int
    generator: Model
    rules: tuple[RuleLike, ...]
    losses: tuple[LossLike, ...]
    metrics: tuple[MetricSlot, ...]
    assumed_model: VoteModel | None
    draw_count: int
    study_seed: int
    family_name: str

    def __post_init__(self) -> None:
        for rule in self.rules:
            self._validate_rule(rule)
        self._validate_measurements()
        if self.ballot_count * self.item_count > MAX_RANKS_PER_PROFILE:
            max_judge_count = MAX_RANKS_PER_PROFILE // self.item_count
            validate_integer("n_judges", self.judge_count, 1, max_judge_count)

    @cached_property
    def traits(self) -> GeneratorTraits:
        """What the generator's profiles have at this number of items."""
        return get_traits(self.generator, self.item_count)

    @property
    def ballot_count(self) -> int:
        """An upper bound on the number of ballots that a replicate stores or visits."""
        needs_each_judge = any(
            callable(slot.metric) or slot.metric == "utility_efficiency" for slot in self.metrics
        )
        if needs_each_judge or not all(map(self.is_native, self.rules)):
            return self.judge_count
        return int(min(self.judge_count, _JUDGES_PER_BALLOT_TYPE * self.traits.ballot_type_count))

    @property
    def objectives(self) -> list[Loss]:
        """The losses that `"mel"` and `"bayes"` minimize. Without any, it is the default loss."""
        return [loss for loss in self.losses if isinstance(loss, Loss)] or [Loss()]

    @property
    def core_losses(self) -> list[tuple[str, tuple[float, ...]]]:
        """The name and parameters of each objective, as the C++ core takes them."""
        return [(loss.name, loss.parameters) for loss in self.objectives]

    @property
    def known_model(self) -> VoteModel:
        """The parameters that `"mel"` and `"maximum_likelihood"` treat as known."""
        model = self.generator if type(self.generator) is VoteModel else self.assumed_model
        assert model is not None
        gamma = model.gamma if self.traits.has_in_group_bias else 0.0
        return VoteModel(model.alpha, model.beta, gamma)

    def is_sampled(self, rule: RuleLike) -> bool:
        """Return whether `rule` minimizes an expected loss over posterior draws."""
        if rule == "mel":
            return self.item_count > min(map(core.get_exact_bayes_item_limit, self.core_losses))
        return rule == "bayes"

    def is_native(self, rule: RuleLike) -> bool:
        """Return whether the core applies `rule` without calling Python."""
        if callable(rule):
            return type(rule) is ScoringRule
        if self.is_sampled(rule):
            # The most probable order is found from the model's density, and not from draws.
            has_supported_losses = all(
                isinstance(loss.kind, NativeLoss) and not isinstance(loss.kind, AllOrNothing)
                for loss in self.objectives
            )
            has_supported_model = rule == "mel" or (
                self.family_name != "utility" and not self.traits.has_in_group_bias
            )
            return self.traits.yields_permutations and has_supported_losses and has_supported_model
        # The core's rules cannot tell an item that a top-k list omits from one that it ties last.
        if rule == "reciprocal_rank_fusion" and self.traits.omits_items:
            return False
        return rule == "mel" or rule in _NATIVE_RULES

    def _validate_rule(self, rule: RuleLike) -> None:
        if callable(rule):
            return
        has_parameters = type(self.generator) is VoteModel or self.assumed_model is not None
        if rule in _KNOWN_PARAMETER_RULES and not has_parameters:
            raise InputError(
                f"the rule {rule!r} requires α and β, and {get_generator_key(self.generator)} "
                "is not a VoteModel: set assumed, such as VoteModel(alpha=0.5, beta=0.1)",
                code="invalid_value",
                parameter="assumed",
                rule=rule,
            )
        if rule in SCORE_RULES and not self.traits.has_scores:
            raise self._create_unsupported_error(f"the rule {rule!r}", "scores", "rules")
        loss_functions = [loss for loss in self.losses if not isinstance(loss, Loss)]
        if rule in BAYESIAN_RULES and loss_functions:
            raise InputError(
                f"the rule {rule!r} minimizes each loss, and cannot minimize the function "
                f"{get_loss_key(loss_functions[0])!r}: pass it as a metric of "
                "(profile, ranking, true_ranks) instead",
                code="conflicting_options",
                parameters=("rules", "losses"),
            )

    def _validate_measurements(self) -> None:
        if self.losses and not self.traits.has_true_order:
            subject = f"the loss {get_loss_key(self.losses[0])}"
            raise self._create_unsupported_error(subject, "a true order", "losses")
        for slot in self.metrics:
            subject = f"the metric {slot.column!r}"
            if slot.needs_true_order and not self.traits.has_true_order:
                raise self._create_unsupported_error(subject, "a true order", "metrics")
            if slot.metric == "utility_efficiency" and not self.traits.has_utilities:
                raise self._create_unsupported_error(subject, "utilities", "metrics")

    def _create_unsupported_error(self, subject: str, feature: str, parameter: str) -> InputError:
        key = get_generator_key(self.generator)
        return InputError(
            f"{subject} requires {feature}, which {key} does not have",
            code="unsupported_data",
            parameter=parameter,
            model=key,
        )
