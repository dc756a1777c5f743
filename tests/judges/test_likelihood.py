"""The pointwise log-likelihood."""

import numpy as np
import pytest
from support.reference_model import compute_log_likelihood

import pyrank as pr


def compute_judge_parameters(posterior, draw_index, judge_index):
    """Return the judge's (α, β, γ) in one draw of the first chain."""
    draw = {name: values[0, draw_index] for name, values in posterior.params.items()}
    reliability = draw["reliability"][judge_index]
    return reliability * draw["alpha"], reliability * draw["beta"], draw["bias"][judge_index]


def test_log_likelihood_matches_enumeration():
    profile = pr.Profile.from_ranks(
        [[1, 2, 3, 4, 5], [2, 1, 3, 3, 3], [np.nan, 3, 1, 2, 2]],
        judge_groups=list("xyx"),
        item_groups=list("xyxyz"),
        unranked="unseen",
    )
    posterior = pr.fit(profile, reliability=True, bias="judge", draws=10, rng=0)
    for (draw_index, judge_index), value in np.ndenumerate(posterior.log_likelihood()[0]):
        (expected,) = compute_log_likelihood(
            profile.select([judge_index]),
            posterior.rank_draws[0, draw_index],
            [compute_judge_parameters(posterior, draw_index, judge_index)],
        )
        assert value == pytest.approx(expected, abs=2e-3)


def test_log_likelihood_approximates_vote_model_when_ballots_are_long_and_biased():
    groups = {"judge_groups": list("xyz"), "item_groups": list("xyzw") * 4}
    ranks = pr.VoteModel(0.9, 0.1, 0.7).sample(np.arange(1, 17), 3, 0, **groups).ranks
    profile = pr.Profile.from_ranks(np.minimum(ranks, [[16], [16], [5]]), **groups)
    posterior = pr.fit(profile, reliability=True, bias="judge", chains=1, draws=30, rng=0)
    errors = []
    for (draw_index, judge_index), value in np.ndenumerate(posterior.log_likelihood()[0]):
        model = pr.VoteModel(*compute_judge_parameters(posterior, draw_index, judge_index))
        true_ranks = posterior.rank_draws[0, draw_index]
        errors.append(value - model.log_likelihood(profile.select([judge_index]), true_ranks))
    assert abs(np.mean(errors)) < 0.05
    assert np.std(errors) < 0.15


def test_arviz_compare_prefers_fit_with_bias_when_judges_are_biased():
    arviz = pytest.importorskip("arviz")
    groups = {"judge_groups": list("xyz") * 10, "item_groups": list("xyz") * 2}
    profile = pr.VoteModel(0.8, 0, 1).sample(range(1, 7), 30, 0, **groups)
    fits = {
        name: pr.fit(profile, beta=0, gamma=gamma, draws=250, rng=0).to_arviz()
        for name, gamma in {"unbiased": 0, "biased": None}.items()
    }
    assert fits["unbiased"].log_likelihood["vote"].dims == ("chain", "draw", "judge")
    assert arviz.compare(fits).index[0] == "biased"
