"""Loss functions, and the base class for defining one."""

from pyrank.decision.loss import Loss
from pyrank.decision.losses.base import Choice, Kind

__all__ = ["Choice", "Kind", "Loss"]
