"""`Observations`: its invariants, its views, and the agreement of its sparse and dense paths."""

import io
import pickle
from dataclasses import FrozenInstanceError, replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.sparse.csgraph import connected_components
from support.observations import assert_observations_equal, create_observations_with_every_field
from support.public_attributes import collect_data_attributes

import pyrank as pr
from pyrank import limits
from pyrank.data import connectivity, segments
from pyrank.data.observations import Observations

NAN = np.nan


def read_random_long_table(seed, **options):
    """Read a shuffled table with ties, blanks, omitted cells, repeats and `unseen` markers."""
    rng = np.random.default_rng(seed)
    cells = [(judge, item) for judge in range(6) for item in range(9) if rng.random() < 0.35]
    rows = [
        f"j{judge},i{item},{rng.choice(['1', '2', '3', '5', '', 'unseen'])}"
        for judge, item in rng.permutation(cells + cells[:1])
    ]
    text = "\n".join(["judge,item,value", *rows])
    return pr.read(io.StringIO(text), drop_invalid=True, **options)


@pytest.mark.parametrize("unranked", ["unseen", "last"])
@pytest.mark.parametrize("role", ["rank", "score"])
@pytest.mark.parametrize("seed", range(5))
def test_sparse_path_matches_dense_path(seed, role, unranked, monkeypatch):
    options = {role: "value", "unranked": unranked}
    expected = collect_data_attributes(read_random_long_table(seed, **options))
    monkeypatch.setattr(segments, "_SMALL_MATRIX_CELLS", 0)
    monkeypatch.setattr(segments, "_MAX_CELLS_PER_ENTRY", 0)
    profile = read_random_long_table(seed, **options)
    assert not profile.observations.is_dense
    assert collect_data_attributes(profile) == expected
    assert_observations_equal(replace(profile.observations), profile.observations)  # validates


@pytest.mark.parametrize("unranked", ["unseen", "last"])
@pytest.mark.parametrize("seed", range(10))
def test_connectivity_matches_scipy(seed, unranked, monkeypatch):
    monkeypatch.setattr(connectivity, "_ENTRIES_PER_BATCH", 7)
    rng = np.random.default_rng(seed)
    cells = rng.choice(["1", "", "unseen"], (12, 20), p=[0.07, 0.03, 0.9])
    columns = {f"i{item:02}": list(column) for item, column in enumerate(cells.T)}
    profile = pr.Profile.from_frame(columns, values="ranks", rows="judges", unranked=unranked)
    is_observed = ~np.isnan(profile.ranks)
    _, component_indices = connected_components(is_observed.T @ is_observed)
    items, is_item_observed = np.array(profile.items), is_observed.any(axis=0)
    expected = {
        tuple(items[component_indices == index]) for index in component_indices[is_item_observed]
    }
    assert profile.linked_groups == sorted(expected)
    assert profile.never_seen == tuple(items[~is_item_observed])


def test_items_ranked_last_are_implicit_and_marked_items_stay_missing():
    observations = create_observations_with_every_field()
    assert observations.combined.item_indices.tolist() == [0, 2, 1]
    assert observations.implicit_last_counts.tolist() == [1, 1]
    assert_array_equal(observations.rank_matrix, [[1, 3, 2], [NAN, 1, 2]])
    assert observations.combined.entry_in_group.tolist() == [True, False, True]


def test_read_keeps_each_criterion_and_its_weighted_mean():
    text = "judge,item,quality,cost\np,a,7,1\np,b,5,4\nq,b,4,2"
    profile = pr.read(io.StringIO(text), score={"quality": 3, "cost": 1}, lower_is_better="cost")
    observations = profile.observations
    assert observations.criteria == ("quality", "cost")
    assert observations.criterion_weights.tolist() == [3, 1]
    assert observations.criterion_lower_is_better.tolist() == [False, True]
    assert observations.values.tolist() == [7, 1, 5, 4, 4, 2]
    assert observations.combined.values.tolist() == [5, 2.75, 2.5]
    assert_array_equal(profile.scores, [[5, 2.75], [NAN, 2.5]])
    assert profile.n_reviews.tolist() == [1, 2]


def test_select_ballots_carries_every_field_and_renumbers_labels():
    observations = create_observations_with_every_field()
    selected = observations.select_ballots([1, 0, 1])
    assert (selected.judges, selected.judge_groups) == (("q", "p"), ("y", "x"))
    assert selected.judge_indices.tolist() == [0, 1, 0]
    assert_array_equal(selected.rank_matrix, observations.rank_matrix[[1, 0, 1]])
    assert_observations_equal(replace(selected).select_ballots([1, 0]), observations)


def test_replace_counts_drops_ballots_with_zero_count():
    observations = create_observations_with_every_field()
    assert observations.replace_counts([4, 5]).vote_count == 9
    assert observations.replace_counts([0, 5]).judges == ("q",)
    for counts in ([1], [1, -1], [1.5, 1], [0, 0]):
        with pytest.raises(pr.InputError):
            observations.replace_counts(counts)


def test_from_rank_matrix_matches_from_ranks():
    ranks = np.array([[1, NAN, 2], [1, 1, 3]])
    expected = pr.Profile.from_ranks(ranks, unranked="unseen").observations
    assert_observations_equal(Observations.from_rank_matrix(ranks), expected)


def test_observations_are_immutable_and_picklable():
    observations = create_observations_with_every_field()
    with pytest.raises(FrozenInstanceError):
        observations.origin = ""
    arrays = [value for value in vars(observations).values() if isinstance(value, np.ndarray)]
    assert not any(array.flags.writeable for array in arrays)
    assert_observations_equal(pickle.loads(pickle.dumps(observations)), observations)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("kind", "votes"),
        ("items", ("a", "a", "c")),
        ("judge_groups", ("x",)),
        ("ballot_offsets", [0, 7, 6]),
        ("item_indices", [0, 0, 3, 3, 1, 1]),
        ("item_indices", [2, 2, 0, 0, 1, 1]),
        ("values", [NAN] * 6),
        ("judge_indices", [0, -1]),
        ("context_indices", [0]),
        ("counts", [1, 0]),
        ("weights", [1, -1]),
        ("lower_is_better", None),
        ("missing_item_indices", [1]),
        ("combined_scores", None),
        ("covariates", np.ones((6, 2))),
    ],
)
def test_validator_error_names_invalid_field(name, value):
    with pytest.raises(pr.InputError) as error:
        replace(create_observations_with_every_field(), **{name: value})
    assert error.value.fields["parameter"] == name


@pytest.mark.parametrize(("name", "value"), [("item_indices", [0, 0]), ("values", [0, 1])])
def test_validator_error_names_invalid_pair_field(name, value):
    with pytest.raises(pr.InputError, match=name):
        replace(pr.Comparisons.from_pairs([("a", "b")]).observations, **{name: value})


def test_dense_views_raise_when_item_count_exceeds_dense_limit():
    items = range(limits.MAX_OBSERVED_ITEMS)
    profile = pr.Profile.from_orders([[0, 1], [2, 1]], items, unranked="last")
    assert (profile.notes, profile.without_order, profile.n_reviews[1]) == ((), (), 2)
    for name in ("ranks", "listed", "own", "pair_counts"):
        with pytest.raises(pr.InputError, match="dense matrix"):
            getattr(profile, name)
    with pytest.raises(pr.InputError, match="dense matrix"):
        _ = pr.Comparisons.from_pairs([(0, 1)], items).pair_counts
