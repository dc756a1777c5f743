import itertools
import json

import numpy as np
import pytest
from scipy import stats
from support.studies import MALLOWS

import pyrank as pr
from pyrank.study import ImpartialCulture
from pyrank.study.checkpoints import schema


def is_within_four_se(row, column, expected, reference_se=0.0):
    return abs(row[column] - expected) <= 4 * np.hypot(row[f"{column}_se"], reference_se)


@pytest.mark.parametrize(
    ("judge_count", "existence", "efficiencies"),
    [
        (3, 17 / 18, [0.8824, 0.9559]),
        (101, 0.9132, [0.7733, 0.9029]),
        (1_000_001, 0.91226, [0.7570, 0.9011]),
    ],
)
def test_impartial_culture_matches_reference_values(judge_count, existence, efficiencies):
    study = pr.Study(3, judge_count, ImpartialCulture(), ["plurality", "borda"], replicates=300_000)
    for row, efficiency in zip(study.run(), efficiencies, strict=True):
        assert is_within_four_se(row, "condorcet_winner_exists", existence, 0.0002)
        assert is_within_four_se(row, "condorcet_efficiency", efficiency, 0.0002)


@pytest.mark.parametrize("name", ["plurality", "instant_runoff", "plurality_with_runoff", "kemeny"])
def test_ties_and_loser_efficiency_match_enumeration(name):
    ballots = list(itertools.permutations([1, 2, 3]))
    tie_probability = loser_probability = election_probability = 0
    for indices in itertools.combinations_with_replacement(range(6), 4):
        probability = stats.multinomial.pmf(np.bincount(indices, minlength=6), 4, [1 / 6] * 6)
        profile = pr.Profile.from_ranks([ballots[index] for index in indices])
        ranking = pr.rules.RULES[name](profile)
        rankings = ranking.all_optima() if name == "kemeny" else [ranking]
        is_winner = np.any([optimum.ranks == 1 for optimum in rankings], axis=0)
        is_loser = (profile.pair_counts < profile.pair_counts.T).sum(axis=1) == 2
        tie_probability += probability * (is_winner.sum() > 1)
        loser_probability += probability * is_loser.any()
        election_probability += probability * (is_winner & is_loser).sum() / is_winner.sum()
    metrics = ["ties", "condorcet_loser_efficiency"]
    (row,) = pr.Study(3, 4, ImpartialCulture(), name, replicates=30_000, metrics=metrics).run()
    assert is_within_four_se(row, metrics[0], tie_probability)
    assert is_within_four_se(row, metrics[1], 1 - election_probability / loser_probability)


def test_utility_efficiency_matches_direct_simulation():
    utilities = np.random.default_rng(0).random((100_000, 5, 2))
    totals = utilities.sum(axis=1)
    winners = (utilities.argmax(axis=2).sum(axis=1) > 2).astype(int)
    gains = totals - totals.mean(axis=1, keepdims=True)
    expected = gains[np.arange(len(gains)), winners].sum() / gains.max(axis=1).sum()
    study = pr.Study(2, 5, ImpartialCulture(), "borda", None, 20_000, metrics="utility_efficiency")
    assert is_within_four_se(study.run().rows[0], "utility_efficiency", expected, 0.002)


def test_conditional_standard_error_matches_that_of_included_replicates():
    values = []

    def get_first_rank(profile, ranking):
        if profile.ranks[0, 0] == 1:
            return None
        values.append(ranking.ranks[0])
        return values[-1]

    (row,) = pr.Study(3, 3, MALLOWS, "borda", replicates=300, metrics=get_first_rank).run()
    assert row["get_first_rank"] == pytest.approx(np.mean(values))
    assert row["get_first_rank_se"] == pytest.approx(stats.sem(values), rel=0.01)


def test_custom_metric_and_loss_match_built_in_ones():
    def count_misses(true_ranks, ranks):
        return np.sum((true_ranks <= 2) & (ranks > 2))

    def compute_recall(profile, ranking, true_ranks):
        return 1 - count_misses(true_ranks, ranking.ranks) / 2

    metrics = ["top_2_recall", compute_recall]
    losses = [pr.Loss.top(2), count_misses]
    row, custom_row = pr.Study(5, 3, MALLOWS, "borda", losses, 100, metrics=metrics).run()
    assert row["risk"] == custom_row["risk"] > 0
    assert row["top_2_recall"] == row["compute_recall"] == pytest.approx(1 - row["risk"] / 2)


def test_metrics_do_not_change_profiles():
    arguments = 3, 25, ImpartialCulture(), "instant_runoff", None, 500
    metrics = ["condorcet_efficiency", "utility_efficiency", "ties"]
    expected = pr.Study(*arguments).run()["condorcet_efficiency"]
    assert pr.Study(*arguments, metrics=metrics).run()["condorcet_efficiency"] == expected


@pytest.mark.parametrize(
    ("model", "options", "expected_message"),
    [
        (ImpartialCulture(), {"metrics": "top_2_recall"}, "requires a true order"),
        (ImpartialCulture(), {"metrics": lambda p, r, true_ranks: 0}, "requires a true order"),
        (ImpartialCulture(), {"losses": pr.Loss()}, "requires a true order"),
        (MALLOWS, {"metrics": "utility_efficiency"}, "requires utilities"),
        (MALLOWS, {"rules": "mean_score"}, "requires scores"),
        (MALLOWS, {"metrics": "top_k_recall"}, "top_3_recall"),
        (MALLOWS, {"metrics": {"alpha": "ties"}}, "cannot name a metric"),
        (MALLOWS, {"metrics": lambda profile: 0}, "must take"),
        (MALLOWS, {"metrics": lambda profile, ranking: "a"}, "finite number"),
        (MALLOWS, {"rules": "mel", "losses": lambda true_ranks, ranks: 0}, "cannot minimize"),
    ],
)
def test_study_raises_input_error_when_measurement_is_unsupported(model, options, expected_message):
    with pytest.raises(pr.InputError, match=expected_message):
        pr.Study(3, 3, model, replicates=2, **options).run()


def test_bayes_counts_its_converged_fits():
    def count_converged_fits(draw_count, model):
        study = pr.Study(6, 5, MALLOWS, ["bayes", "borda"], None, 8, draws=draw_count, model=model)
        return study.run()["converged_count"]

    for model in ("auto", "utility"):
        assert count_converged_fits(2_000, model) == [8, None]
        assert count_converged_fits(20, model) == [0, None]


def test_study_resumes_chunks_of_sampled_rule_from_earlier_release(tmp_path):
    def rewrite_chunk(change_sums):
        document = json.loads(path.read_text())
        result = schema.parse_chunk(document, document["study_hash"])
        result = result._replace(sums=change_sums(result.sums), probe=None)
        path.write_text(json.dumps(schema.serialize_chunk(result, document["study_hash"])))

    study = pr.Study(5, 3, MALLOWS, ["borda", "bayes"], replicates=10)
    expected_risks = study.run(output=tmp_path)["risk"]
    path = tmp_path / "chunks" / "0-0.json"
    rewrite_chunk(lambda sums: sums[:, :6] + np.array([[0], [10]]))
    results = study.run(output=tmp_path)
    assert results["risk"] == pytest.approx(np.add(expected_risks, [0, 1]))
    assert results["converged"] == [None, None]
    rewrite_chunk(lambda sums: sums + 1)
    with pytest.raises(pr.InputError, match="differs in its results"):
        study.run(output=tmp_path)
