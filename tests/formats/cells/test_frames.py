"""Reading of data frames and mappings of columns."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from support.reading import (
    REFERENCE_RANKS,
    assert_reference_ranks,
)

import pyrank as pr

FRAME_CONSTRUCTORS = [pd.DataFrame, pl.DataFrame, pa.table, dict]


@pytest.mark.parametrize("create_frame", FRAME_CONSTRUCTORS)
def test_from_frame_reads_long_table(create_frame):
    columns = {"j": [7, 7, 8, 8], "item": ["a", "b", "a", "b"], "score": [0.0, 2.5, 4.0, None]}
    frame = create_frame(columns | {"tags": [[1], [2], [], [3]]})
    profile = pr.Profile.from_frame(frame, judge="j")
    assert (profile.judges, profile.items) == ((7, 8), ("a", "b"))
    assert_array_equal(profile.ranks, [[2, 1], [1, np.nan]])


@pytest.mark.parametrize("create_frame", FRAME_CONSTRUCTORS)
def test_from_frame_reads_order_column_of_lists(create_frame):
    frame = create_frame({"order": [["A", "B", "C"], ["B", "C", "A"]]})
    assert_reference_ranks(pr.Profile.from_frame(frame, order="order"))


def test_from_frame_requires_rows_and_values_when_table_is_wide():
    frame = pd.DataFrame(REFERENCE_RANKS, index=["p", "q"], columns=list("ABC"))
    with pytest.raises(pr.InputError, match=r"(?s)rows=.*values="):
        pr.Profile.from_frame(frame)
    for table, row_kind in ((frame, "judges"), (frame.T, "items")):
        profile = pr.Profile.from_frame(table, rows=row_kind, values="ranks")
        assert profile.judges == ("p", "q")
        assert_reference_ranks(profile)


def test_from_frame_is_invariant_to_sorting_and_to_dict():
    frame = pd.DataFrame({"model": list("ABC"), "p": REFERENCE_RANKS[0], "q": REFERENCE_RANKS[1]})
    for table in (frame.sort_values("q"), frame.to_dict(), frame.sort_values("q").to_dict()):
        assert_reference_ranks(pr.Profile.from_frame(table, values="ranks"))
    ranks_by_judge = frame.set_index("model").to_dict()
    assert_reference_ranks(pr.Profile.from_frame(ranks_by_judge, values="ranks", rows="items"))
