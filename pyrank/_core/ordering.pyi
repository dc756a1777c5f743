from __future__ import annotations
import collections.abc
import numpy
import numpy.typing
import typing
__all__: list[str] = ['OptimalOrderEnumerator', 'Solution', 'break_tie', 'solve_linear_ordering']
class Solution:
    @property
    def gap(self) -> float:
        ...
    @property
    def optimal(self) -> bool:
        ...
    @property
    def order(self) -> list[int]:
        ...
    @property
    def unique(self) -> bool | None:
        ...
class OptimalOrderEnumerator:
    def __init__(self, margins: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, n]"]) -> None:
        ...
    def next(self) -> list[int] | None:
        ...
def break_tie(margins: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, n]"], optimum: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex], secondary_margins: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, n]"], timeout_seconds: typing.SupportsFloat | typing.SupportsIndex) -> list[int] | None:
    ...
def solve_linear_ordering(margins: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, n]"], decide_uniqueness: bool, timeout_seconds: typing.SupportsFloat | typing.SupportsIndex) -> Solution:
    ...
