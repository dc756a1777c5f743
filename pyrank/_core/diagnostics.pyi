from __future__ import annotations
import numpy
import numpy.typing
import typing
__all__: list[str] = ['MIN_DRAWS', 'compute_mean_ess', 'compute_rhat_and_ess']
def compute_mean_ess(chains: typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]", "flags.c_contiguous"]) -> float:
    ...
@typing.overload
def compute_rhat_and_ess(draws: typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]"], chain_count: typing.SupportsInt | typing.SupportsIndex, thread_count: typing.SupportsInt | typing.SupportsIndex) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]"]:
    ...
@typing.overload
def compute_rhat_and_ess(draws: typing.Annotated[numpy.typing.NDArray[numpy.float32], "[m, n]"], chain_count: typing.SupportsInt | typing.SupportsIndex, thread_count: typing.SupportsInt | typing.SupportsIndex) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]"]:
    ...
@typing.overload
def compute_rhat_and_ess(draws: typing.Annotated[numpy.typing.NDArray[numpy.int16], "[m, n]"], chain_count: typing.SupportsInt | typing.SupportsIndex, thread_count: typing.SupportsInt | typing.SupportsIndex) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]"]:
    ...
MIN_DRAWS: int = 8
