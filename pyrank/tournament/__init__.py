"""Pairwise preference probabilities, and the orders that they imply (Kim and Kim)."""

from pyrank.tournament.tournament import Tournament

__all__ = ["Tournament"]
