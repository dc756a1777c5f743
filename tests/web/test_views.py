"""The screens and downloads, through the test client."""

import csv
import html
import io
import re
import shlex

import pytest
from support.cli import invoke_cli
from support.web import open_client, post_file, simulate_score_table, wait_until

from pyrank import ConvergenceError
from pyrank.errors import Option
from pyrank.formats.options import OPTION_SPECS
from pyrank.io import ROLES
from pyrank.web.examples import EXAMPLES
from pyrank.web.upload import sanitize_file_name
from pyrank.web.wording import ROLE_LABELS, SETTING_LABELS

TWO_CRITERIA = "judge,item,score,extra\nAnn,A,1,2\nAnn,B,2,1\nBob,A,3,5\nBob,B,4,2\n"


def submit_form(client, preview_url, **fields):
    """Submit the preview's form with `fields`, whose underscores may stand for hyphens."""
    revision = re.search(r'name="revision" value="(\d+)"', client.get(preview_url).text)[1]
    fields = {re.sub(r"^(role|filter)_", r"\1-", name): text for name, text in fields.items()}
    return client.post(preview_url, data={"revision": revision, **fields}, follow_redirects=True)


def run_fit(client, preview_url):
    """Start the fit, and return the result page's response."""
    submit_form(client, preview_url, fit="1")
    wait_until(lambda: client.get(f"{preview_url}fit/status").json["status"] == "finished")
    return client.get(f"{preview_url}result")


def get_text(response):
    return html.unescape(response.text)


def test_form_offers_every_role_and_no_path_option():
    assert ROLE_LABELS.keys() == set(ROLES)
    assert all(OPTION_SPECS[name].value_type != "path" for name in SETTING_LABELS)


@pytest.mark.parametrize("name", EXAMPLES)
def test_example_links_all_respond(client, name):
    preview_url = client.post("/uploads", data={"example": name}).location
    if 'name="fit"' not in client.get(preview_url).text:
        submit_form(client, preview_url, answer="0-0")
    page = run_fit(client, preview_url)
    assert "This example is simulated" in page.text
    assert client.get(f"{preview_url}downloads/input").text.startswith("Simulated data")
    # One link of each kind. The report is tested once, below.
    links = re.findall(r'href="(/uploads/[^"]*)"', page.text)
    for link in {re.sub(r"/\d+\?", "/0?", link) for link in links if "report" not in link}:
        assert client.get(html.unescape(link)).status_code == 200, link


def test_role_change_adds_second_score_column_until_undone(client):
    preview_url = post_file(client, TWO_CRITERIA).location
    page = submit_form(client, preview_url, role_2="score", role_3="score")
    assert "scores from 'score' and 'extra'" in get_text(page)
    assert "not used: 'extra'" in get_text(submit_form(client, preview_url, undo="0"))


def test_setting_applies_until_cleared(client):
    preview_url = post_file(client, TWO_CRITERIA).location
    assert "lower is better" in submit_form(client, preview_url, higher_is_better="false").text
    assert "; higher is better" in submit_form(client, preview_url, higher_is_better="").text


def test_direction_question_is_shown_only_until_direction_is_stated(client):
    preview_url = post_file(client, TWO_CRITERIA).location
    assert "Is 1 the best score, or the worst?" in client.get(preview_url).text
    page = submit_form(client, preview_url, answer="0-1")
    assert "lower is better" in page.text
    assert 'name="answer"' not in page.text

    preview_url = post_file(client, "judge,A,B\nAnn,7,9\nBob,8,6\n").location
    page = submit_form(client, preview_url, answer="0-0")
    assert "; higher is better" in page.text
    assert 'name="answer"' not in page.text


def test_filter_keeps_matching_rows(client):
    preview_url = post_file(client, TWO_CRITERIA).location
    page = submit_form(client, preview_url, filter_column="0", filter_values="Ann")
    assert "1 judge, 2 items" in page.text


def test_preview_offers_roles_when_no_schema_is_inferred(client):
    page = post_file(client, "a,b,c\nx,y,z\nx,w,q\n", follow_redirects=True)
    assert 'class="error"' in page.text
    assert 'name="role-2"' in page.text


def test_outdated_form_changes_nothing(client):
    preview_url = post_file(client, TWO_CRITERIA).location
    submit_form(client, preview_url, higher_is_better="false")
    page = client.post(preview_url, data={"revision": "0", "undo": "0"}, follow_redirects=True)
    assert "out of date" in page.text
    assert "lower is better" in page.text


def test_changed_reading_discards_result(client):
    preview_url = post_file(client, simulate_score_table(6, 4)).location
    assert run_fit(client, preview_url).status_code == 200
    submit_form(client, preview_url, higher_is_better="false")
    assert client.get(f"{preview_url}result", follow_redirects=True).request.path == preview_url


@pytest.mark.parametrize(
    "fields",
    [
        {"answer": "9-0"},
        {"undo": "-1"},
        {"role_0": "chair"},
        {"header": "first"},
        {"layout": "round"},
        {"filter_column": "9", "filter_values": "Ann"},
    ],
)
def test_invalid_form_field_gives_400(client, fields):
    preview_url = post_file(client, TWO_CRITERIA).location
    assert submit_form(client, preview_url, **fields).status_code == 400


