import functools
from dataclasses import dataclass

import numpy as np
import pytest
from scipy import stats
from support.reference_model import compute_ballot_distribution, enumerate_rank_vectors
from support.studies import KEMENY_LOSS, MALLOWS

import pyrank as pr
from pyrank.study import Thurstone


def is_within_four_se(row, expected, column="risk"):
    standard_error = row["se" if column == "risk" else f"{column}_se"]
    return abs(row[column] - expected) < 4 * standard_error


@dataclass(frozen=True)
class FixedBallotGenerator:
    """Always returns `ballots`, whose columns are in the true order."""

    ballots: tuple

    def sample(self, true_ranks, n_judges, rng):
        ranks = np.array(self.ballots, float)[:, np.subtract(true_ranks, 1)]
        return pr.Profile.from_ranks(ranks, unranked="unseen")


@pytest.mark.parametrize(
    ("item_count", "judge_count", "model", "loss", "exact_risks"),
    [
        (3, 5, pr.VoteModel(0.5, 0.3), pr.Loss(1, 1), [1.51570, 1.51786, 1.50294]),
        (3, 4, MALLOWS, KEMENY_LOSS, [0.84143, 0.81425, 0.81425]),
        (4, 3, pr.VoteModel(0.4, 0.2), pr.Loss(1, 1), [4.47286, 4.44473, 4.41326]),
    ],
)
def test_risks_match_exact_values(item_count, judge_count, model, loss, exact_risks):
    rules = ["kemeny", "borda", "mel"]
    rows = pr.Study([item_count], [judge_count], [model], rules, [loss], 300_000).run().rows
    for row, risk in zip(rows, exact_risks, strict=True):
        assert is_within_four_se(row, risk)
    for row, risk in zip(rows[1:], exact_risks[1:], strict=True):
        assert is_within_four_se(row, risk - exact_risks[0], "difference")


def test_mel_matches_enumeration_for_each_loss_when_judges_are_biased():
    model = pr.VoteModel(0.5, 0.2, 1.2)
    permutations = enumerate_rank_vectors(4)
    losses = [pr.Loss(1, 1), pr.Loss(2, 0.5), pr.Loss.top(2), pr.Loss.all_or_nothing()]
    first_likelihood, second_likelihood = (
        np.array(
            [
                compute_ballot_distribution(model.params, ranks, in_group)[1]
                for ranks in permutations
            ]
        )
        for in_group in np.eye(4)[:2]
    )
    joint = np.einsum("ta,tb->abt", first_likelihood, second_likelihood) / len(permutations)
    rows = pr.Study(4, 2, model, ["mel", "borda"], losses, 100_000).run().rows
    for loss, mel_row, borda_row in zip(losses, rows[::2], rows[1::2], strict=True):
        loss_matrix = np.array(
            [[loss(true_ranks, ranks) for ranks in permutations] for true_ranks in permutations]
        )
        minimum_risk = (joint @ loss_matrix).min(axis=-1).sum()
        assert is_within_four_se(mel_row, minimum_risk)
        assert not is_within_four_se(borda_row, minimum_risk)


def test_mel_has_minimum_risk_among_rules():
    models = [pr.VoteModel(0.4), pr.VoteModel(0.3, 0.2, 0.8)]
    study = pr.Study(7, 4, models, ["mel", *pr.rules.RULES], [pr.Loss(), pr.Loss.top(2)], 5_000)
    for row in study.run().differences(against="mel"):
        assert row["difference"] > -3.5 * row["difference_se"]


def test_mel_finds_true_order_when_there_are_thousands_of_judges():
    (row,) = pr.Study(5, 3000, pr.VoteModel(2, 1), "mel", replicates=20).run()
    assert row["right_order"] == 1


def test_sampled_bayesian_rules_are_close_to_exact_mel():
    rules = ["mel", "bayes", lambda profile: profile.ranks[0]]
    study = pr.Study(6, 5, pr.VoteModel(0.6, 0.1), rules, replicates=60, draws=400)
    _, bayes_row, first_ballot_row = study.run()
    assert abs(bayes_row["difference"]) < 0.2 * first_ballot_row["difference"]
    mel_row, borda_row = pr.Study(18, 5, MALLOWS, ["mel", "borda"], replicates=40, draws=400).run()
    assert mel_row["risk"] < borda_row["risk"]


def test_item_labels_carry_no_information_about_true_order():
    rules = {name: name for name in [*pr.rules.RULES, "mel"]}
    rules |= {"by label": lambda _: [1, 2, 3, 4, 5], "all tied": lambda _: [1] * 5}
    for row in pr.Study(5, 2, pr.VoteModel(1e-6), rules, KEMENY_LOSS, 4_000).run():
        assert is_within_four_se(row, 5 * 4 / 4)
        assert is_within_four_se(row, 1 / 5, "right_winner")


