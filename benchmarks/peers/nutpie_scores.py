# /// script
# requires-python = "==3.14.*"
# dependencies = ["numba==0.68.1", "nutpie==0.16.11", "pymc==6.5.2"]
# ///
"""Samples pyrank's model of scores with nutpie, in a non-centered parameterization."""

import time

import arviz
import numpy as np
import nutpie
import pymc as pm
import pytensor.tensor as pt
from measurement import answer_request

NOISE_PROBABILITIES = np.array([0.968, 0.03, 0.002])
NOISE_STANDARD_DEVIATIONS = np.array([1, 3, 15])
REPORTED_NAMES = [
    *("merit", "offset", "scale", "noise"),
    *("sigma", "typical_noise", "offset_spread", "scale_spread", "noise_spread"),
]


def build_model(judges, items, scores):
    judge_count, item_count = int(judges.max()) + 1, int(items.max()) + 1
    with pm.Model() as model:
        sigma = pm.HalfNormal("sigma", 1.5)
        typical_noise = pm.TruncatedNormal("typical_noise", 0, 1, lower=0.02)
        offset_spread = pm.HalfNormal("offset_spread", 0.5)
        scale_spread = pm.HalfNormal("scale_spread", 0.3)
        noise_spread = pm.TruncatedNormal("noise_spread", 0, 0.25, lower=1e-3, upper=0.5)

        # Each relative precision is Gamma(shape, shape), and its log is scaled to avoid a funnel.
        shape = (2 * noise_spread) ** -2
        log_precisions = 2 * noise_spread * pm.Flat("standard_precision", shape=judge_count)
        log_constant = (shape - 0.5) * pt.log(shape) - pt.gammaln(shape)
        pm.Potential("gamma", log_constant + shape * (log_precisions - pt.exp(log_precisions)))
        ratios = pt.exp(-log_precisions / 2)

        utilities = sigma * pm.Normal("standard_utility", shape=item_count)
        offsets = offset_spread * ratios * pm.Normal("standard_offset", shape=judge_count)
        offsets += pm.Normal("intercept", 0, 2)
        scales = 1 + scale_spread * ratios * pm.Normal("standard_scale", shape=judge_count)
        noises = pm.Deterministic("noise", typical_noise * ratios)
        errors = (scores - offsets[judges] - scales[judges] * utilities[items]) / noises[judges]
        density = sum(
            probability / sd * pt.exp(-((errors / sd) ** 2) / 2)
            for probability, sd in zip(NOISE_PROBABILITIES, NOISE_STANDARD_DEVIATIONS, strict=True)
        )
        pm.Potential("likelihood", pt.log(density / noises[judges]))

        pm.Deterministic("merit", offsets.mean() + scales.mean() * utilities)
        offsets_at_mean = offsets + scales * utilities.mean()
        pm.Deterministic("offset", offsets_at_mean - offsets_at_mean.mean())
        pm.Deterministic("scale", scales / scales.mean())
    return model


def measure_sampler(judges, items, scores, draw_count):
    """Return the CPU time of one chain without compilation, its least bulk ESS, and the merits."""
    compiled = nutpie.compile_pymc_model(build_model(*map(np.array, (judges, items, scores))))
    start = time.process_time()
    trace = nutpie.sample(compiled, draws=draw_count, chains=1, cores=1, seed=0, progress_bar=False)
    seconds = time.process_time() - start
    ess = arviz.ess(trace, var_names=REPORTED_NAMES)
    return {
        "seconds": seconds,
        "least_ess": min(float(ess[name].min()) for name in REPORTED_NAMES),
        "merits": trace.posterior["merit"].mean(("chain", "draw")).values.tolist(),
    }


if __name__ == "__main__":
    answer_request(measure_sampler)
