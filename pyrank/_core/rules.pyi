from __future__ import annotations
import collections.abc
import numpy
import numpy.typing
import typing
__all__: list[str] = ['apply_rank_fusion', 'apply_rule', 'apply_scoring_rule', 'compute_likelihood_costs']
def apply_rank_fusion(rank_offset: typing.SupportsFloat | typing.SupportsIndex, ranks: typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]", "flags.c_contiguous"], counts: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"]) -> tuple[list[int], list[float], bool]:
    ...
def apply_rule(name: str, ranks: typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]", "flags.c_contiguous"], counts: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"], wins: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, n]"] | None) -> tuple[list[int], list[float], bool]:
    ...
def apply_scoring_rule(points: collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex], ranks: typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]", "flags.c_contiguous"], counts: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"]) -> tuple[list[int], list[float], bool]:
    ...
def compute_likelihood_costs(ranks: typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]", "flags.c_contiguous"], counts: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"], alpha: typing.SupportsFloat | typing.SupportsIndex, beta: typing.SupportsFloat | typing.SupportsIndex) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]"]:
    ...