def test_tied_optima_are_drawn_uniformly():
    # The optima are ABC, ACB and CAB. Taking the first under shuffled labels gives C first in 1/2.
    generator = FixedBallotGenerator(((1, 2, 3), (2, 3, 1)))
    rules = {"native": "kemeny", "callback": functools.partial(pr.rules.kemeny)}
    for row in pr.Study(3, 2, generator, rules, KEMENY_LOSS, 1_500).run():
        assert is_within_four_se(row, 2 / 3, "right_winner")
        assert is_within_four_se(row, 1 / 3, "right_order")


def test_callback_rules_receive_same_profiles_as_native_rules():
    names = ["borda", "isu94", "schulze"]
    rules = {name: name for name in names}
    rules |= {f"callback {name}": functools.partial(pr.rules.RULES[name]) for name in names}
    risks = pr.Study(5, 4, Thurstone(0.3), rules, replicates=200).run()["risk"]
    assert risks[:3] == risks[3:]


def test_rules_receive_whole_profile_of_custom_generator():
    class TopTwoGenerator:
        def sample(self, true_ranks, n_judges, rng):
            ranks = pr.VoteModel(0.4).sample(true_ranks, n_judges, rng).ranks
            top_ranks = np.where(ranks <= 2, ranks, np.nan)
            return pr.Profile.from_ranks(top_ranks, item_groups=list("aabbcc"), unranked="last")

    def compute_reference_fusion(profile):
        assert profile.item_groups == tuple("aabbcc")
        points = np.where(profile.ranks <= 2, 1 / (60 + profile.ranks), 0).sum(axis=0).round(12)
        return 1 + (points > points[:, None]).sum(axis=1)

    rules = ["reciprocal_rank_fusion", compute_reference_fusion]
    row, expected_row = pr.Study(6, 5, TopTwoGenerator(), rules, replicates=200).run()
    assert row["risk"] == expected_row["risk"]


def test_standard_errors_match_those_of_replicates():
    replicates = []

    class RecordingGenerator:
        def sample(self, true_ranks, n_judges, rng):
            profile = MALLOWS.sample(true_ranks, n_judges, rng)
            replicates.append([pr.Loss()(true_ranks, ranks) for ranks in profile.ranks])
            return profile

    rules = {"first": lambda profile: profile.ranks[0], "second": lambda profile: profile.ranks[1]}
    _, row = pr.Study(4, 2, RecordingGenerator(), rules, replicates=200).run()
    first_losses, second_losses = np.transpose(replicates)
    differences = second_losses - first_losses
    assert row["risk"] == pytest.approx(second_losses.mean())
    assert row["se"] == pytest.approx(stats.sem(second_losses))
    assert row["difference"] == pytest.approx(differences.mean())
    assert row["difference_se"] == pytest.approx(stats.sem(differences))
    assert row["right_order"] == np.mean(second_losses == 0)


def test_grid_point_is_invariant_to_rest_of_grid():
    (expected_risk,) = pr.Study(5, 4, MALLOWS, "borda", replicates=500).run()["risk"]
    larger_study = pr.Study([4, 5], [3, 4], MALLOWS, ["kemeny", "borda"], replicates=500)
    assert larger_study.run()["risk"][-1] == expected_risk
    assert pr.Study(5, 4, MALLOWS, "borda", replicates=500, rng=1).run()["risk"] != [expected_risk]


@pytest.mark.parametrize("model", [pr.VoteModel(0.3, 0.05), pr.VoteModel(0.4, 0.1, 1.5)])
def test_sampled_mel_selects_winners_of_exact_mel(model, monkeypatch):
    def collect_orders(rule):
        orders = []
        metrics = {"order": lambda profile, ranking: orders.append(ranking.order)}
        pr.Study(5, 7, model, rule, replicates=150, metrics=metrics).run()
        return np.array(orders)

    exact_orders = collect_orders("mel")
    monkeypatch.setattr("pyrank._core.study.get_exact_bayes_item_limit", lambda loss: 0)
    assert np.mean(collect_orders("mel") == exact_orders) > 0.94
    assert np.mean(collect_orders("borda") == exact_orders) < 0.9


def test_native_bayes_selects_orders_of_library_fit():
    def rank_by_fit(profile):
        return pr.fit(profile, draws=500, n_jobs=1, rng=0).optimal_order()

    rules = {"bayes": "bayes", "fit": rank_by_fit, "kemeny": "kemeny"}
    _, fit_row, control_row = pr.Study(6, 5, pr.VoteModel(0.2, 0.2), rules, replicates=60).run()
    assert fit_row["difference_se"] < 0.5 * control_row["difference_se"]
