import arviz
import numpy as np
import pytest

from pyrank.decision.diagnostics import Diagnostics, MonteCarloEstimate


def simulate_chains(correlation, shape, seed=0):
    chains = np.random.default_rng(seed).normal(size=shape)
    for draw in range(1, shape[1]):
        chains[:, draw] += correlation * chains[:, draw - 1]
    return chains


TRANSFORMS = {
    "normal": lambda chains: chains,
    "heavy tails": lambda chains: np.sinh(4 * chains / chains.std()),
    "shifted chain": lambda chains: chains + np.arange(len(chains))[:, None],
    "scaled chain": lambda chains: chains * (1 + np.arange(len(chains)))[:, None],
    "single precision": lambda chains: chains.astype(np.float32),
    "ranks": lambda chains: np.round(chains + 50).astype(np.int16),
}


@pytest.mark.parametrize("transform", TRANSFORMS)
@pytest.mark.parametrize("correlation", [-0.5, 0, 0.9, 0.999])
@pytest.mark.parametrize("shape", [(4, 500), (3, 101), (2, 12)])
def test_diagnostics_equal_arviz(transform, correlation, shape):
    chains = TRANSFORMS[transform](simulate_chains(correlation, shape))
    diagnostics = Diagnostics.of([("x", chains)], chains.size)
    reference = chains.astype(float)
    assert diagnostics.ess["x"] == pytest.approx(arviz.ess(reference), rel=1e-9)
    assert diagnostics.rhat["x"] == pytest.approx(arviz.rhat(reference), rel=1e-9)


@pytest.mark.parametrize("correlation", [0, 0.9])
def test_standard_error_equals_arviz(correlation):
    chains = simulate_chains(correlation, (4, 301))
    assert MonteCarloEstimate.from_chains(chains).se == pytest.approx(arviz.mcse(chains))


def test_block_diagnostics_equal_those_of_each_component():
    values = simulate_chains(0.5, (4, 100, 70))
    names = [str(index) for index in range(70)]
    components = [(name, values[..., index]) for index, name in enumerate(names)]
    assert Diagnostics.from_blocks([(names, values)], 400) == Diagnostics.of(components, 400)
