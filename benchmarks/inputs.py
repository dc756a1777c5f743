"""One simulated panel, in each of the forms that the features take."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from simulated_data import simulate_panel

import pyrank as pr

SHAPES = (5, 9), (20, 9), (1000, 50), (50, 100_000)  # items × judges


class Inputs:
    """An object with a cache is copied on each access, so that no job reuses an earlier one's."""

    def __init__(self, item_count, judge_count, directory):
        self.name = f"{item_count:,} × {judge_count:,}"
        self.directory = Path(directory)
        self.judge_count = judge_count
        self._rng = np.random.default_rng()
        self._items = [f"item {index}" for index in range(item_count)]
        self.true_ranks = self._rng.permutation(item_count) + 1
        self.ranks = simulate_panel(item_count, judge_count, self._rng).ranks

    @property
    def profile(self):
        return pr.Profile.from_ranks(self.ranks, self._items)

    @property
    def posterior(self):
        original = self.original_posterior
        return pr.Posterior(
            original.items,
            original.rank_draws,
            original.params,
            settings=original.settings,
            profile=original.profile,
        )

    @property
    def original_posterior(self):
        """The posterior that `fit` returned, which can search for its mode."""
        return self._result.posterior

    @property
    def result(self):
        return replace(self._result)

    @property
    def tournament(self):
        return pr.Tournament(self._win_probabilities, self._items)

    @cached_property
    def external_draws(self):
        """Draws of item values from another model."""
        return self._rng.normal(self.true_ranks, 3, (4000, len(self._items)))

    @cached_property
    def populations(self):
        return {item: self._rng.normal(size=(30, 3)) for item in self._items}

    @cached_property
    def frame(self):
        return pd.read_csv(self.long_csv)

    @cached_property
    def long_csv(self):
        return self._write_profile("long.csv")

    @cached_property
    def preflib_file(self):
        return self._write_profile("panel.soc")

    @cached_property
    def ranks_file(self):
        path = self.directory / "ranks.npy"
        np.save(path, self.ranks)
        return path

    @cached_property
    def wide_csv(self):
        judges = pd.Index([f"judge {index}" for index in range(self.judge_count)], name="judge")
        frame = pd.DataFrame(self.ranks.astype(int), judges, self._items)
        return self._write_frame(frame, "wide.csv")

    @cached_property
    def tournament_csv(self):
        frame = pd.DataFrame(self._win_probabilities, self._items, self._items)
        return self._write_frame(frame, "tournament.csv")

    @cached_property
    def populations_csv(self):
        frames = {
            name: pd.DataFrame(sample, columns=["x", "y", "z"])
            for name, sample in self.populations.items()
        }
        return self._write_frame(pd.concat(frames, names=["group"]).droplevel(1), "populations.csv")

    @cached_property
    def _result(self):
        return pr.rank(self.profile)

    @cached_property
    def _win_probabilities(self):
        return pr.Tournament.from_profile(self.profile).probabilities

    def _write_profile(self, file_name):
        pr.write(self.profile, self.directory / file_name)
        return self.directory / file_name

    def _write_frame(self, frame, file_name):
        frame.to_csv(self.directory / file_name)
        return self.directory / file_name
