"""Turn several judges' rankings into one, and say how sure that order is."""

import pkgutil

lazy from pyrank import io, judges, plot, rules, study
lazy from pyrank.aggregation import rank
lazy from pyrank.comparison import compare
lazy from pyrank.decision.linear_ordering import linear_ordering, optimal_orders
lazy from pyrank.decision.loss import Loss
lazy from pyrank.decision.ranking import Ranking
lazy from pyrank.errors import InputError
lazy from pyrank.fitting import fit
lazy from pyrank.io import read, write
lazy from pyrank.models.convergence import ConvergenceError
lazy from pyrank.models.prior import Prior
lazy from pyrank.pairwise import Comparisons
lazy from pyrank.posterior import Posterior, load
lazy from pyrank.profile import Profile
lazy from pyrank.result import Result
lazy from pyrank.spread import generalized_variance
lazy from pyrank.study import Study
lazy from pyrank.tournament import Tournament
lazy from pyrank.vote_model import VoteModel

__version__ = "0.3.0.dev0"

# Python started in the checkout finds this directory before the installed one, which has `_core`.
__path__ = pkgutil.extend_path(__path__, __name__)

__all__ = [
    "Comparisons",
    "ConvergenceError",
    "InputError",
    "Loss",
    "Posterior",
    "Prior",
    "Profile",
    "Ranking",
    "Result",
    "Study",
    "Tournament",
    "VoteModel",
    "compare",
    "fit",
    "generalized_variance",
    "io",
    "judges",
    "linear_ordering",
    "load",
    "optimal_orders",
    "plot",
    "rank",
    "read",
    "rules",
    "study",
    "write",
]
