"""Exact solvers for the linear ordering problem."""

from pyrank.decision.linear_ordering import linear_ordering, optimal_orders

__all__ = ["linear_ordering", "optimal_orders"]
