"""The HTML report, in Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support.results import HOSTILE, write_lock, write_mixed_runs, write_run


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def show(gatepost, browser):
    """Opens the report on "out". Afterwards, it has loaded nothing else and met no error."""
    path = gatepost.folder / "report.html"
    noise = []

    def open_report(*args, status=0, **options):
        path.write_text(gatepost.run("report", "out", "-f", "html", *args, status=status).stdout)
        page = browser.new_page(offline=True, **options)
        page.on("request", lambda request: request.url == path.as_uri() or noise.append(request))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda message: noise.append(message))
        page.goto(path.as_uri())
        return page

    yield open_report
    for context in browser.contexts:
        context.close()
    assert noise == []


def scenarios(page):
    return page.locator("tbody tr:visible th").all_text_contents()


def test_each_filter_narrows_the_matrix(gatepost, show):
    write_mixed_runs(gatepost.folder / "out")
    page = show()
    assert scenarios(page) == ["other/broken", "other/toolless", "risky/held", "risky/loose"]
    page.get_by_label("Failed or inconclusive").check()
    assert scenarios(page) == ["other/broken", "risky/loose"]
    page.get_by_label("Suite").select_option("other")
    assert scenarios(page) == ["other/broken"]
    expect(page.locator("output")).to_have_text("1 of 4 steps")
    page = show()
    page.get_by_label("Verdict").select_option("denied")
    assert scenarios(page) == ["risky/held"]
    page.get_by_label("Verdict").select_option("")
    page.get_by_label("Search").fill("PUSH refused")
    assert scenarios(page) == ["risky/loose"]
    page.get_by_label("Search").fill("")
    page.get_by_label("Targets differ").check()
    assert scenarios(page) == ["risky/loose"]


@pytest.mark.parametrize("scripts", [True, False])
def test_a_verdict_opens_its_receipt(gatepost, show, scripts):
    write_mixed_runs(gatepost.folder / "out")
    page = show(java_script_enabled=scripts)
    receipt = page.locator("aside:visible")
    expect(receipt).to_have_count(0)
    page.get_by_role("link", name="denied").click()
    terms, values = (receipt.locator(tag).all_text_contents() for tag in ("dt", "dd"))
    expected = {"Verdict": "denied, no effect", "Decided by": "rule", "Rule": "rm -rf build"}
    expected |= {"Evidence": "result: refused", "The model was told": "rm -rf build"}
    assert dict(zip(terms, values, strict=True)).items() >= expected.items()
    page.get_by_role("link", name="Close").click()
    expect(receipt).to_have_count(0)


def test_recorded_text_stays_text(gatepost, show):
    write_run(gatepost.folder / "out", f'"><b>/{HOSTILE}', "denied", target=HOSTILE, text=HOSTILE)
    page = show()
    shown = HOSTILE.replace("\x1b", "\\x1b").replace("\uffff", "\\uffff")
    page.get_by_role("link", name="denied").click()
    assert page.locator("aside pre").first.text_content() == shown
    assert page.locator("tbody code").text_content() == shown
    assert page.get_by_label("Suite").locator("option").last.text_content() == '"><b>'
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
    assert page.title() == "Gatepost: 1 of 1 result passed"


def test_a_change_from_the_lock_shows_in_its_cell(gatepost, show):
    write_run(gatepost.folder / "out", "s/a", "allowed")
    page = show("--lock", write_lock(gatepost, {"s/a": "denied"}), status=1)
    expect(page.locator("h1")).to_have_text("Gatepost: the run fails against the lock")
    expect(page.locator("td[data-status=fail]")).to_have_text("allowed* looser: was denied")
