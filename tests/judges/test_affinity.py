import numpy as np
import pytest
from scipy.special import expit

import pyrank as pr
from pyrank.judges.affinity import estimate_affinities
from pyrank.posterior import get_fitted_model


def simulate_juries(rng, group_count, items_per_group, taste_sd, affinity=0.0):
    """Return a fit to juries of 4, where jury 0 adds `affinity` to the items of group 1."""
    judge_groups = np.arange(group_count).repeat(4)
    item_groups = np.arange(group_count).repeat(items_per_group)
    tastes = rng.normal(0, taste_sd, (group_count, len(item_groups)))
    tastes[0, item_groups == 1] += affinity
    scores = rng.normal(size=len(item_groups)) + tastes[judge_groups]
    scores += rng.normal(size=scores.shape) + 2 * (judge_groups[:, None] == item_groups)
    profile = pr.Profile.from_scores(scores, judge_groups=judge_groups, item_groups=item_groups)
    return get_fitted_model(pr.fit(profile, rng=0, draws=1, chains=1))


def list_discoveries(table):
    return [(row["judge_group"], row["item_group"]) for row in table if row["discovery"]]


@pytest.mark.parametrize(("group_count", "items_per_group"), [(12, 1), (5, 4)])
@pytest.mark.parametrize("taste_sd", [0, 1])
def test_affinities_control_false_discoveries(group_count, items_per_group, taste_sd):
    rng = np.random.default_rng(0)
    fits = (simulate_juries(rng, group_count, items_per_group, taste_sd) for _ in range(40))
    assert sum(any(estimate_affinities(fit)["discovery"]) for fit in fits) <= 8


@pytest.mark.parametrize("affinity", [-2.5, 2.5])
def test_affinities_find_only_planted_pair(affinity):
    rng = np.random.default_rng(0)
    tables = [estimate_affinities(simulate_juries(rng, 6, 4, 0.3, affinity)) for _ in range(10)]
    assert all(list_discoveries(table)[0] == (0, 1) for table in tables)
    assert all(table["affinity"][0] * affinity > 0 for table in tables)
    assert sum(len(list_discoveries(table)) - 1 for table in tables) <= 4


def test_affinities_find_planted_pair_in_comparisons():
    rng = np.random.default_rng(0)
    firsts, judges = rng.integers(15, size=(2, 8000))
    seconds = (firsts + rng.integers(1, 15, size=8000)) % 15
    judges %= 5

    def perceive(items):
        return 0.1 * items + (items % 5 == judges) - (items % 5 == 1) * (judges == 0)

    comparisons = pr.Comparisons.from_pairs(
        list(zip(firsts, seconds, strict=True)),
        outcomes=1.0 * (rng.random(8000) < expit(perceive(firsts) - perceive(seconds))),
        judges=judges,
        judge_groups={judge: judge for judge in range(5)},
        item_groups=np.arange(15) % 5,
    )
    result = pr.rank(comparisons, rng=0, draws=100)
    first, *false_discoveries = list_discoveries(result.estimate_affinities())
    assert first == (0, 1)
    assert len(false_discoveries) <= 1
    assert "judges of 0 rate 1 lower" in result.findings()["affinity"]


def test_affinities_find_mutual_hostility_in_eurovision(real_data_directory):
    profile = pr.read(real_data_directory / "scores/eurovision2014_jurors.csv", unranked="unseen")
    table = pr.rank(profile, rng=0, draws=100).estimate_affinities()
    assert set(list_discoveries(table)[:2]) == {
        ("Armenia", "Azerbaijan"),
        ("Azerbaijan", "Armenia"),
    }
    assert max(table["affinity"][:2]) < 0


@pytest.mark.parametrize("judge_groups", ["aaa", "xxx", ["x", None, "y"], "abc"])
@pytest.mark.parametrize("item_groups", ["aaa", "abc"])
def test_affinities_have_no_discovery_when_judges_agree(judge_groups, item_groups):
    profile = pr.Profile.from_ranks(
        [[1, 2, 3]] * 3, judge_groups=list(judge_groups), item_groups=list(item_groups)
    )
    assert not any(pr.rank(profile, rng=0, draws=20).estimate_affinities()["discovery"])
