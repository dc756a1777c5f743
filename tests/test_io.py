"""The public `read` and `write`: round trips, invariance and fuzzing."""

import contextlib
import io
import subprocess
import sys

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from support.reading import (
    read_text_input,
    select_item_ranks,
)

import pyrank as pr

LABELS = st.text("ab=+-@,;\"'>{}:#0é东", min_size=1, max_size=5).filter(
    lambda label: not label.startswith("'")
)
FUZZ_HEADERS = [
    "",
    "judge,item,rank\n",
    "judge,A,B\n",
    "Q [1st],Q [2nd]\n",
    "model_a,model_b,winner\n",
    "team,A,B\n",
    "# NUMBER ALTERNATIVES: 2\n",
]
FUZZ_TOKENS = [*',,,;\t\n\n\r"{}>=:#%-.012AB ', "1st", "1e999", "\0", "unseen"]


@st.composite
def generate_profile(draw):
    """Return a profile, and the value of `unranked` with which it was created."""
    items = draw(st.lists(LABELS, min_size=1, max_size=5, unique=True))
    judges = draw(st.lists(LABELS, min_size=1, max_size=4, unique=True))
    ballots = st.tuples(*[st.sampled_from([1, 2, 3, 4, np.nan])] * len(items))
    ranks = np.array([draw(ballots) for _ in judges], float)
    ranks[0, 0] = 2  # A profile needs at least one rank.
    counts = [draw(st.integers(1, 3)) for _ in judges]
    unranked = draw(st.sampled_from(["unseen", "last"]))
    groups = st.sampled_from(["x", "y", None])
    judge_groups = [draw(groups) for _ in judges]
    item_groups = [draw(groups) for _ in items]
    profile = pr.Profile.from_ranks(
        ranks, items, judges, counts, judge_groups, item_groups, unranked
    )
    return profile, unranked


@given(generate_profile(), st.sampled_from(["csv", "tsv"]))
def test_long_table_round_trip_is_lossless(tmp_path_factory, case, suffix):
    profile, unranked = case
    path = tmp_path_factory.getbasetemp() / f"ballots.{suffix}"
    pr.write(profile, path)
    restored = pr.read(path, unranked=unranked)
    for name in ("items", "judges", "ranks", "counts", "listed", "judge_groups", "item_groups"):
        assert_array_equal(getattr(restored, name), getattr(profile, name))


@given(generate_profile())
def test_preflib_round_trip_preserves_pair_counts(tmp_path_factory, case):
    profile, unranked = case
    path = tmp_path_factory.getbasetemp() / "ballots.toi"
    pr.write(profile, path)
    restored = pr.read(path, unranked=unranked)
    assert (restored.items, restored.n_judges) == (profile.items, profile.n_judges)
    assert_array_equal(restored.pair_counts, profile.pair_counts)


@given(generate_profile(), st.randoms())
def test_read_is_invariant_to_row_order(case, random):
    profile, unranked = case
    header, *rows = profile.table().to_csv().splitlines()
    random.shuffle(rows)
    restored = pr.read(io.StringIO("\n".join([header, *rows])), unranked=unranked)
    judge_indices = [restored.judges.index(judge) for judge in profile.judges]
    assert_array_equal(select_item_ranks(restored, profile.items)[judge_indices], profile.ranks)


@settings(max_examples=400)
@given(
    st.sampled_from(FUZZ_HEADERS),
    st.lists(st.sampled_from(FUZZ_TOKENS), max_size=30),
    st.booleans(),
)
def test_read_returns_valid_profile_or_raises_input_error(header, tokens, drop_invalid):
    options = {"unranked": "last", "values": "ranks", "drop_invalid": drop_invalid}
    with contextlib.suppress(pr.InputError):
        profile = read_text_input(header + "".join(tokens), **options)
        assert (profile.counts > 0).all()
        assert np.nanmin(profile.ranks) == 1
        assert np.nanmax(profile.ranks) <= len(profile.items)


def test_importing_profile_does_not_import_readers():
    script = "import sys, pyrank.profile; sys.exit('pyrank.formats.reading' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
