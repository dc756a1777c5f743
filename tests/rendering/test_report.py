from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest

import pyrank as pr
from pyrank.rendering.report.page import render_decision_sheet
from pyrank.summary.decision_sheet import DecisionSheet

EXAMPLES = Path(__file__).parents[2] / "examples"


class ParsedPage(HTMLParser):
    """The `text`, the `tags` and the `links` of an HTML file."""

    def __init__(self, path):
        super().__init__()
        self.tags = set()
        self.links = []
        self._text_nodes = []
        self.feed(path.read_text(encoding="utf-8"))
        self.text = " ".join(" ".join(self._text_nodes).split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self._text_nodes.append(data)

    def get_text_before(self, marker):
        return self.text[: self.text.index(marker)]


@pytest.fixture
def render_report(tmp_path):
    def render(data, top=None, draws=100, **options):
        path = tmp_path / "report.html"
        pr.rank(data, rng=0, draws=draws, n_jobs=1, **options).report(path, top)
        return ParsedPage(path)

    return render


def test_report_shows_distance_and_in_group_items_of_each_judge(render_report):
    groups = {"judge_groups": {"odd": "x", "a": "y"}, "item_groups": {"D": "x", "A": "y"}}
    orders = dict.fromkeys("abcdefgh", tuple("ABCD")) | {"odd": tuple("ADBC")}
    text = render_report(pr.Profile.from_orders(orders, **groups), gamma=0).text
    assert "A comes first" in text
    assert "odd x 33% D : gave 2, result 4" in text  # 2 of 6 pairs
    assert "Over the whole panel it is 4%" in text  # 2 of 54 pairs
    assert "Not measured: γ was fixed at 0" in text


def test_report_shows_bias_interval_when_bias_is_estimated(render_report):
    text = render_report(pr.read(EXAMPLES / "panel.csv")).text
    assert "That figure could lie anywhere from" in text


def test_report_shows_reason_when_bias_is_unidentified(render_report):
    assert "Not measurable: it takes groups" in render_report(pr.read(EXAMPLES / "poll.txt")).text


def test_report_shows_scores_top_cutoff_and_embedded_heat_map(render_report):
    scores = np.random.default_rng(0).normal(-np.arange(30), 2, (5, 30))
    scores[4] = 1
    page = render_report(pr.Profile.from_scores(scores, judges="pqrst"), top=10, beta=0)
    for expected in (
        "Only each judge's order",
        "Mean score",
        "add nothing: 't'",
        "Selecting 10 of 30",
    ):
        assert expected in page.text
    (link,) = page.links
    assert link.startswith("data:image/png;")


def test_report_shows_convergence_warning_only_when_not_converged(render_report):
    profile = pr.read(EXAMPLES / "poll.txt")
    assert "did not settle" in render_report(profile).get_text_before("comes first")
    assert "did not settle" not in render_report(profile, draws=None).text


def test_report_escapes_labels(render_report):
    labels = ['<script>"x"', "a & b", "$x$ {{ 1 }}"]
    groups = ["<iframe>", "<object>", None]
    profile = pr.Profile.from_ranks([[1, 2, 3]] * 3, labels, labels, None, groups, groups)
    page = render_report(profile)
    assert all(label in page.text for label in labels)
    assert not page.tags & {"script", "iframe", "object", "link"}
    assert not page.links


@pytest.mark.parametrize(
    ("ranks", "expected"),
    [
        ([[1]], "1 item, 1 ranking from 1 judge"),
        ([[1, 1], [1, 1]], "share first place"),
        ([[1, 2, np.nan], [1, np.nan, np.nan]], "No judge saw 2"),
        ([[1, 2, 3]] * 301, "too many ballots to list"),
    ],
)
def test_report_describes_edge_case_profiles(render_report, ranks, expected):
    assert expected in render_report(pr.Profile.from_ranks(ranks, unranked="unseen")).text


def test_report_shows_utilities_and_no_rules_when_data_are_comparisons(render_report):
    text = render_report(pr.Comparisons.from_pairs([("a", "b")] * 9 + [("b", "c")] * 9)).text
    assert "3 items, 18 comparisons" in text
    assert "a comes first" in text
    assert "Merit Played" in text
    assert "A fixed rule" not in text


def test_report_checksum_is_invariant_to_row_and_column_order(render_report):
    def read_checksum(ranks, items):
        text = render_report(pr.Profile.from_ranks(ranks, items)).text
        _, _, remainder = text.partition("Checksum of the ballots ")
        return remainder[:16]

    checksum = read_checksum([[1, 2, 3], [1, 3, 2]], "abc")
    assert checksum == read_checksum([[2, 3, 1], [3, 2, 1]], "cba")
    assert checksum != read_checksum([[1, 2, 3]] * 2, "abc")


def test_report_shows_judge_clusters_before_order(render_report):
    orders = [list("abcdef")] * 12 + [list("fedcba")] * 10
    assert "camps" in render_report(pr.Profile.from_orders(orders)).get_text_before("comes first")


def test_report_shows_judge_weights_when_reliability_is_fitted(render_report):
    text = render_report(pr.read(EXAMPLES / "panel.csv"), reliability=True).text
    assert "Judge 1 North weight" in text


@pytest.fixture(scope="module")
def funding_result():
    options = {"score": {"Merit": 2, "Feasibility": 1}, "unseen": "COI"}
    return pr.rank(pr.read(EXAMPLES / "reviews.csv", **options), rng=0, draws=200)


def test_report_opens_with_decision_sheet_in_users_words(funding_result, tmp_path):
    path = tmp_path / "report.html"
    options = {"title": "<b>Spring</b> call", "date": "3 May", "item_noun": "proposal"}
    funding_result.report(path, 10, judge_noun="reviewers", **options)
    page = ParsedPage(path)
    sheet = page.get_text_before("Each proposal").partition("3 May")[2]
    assert "b" not in page.tags
    assert "from 20 reviewers" in sheet
    assert "higher is better" in sheet
    assert all(item in sheet for item in funding_result.select_items(10).selected)
    assert not any(term in page.get_text_before("Appendix") for term in ("R̂", "Loss(", "α"))


def test_decision_sheet_renders_another_selection_without_refit(funding_result):
    selection = funding_result.select_items(costs=[2] * 40, budget=9)
    fragment = render_decision_sheet(DecisionSheet(funding_result.explain(), selection))
    assert "Selecting 4 of 40 items" in fragment
    assert "costs 8 of a budget of 9" in fragment


@pytest.mark.parametrize("first_label", [7001, "Judy-"])
def test_report_names_no_judge_when_anonymized(tmp_path, first_label):
    judges = [first_label + type(first_label)(index) for index in range(22)]
    orders = [list("abcdef")] * 12 + [list("fedcba")] * 10
    result = pr.rank(pr.Profile.from_orders(orders, judges=judges), rng=0, draws=100)
    path = tmp_path / "report.html"
    result.report(path, 2)
    assert str(judges[0]) in ParsedPage(path).get_text_before("Each item")  # in a camp
    result.report(path, 2, anonymize=True)
    text = ParsedPage(path).get_text_before("Checksum")
    assert "camps" in text.partition("Each item")[0]
    assert "Judge 22" in text
    assert not any(str(judge) in text for judge in judges)
