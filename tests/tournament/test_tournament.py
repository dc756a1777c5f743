"""`Tournament`: construction, violations, optimal orders and scores."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
from support.tournaments import sample_tournament

import pyrank as pr

KIM_AND_KIM_SIGNS = [".++-++", "-.-++-", "-+.+++", "+--.--", "---+.+", "-+-+-."]


def test_tournament_matches_kim_and_kim_example():
    probability_by_sign = {"+": 0.7, "-": 0.3, ".": 0.5}
    matrix = [[probability_by_sign[sign] for sign in row] for row in KIM_AND_KIM_SIGNS]
    items = range(1, 7)
    tournament = pr.Tournament(matrix, items)
    assert tournament.backward_arcs(items) == [(3, 2), (4, 1), (5, 4), (6, 2), (6, 4)]
    assert tournament.violations(items) == 5
    assert not tournament.is_weakly_transitive()
    min_violations = min(map(tournament.violations, itertools.permutations(items)))
    assert tournament.optimal_order().value == min_violations == 2


def test_score_orders_have_no_violations_when_strongly_transitive():
    utilities = np.array([0.3, 2, -1, 0.3, 1.1])
    tournament = pr.Tournament(1 / (1 + np.exp(utilities - utilities[:, None])))
    assert tournament.is_strongly_transitive()
    for ranking in (tournament.row_sum_order(), tournament.kendall_wei_order()):
        assert ranking.ranks.tolist() == [3, 1, 5, 3, 2]
        assert tournament.violations(ranking) == 0


def test_kendall_wei_scores_converge_from_row_sums_to_leading_eigenvector():
    tournament = sample_tournament(7, seed=0)
    eigenvalues, eigenvectors = np.linalg.eig(tournament.probabilities)
    eigenvector = eigenvectors[:, eigenvalues.real.argmax()].real
    assert tournament.kendall_wei_scores() == pytest.approx(eigenvector / eigenvector.sum())
    assert tournament.kendall_wei_scores(1) == pytest.approx(tournament.row_sums() / (7**2 / 2))


def test_kendall_wei_order_is_strict_when_all_preferences_are_certain():
    tournament = pr.Tournament(np.tril(np.ones((300, 300))))
    assert tournament.kendall_wei_order().order == list(reversed(range(300)))


def test_from_wins_computes_win_fractions():
    tournament = pr.Tournament.from_wins([[0, 3, 0], [1, 0, 2], [0, 2, 0]])
    expected = [[0.5, 0.75, 0.5], [0.25, 0.5, 0.5], [0.5, 0.5, 0.5]]
    assert tournament.probabilities.tolist() == expected


def test_from_profile_counts_tie_as_half_win():
    ranks = [[1, 2, 3], [1, 1, np.nan]]
    profile = pr.Profile.from_ranks(ranks, "abc", counts=[3, 1], unranked="unseen")
    assert pr.Tournament.from_profile(profile).probabilities[0].tolist() == [0.5, 3.5 / 4, 1]


def test_from_posterior_uses_pairwise_probabilities():
    posterior = pr.Posterior.from_draws([[1, 2], [1, 2], [2, 1]])
    assert pr.Tournament.from_posterior(posterior).probabilities[1, 0] == 2 / 3


@pytest.mark.parametrize("labels", [list("abcde"), list(range(5))])
def test_tournament_aligns_data_frame_by_label(labels):
    matrix = sample_tournament(5, seed=1).probabilities
    frame = pd.DataFrame(matrix, labels, labels)
    reversed_columns = frame[labels[::-1]]
    for variant in (frame, frame[::-1], reversed_columns, frame.reset_index(drop=True)):
        assert np.array_equal(pr.Tournament(variant, labels).probabilities, matrix)
    tournament = pr.Tournament(frame)
    permuted_tournament = pr.Tournament(reversed_columns)
    assert list(permuted_tournament.hamiltonian_paths()) == list(tournament.hamiltonian_paths())
    assert permuted_tournament.optimal_order().order == tournament.optimal_order().order


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[0.5, 1, 0], [0, 0.5, 1]], "square: it has 2 rows, and row 0 has 3"),
        ([[0.5, 1], [0]], "row 1 has 1"),
        ([], "square"),
        ([[0, 0.7], [0.4, 0]], "'a' and 'b' are 0.7 and 0.4"),
        ([[0, 1.5], [-0.5, 0]], "row 'a', column 'b' is 1.5"),
        ([[0, 1], [math.nan, 0]], "row 'b', column 'a' is missing"),
    ],
)
def test_tournament_raises_input_error_when_matrix_is_invalid(matrix, message):
    with pytest.raises(pr.InputError, match=message):
        pr.Tournament(matrix, "ab")


@pytest.mark.parametrize("order", ["ab", "abb", "abx"])
def test_violations_raises_input_error_when_order_is_not_permutation(order):
    with pytest.raises(pr.InputError, match="order"):
        pr.Tournament(np.full((3, 3), 0.5), "abc").violations(order)


def test_repr_html_sorts_by_row_sum_and_escapes_labels():
    html = pr.Tournament([[0.5, 0.2], [0.8, 0.5]], ["a", "<b>"])._repr_html_()
    assert html.index("&lt;b&gt;") < html.index("<td>a</td>")
