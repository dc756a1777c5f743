"""The text and HTML representations of `Ranking`."""

import numpy as np

import pyrank as pr


def test_ranking_representations_show_order_and_notes():
    ranking = pr.Ranking(("a", "<b>"), np.array([2, 1]), value=3.0, optimal=True, notes=("A tie.",))
    assert repr(ranking) == "<Ranking: <b> > a; value 3, optimal>\nA tie."
    assert "<td>1</td><td>&lt;b&gt;</td>" in ranking._repr_html_()
    assert "<p>A tie.</p>" in ranking._repr_html_()
