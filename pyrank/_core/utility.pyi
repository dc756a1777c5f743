from __future__ import annotations
import collections.abc
import numpy
import numpy.typing
import typing
__all__: list[str] = ['ClusterCounts', 'PairwiseLikelihood', 'Prior', 'Sampler', 'run_bootstrap']
class Prior:
    def __init__(self, sigma_mean: typing.SupportsFloat | typing.SupportsIndex, gamma_sd: typing.SupportsFloat | typing.SupportsIndex, gamma_low: typing.SupportsFloat | typing.SupportsIndex, gamma_high: typing.SupportsFloat | typing.SupportsIndex) -> None:
        ...
class PairwiseLikelihood:
    def __init__(self, m: typing.SupportsInt | typing.SupportsIndex, pairings: typing.Annotated[numpy.typing.NDArray[numpy.int32], "[m, n]", "flags.c_contiguous"], played: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"], won: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"]) -> None:
        ...
class ClusterCounts:
    def __init__(self, entries: typing.Annotated[numpy.typing.ArrayLike, numpy.int32, "[m, n]"], played: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"], won: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"], copies: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"]) -> None:
        ...
class Sampler:
    def __init__(self, games: PairwiseLikelihood, prior: Prior, chains: typing.SupportsInt | typing.SupportsIndex, seed: typing.SupportsInt | typing.SupportsIndex, threads: typing.SupportsInt | typing.SupportsIndex) -> None:
        ...
    def run(self, draws: typing.SupportsInt | typing.SupportsIndex, thin: typing.SupportsInt | typing.SupportsIndex, progress: collections.abc.Callable[[float], None]) -> tuple[typing.Annotated[numpy.typing.NDArray[numpy.int16], "[m, n]"], typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]"]]:
        ...
def run_bootstrap(games: PairwiseLikelihood, ballots: ClusterCounts, prior: Prior, point: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"], sigma: typing.SupportsFloat | typing.SupportsIndex, replicates: typing.SupportsInt | typing.SupportsIndex, seed: typing.SupportsInt | typing.SupportsIndex, threads: typing.SupportsInt | typing.SupportsIndex) -> typing.Annotated[numpy.typing.NDArray[numpy.int16], "[m, n]"]:
    ...
