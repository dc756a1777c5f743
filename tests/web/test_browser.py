"""The whole flow in headless Chromium, against one `pyrank serve` process on 127.0.0.1."""

import json
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support.cli import invoke_cli
from support.web import TIMEOUT_SECONDS, run_server_process, simulate_score_table

PHONE_VIEWPORT = {"width": 360, "height": 740}
CHROMIUM_PATH = shutil.which("chromium")

pytestmark = pytest.mark.skipif(CHROMIUM_PATH is None, reason="chromium is not installed")

expect.set_options(timeout=1000 * TIMEOUT_SECONDS)


@pytest.fixture(scope="module")
def server_url():
    with run_server_process("--max-upload", "1") as (_, url):
        yield url


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM_PATH)


@pytest.fixture
def open_page(browser, server_url):
    """A function that opens the start page. Console errors and outside requests fail the test."""
    contexts, errors, request_urls = [], [], []

    def open_start_page(**options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.set_default_timeout(1000 * TIMEOUT_SECONDS)
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", errors.append)
        page.on("request", lambda request: request_urls.append(request.url))
        page.goto(server_url)
        return page

    yield open_start_page
    for context in contexts:
        context.close()
    assert [error for error in errors if "status of 400" not in str(error)] == []
    assert all(url.startswith(server_url) for url in request_urls)


def choose_file(page, text):
    file = {"name": "panel.csv", "mimeType": "text/csv", "buffer": text.encode()}
    page.get_by_label("Drop a file here").set_input_files(file)


def drop_file(page, text):
    script = """text => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "panel.csv"));
        document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
    }"""
    page.evaluate(script, text)


def click_button(page, name):
    page.get_by_role("button", name=name).click()


def focus_by_keyboard(page, locator):
    """Press Tab until `locator` has the focus."""
    expect(locator).to_be_visible()
    for _ in range(30):
        page.keyboard.press("Tab")
        if locator.evaluate("element => element === document.activeElement"):
            return
    pytest.fail(f"Tab does not reach {locator}")


def has_horizontal_overflow(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def test_clean_file_gives_command_result_at_each_cutoff(open_page, tmp_path):
    path = tmp_path / "panel.csv"
    path.write_text(simulate_score_table(30, 8))
    page = open_page()
    drop_file(page, path.read_text())
    expect(page.get_by_label("judge", exact=True)).to_have_value("judge")
    click_button(page, "get the result")
    expect(page.get_by_role("heading", level=1)).to_have_text("Selecting 6 of 30 items")

    post_urls = []
    page.on("request", lambda request: request.method == "POST" and post_urls.append(request.url))
    page.get_by_label("How many to select").fill("31")
    expect(page.get_by_role("alert")).to_contain_text("from 1 to 30")
    page.get_by_label("How many to select").fill("10")
    page.get_by_label("Select from").fill("95")
    expect(page.locator("#command")).to_contain_text("--top 10 --select-above 0.95")
    expect(page.get_by_label("Select from")).to_be_focused()
    assert not post_urls

    csv_path = tmp_path / "expected.csv"
    arguments = ["--top", 10, "--select-above", 0.95, "--json", "--csv", csv_path]
    expected = json.loads(invoke_cli("rank", path, *arguments).stdout)
    for tier, items in expected["selection"]["tiers"].items():
        assert sorted(page.locator(f".tier.{tier} a").all_inner_texts()) == sorted(items)
    with page.expect_download() as download:
        page.get_by_role("link", name="Table").click()
    assert download.value.path().read_text("utf-8-sig") == csv_path.read_text()

    item = expected["order"][0]
    page.get_by_role("link", name=item, exact=True).first.click()
    expect(page.locator(".overview")).to_contain_text("Place 1 of 30")
    rows = [line.split(",") for line in path.read_text().splitlines()]
    expected_scores = {judge: float(score) for judge, label, score in rows if label == item}
    cells = page.locator(".entries td").all_inner_texts()
    assert dict(zip(cells[::2], map(float, cells[1::2]), strict=True)) == expected_scores
    page.get_by_role("link", name=cells[0], exact=True).click()
    expect(page.locator(".traits tbody th")).to_have_text([cells[0]])


def test_ambiguous_paste_is_resolved_by_keyboard_on_phone(open_page):
    page = open_page(viewport=PHONE_VIEWPORT)
    assert not has_horizontal_overflow(page)
    focus_by_keyboard(page, page.get_by_label("Or paste the cells"))
    page.keyboard.insert_text("judge\tOak\tElm\tAsh\nAnn\t2\t9\t5\nBob\t1\t8\t6\nCy\t2\t7\t4\n")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".question")).to_contain_text("'Oak' (2, 1)")
    expect(page.get_by_role("button", name="get the result")).to_have_count(0)
    assert not has_horizontal_overflow(page)
    for name in ("lowest is best", "get the result"):
        focus_by_keyboard(page, page.get_by_role("button", name=name))
        page.keyboard.press("Enter")
    expect(page.locator(".tier.select a")).to_have_text(["Oak"])
    assert not has_horizontal_overflow(page)


def test_malformed_row_is_highlighted_beyond_first_rows(open_page):
    page = open_page()
    choose_file(page, simulate_score_table(30, 8) + ",P3,4\n")
    expect(page.get_by_role("alert")).to_contain_text("row 92")
    expect(page.locator("tr.marked th")).to_have_text(["92"])
    expect(page.locator("mark")).to_have_count(1)
    click_button(page, "Leave them out")
    expect(page.locator("#origin")).to_contain_text("1 invalid entry dropped")


def test_oversized_file_is_refused_before_upload(open_page, server_url):
    page = open_page()
    choose_file(page, "x" * 1_000_001)
    expect(page.get_by_role("alert")).to_contain_text("limit of 1 MB")
    assert page.url == server_url


def test_second_upload_finishes_without_script_while_first_runs_until_cancelled(open_page):
    fast_page = open_page(java_script_enabled=False)
    click_button(fast_page, "Head-to-head votes")
    slow_page = open_page()
    choose_file(slow_page, simulate_score_table(20_000, 500))
    click_button(slow_page, "get the result")
    expect(slow_page.locator("#progress-text")).to_contain_text("Pass 1")

    click_button(fast_page, "get the result")
    expect(fast_page.get_by_role("heading", level=1)).to_have_text("Selecting 2 of 6 items")

    click_button(slow_page, "Cancel")
    expect(slow_page.get_by_role("status")).to_have_text("The calculation was cancelled.")
    expect(slow_page.locator("#origin")).to_contain_text("20,000 items")
