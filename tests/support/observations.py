"""Builders and assertions for `Observations`."""

import dataclasses

import numpy as np

from pyrank.data.builder import CriterionScores, ObservationsBuilder
from pyrank.data.input_validation import build_observations


def create_observations_with_every_field():
    """Return two ballots of scores on three items, with every optional field set."""
    scores = np.array([[4, 2], [np.nan] * 2, [1, 3], [np.nan] * 2, [5, 7], [np.nan] * 2])
    builder = ObservationsBuilder.from_matrix(
        scores.mean(axis=1).reshape(2, 3), tuple("abc"), ("p", "q"), ("round 1", "round 2")
    )
    builder.is_marked_missing = np.arange(6) == 3
    builder.lower_is_better = np.array([False, True])
    builder.criteria = CriterionScores(("style", "skill"), np.ones(2), np.zeros(2, bool), scores)
    builder.counts = np.array([2.0, 1.0])
    builder.weights = np.array([0.5, 2.0])
    builder.display_positions = np.array([2, 1, 0, 0, 1, 2])
    builder.covariate_names = ("length",)
    builder.covariates = np.arange(6.0)[:, None]
    builder.judge_groups, builder.item_groups = ["x", "y"], ["x", "y", None]
    return build_observations(builder, unranked="last").replace_origin("A test.")


def assert_observations_equal(actual, expected):
    np.testing.assert_equal(dataclasses.asdict(actual), dataclasses.asdict(expected))
