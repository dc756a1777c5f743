"""Posterior predictive checks, judge clusters and judge influence, for any model family."""

from pyrank.judges.checks import Checks
from pyrank.judges.clustering import Camps
from pyrank.judges.leave_one_out import influence
from pyrank.judges.likelihood import log_likelihood

__all__ = ["Camps", "Checks", "influence", "log_likelihood"]
