"""Helpers for the tests of studies."""

import pytest

import pyrank as pr

MALLOWS = pr.VoteModel(0.5)
KEMENY_LOSS = pr.Loss(1, 0)


def create_small_study(**overrides):
    """Return a study with six grid points and a loss whose sums are not integers."""
    arguments = {
        "models": MALLOWS,
        "rules": ["borda", "mel"],
        "losses": pr.Loss(0.5, 0.3),
        "replicates": 900,
    }
    return pr.Study([3, 4, 5], [2, 3], **arguments | overrides)


def run_until_interrupted(study, output_directory, fraction=0.5):
    """Run `study`, and interrupt it once more than `fraction` of its replicates are saved."""

    def interrupt(completed_fraction):
        if completed_fraction > fraction:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        study.run(output=output_directory, progress=interrupt)
