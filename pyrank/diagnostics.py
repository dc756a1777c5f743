"""Convergence diagnostics."""

from pyrank.decision.diagnostics import Diagnostics

__all__ = ["Diagnostics"]
