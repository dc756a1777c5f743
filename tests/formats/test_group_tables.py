"""Groups from a second table."""

import pytest
from numpy.testing import assert_array_equal
from support.reading import (
    read_text_input,
)


@pytest.mark.parametrize(
    "groups_csv",
    [
        "name,country\np,x\nB,x\nC,y",
        "p,x\nB,x",
        "Who,Lab\np,x\nB,x",
        "kind,name,group\njudge,p,x\nitem,B,x\nitem,p,z",
    ],
)
def test_groups_option_reads_group_table(tmp_path, groups_csv):
    path = tmp_path / "groups.csv"
    path.write_text(groups_csv)
    profile = read_text_input("judge,A,B,C|p,1,2,3|q,3,1,2", values="ranks", groups=path)
    assert_array_equal(profile.own, [[False, True, False], [False] * 3])
