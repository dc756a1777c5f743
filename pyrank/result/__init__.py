"""`Result`, and the computation of the plain values that it passes to the front ends."""

from pyrank.result.result import Result

__all__ = ["Result"]