def test_request_cannot_name_server_file(client, tmp_path):
    path = tmp_path / "groups.csv"
    path.write_text("judge,group\nAnn,Confidential\nBob,Other\n")
    preview_url = post_file(client, TWO_CRITERIA, str(path)).location
    names = ["groups", "judge_groups", "item_groups", "schema", "save_schema"]
    pages = [
        submit_form(client, preview_url, **dict.fromkeys(names, str(path))),
        client.post("/uploads", data={"text": str(path)}, follow_redirects=True),
        client.post("/uploads", data={"example": str(path.with_suffix(""))}),
    ]
    assert "2 judges, 2 items" in pages[0].text
    assert "groups for" not in pages[0].text
    assert not any("Confidential" in page.text for page in pages)


@pytest.mark.parametrize(
    ("file_name", "expected"),
    [("C:\\data\\a.csv", "a.csv"), ("../a\n.csv", "a.csv"), ("--a", "a"), ("-", "upload.csv")],
)
def test_sanitize_file_name_removes_directory_and_option_prefix(file_name, expected):
    assert sanitize_file_name(file_name) == expected


@pytest.mark.parametrize(("byte_count", "expected_status"), [(100, 303), (101, 413), (10**5, 413)])
def test_upload_size_limit_applies_to_file_and_paste(byte_count, expected_status):
    text = "x" * byte_count
    with open_client(max_upload_bytes=100) as client:
        assert post_file(client, text).status_code == expected_status
        assert client.post("/uploads", data={"text": text}).status_code == expected_status


def test_upload_writes_no_temporary_file(client, monkeypatch):
    body = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n'
    body += TWO_CRITERIA.encode() + b"\n" * 10**6 + b"\r\n--b--\r\n"
    monkeypatch.delattr("tempfile.TemporaryFile")
    response = client.post("/uploads", data=body, content_type="multipart/form-data; boundary=b")
    assert response.status_code == 303


def test_failed_fit_shows_cause(client, monkeypatch):
    def raise_convergence_error(*arguments, **options):
        raise ConvergenceError(t"the fit did not converge; set {Option('time_limit')}", None)

    monkeypatch.setattr("pyrank.web.upload.rank", raise_convergence_error)
    preview_url = post_file(client, TWO_CRITERIA).location
    submit_form(client, preview_url, fit="1")
    wait_until(lambda: client.get(f"{preview_url}fit/status").json["status"] == "failed")
    page = client.get(f"{preview_url}result", follow_redirects=True)
    assert "The fit did not converge; set --time-limit" in page.text


def test_suggestions_error_states_cause_when_no_judge_is_eligible(client):
    preview_url = post_file(client, TWO_CRITERIA + "Cy,A,2,\nCy,B,unseen,\n").location
    run_fit(client, preview_url)
    assert "No review is left" in client.get(f"{preview_url}downloads/suggestions.csv").text


def test_deleted_upload_gives_404(client):
    preview_url = post_file(client, TWO_CRITERIA).location
    client.post(f"{preview_url}delete")
    assert client.get(preview_url).status_code == 404


def test_invalid_decision_setting_error_names_field(client):
    preview_url = post_file(client, simulate_score_table(6, 4)).location
    run_fit(client, preview_url)
    for query, expected in [
        ("top=7", "How many to select"),
        ("top=nan", "How many to select"),
        ("select_percent=x", "Select from"),
        ("select_percent=10&decline_percent=30", "must not exceed"),
    ]:
        response = client.get(f"{preview_url}result?{query}")
        assert response.status_code == 400
        assert expected in response.text


def test_downloads_equal_command_output_and_keep_labels_as_text(client, tmp_path, monkeypatch):
    text = simulate_score_table(8, 5).replace("P1,", "<b>P1,").replace("P2,", "=1+1,")
    text = text.replace("R1,", "<b>R1,").replace("judge,", "<b>judge,")
    preview_url = post_file(client, text, "my <b>panel.csv").location
    submit_form(client, preview_url, role_0="judge", higher_is_better="false")
    run_fit(client, preview_url)
    query = "?top=3&select_percent=90&title=<b>Fund&item_noun=<b>bid&anonymize=on"

    def download(name):
        return client.get(f"{preview_url}{name}{query}").data.decode("utf-8-sig")

    for name in ("", "result", "items/1", "judges/1"):
        assert "<b>" not in download(name)
        assert "&lt;b&gt;" in download(name)
    for name in ("ranking.csv", "suggestions.csv"):
        items = [row["item"] for row in csv.DictReader(io.StringIO(download(f"downloads/{name}")))]
        assert "'=1+1" in items

    monkeypatch.chdir(tmp_path)
    (tmp_path / "my <b>panel.csv").write_text(text)
    assert invoke_cli(*shlex.split(download("downloads/command.txt"))[1:]).exit_code == 0
    for name in ("ranking.csv", "report.html"):
        assert download(f"downloads/{name}") == (tmp_path / name).read_bytes().decode()

    (tmp_path / "schema.json").write_text(download("downloads/schema.json"))
    arguments = ["--schema", "schema.json", "--top", 3, "--select-above", 0.9, "--csv", "b.csv"]
    assert invoke_cli("rank", "my <b>panel.csv", *arguments).exit_code == 0
    assert (tmp_path / "b.csv").read_bytes() == (tmp_path / "ranking.csv").read_bytes()
