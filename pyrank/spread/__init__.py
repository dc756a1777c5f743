"""Ranking of multivariate normal populations by ascending generalized variance |Σ|."""

from pyrank.spread.spread import Spread, generalized_variance

__all__ = ["Spread", "generalized_variance"]
