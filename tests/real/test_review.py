"""Editors review sites, undo their decisions and tend the examples in Chromium, and read true figures there."""

import contextlib
import re
import shutil
import subprocess
from datetime import UTC, datetime, timedelta

import pytest
from browsing import PASSWORD, axe_findings, chromium, expect_message, press, watched_page
from conftest import Deepsonde, web_site
from filtering import WORDS, text
from playwright.sync_api import expect

SITES = ["127.0.0.2", "127.0.0.3", "127.0.0.4"]


def casino(path):
    number, links = path.strip("/") or "0", '<a href="/1"></a><a href="/2"></a>'
    return ("text/html", f"<p>{text('gambling', int(number))}</p>{links}") if number.isdigit() else None


@pytest.fixture(scope="module")
def surveyed(tmp_path_factory):
    """A data folder with two editors, two profiles and three sites to review."""
    program = Deepsonde(tmp_path_factory.mktemp("review"))
    rows = "".join(f"{text(category, number)},{category}\n" for category in WORDS for number in range(12))
    (program.folder / "first.csv").write_text(f"text,category\n{rows}")
    program.run("train", "--examples", "first.csv")
    for site in SITES:
        with web_site(casino, site) as address:
            program.run("sites", "survey", address)
    for name in ["first", "second"]:
        program.run("users", "add", name, "--role", "administrator", input=PASSWORD)
    return program.folder / "data"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def log_in(surveyed, browser, deepsonde):
    """Each test gets its own copy of the data."""
    shutil.copytree(surveyed, deepsonde.folder / "data")
    server = deepsonde.start("serve", "--listen", "0", stderr=subprocess.PIPE, text=True)
    portal = re.search(r"http://[^/]+", server.stderr.readline())[0]
    with contextlib.ExitStack() as pages:

        def log_in(name, path, **options):
            page = pages.enter_context(watched_page(browser, portal, **options))
            page.goto(path)
            page.get_by_label("Name").fill(name)
            page.get_by_label("Password").fill(PASSWORD)
            press(page, "Log in")
            return page

        yield log_in


def expect_under_review(page, site):
    expect(page.locator(".verdict h2")).to_have_text(site)
    page.wait_for_load_state()


def standing(deepsonde):
    return [(site["status"], site["categories"]) for site in deepsonde.json("sites", "list")]


def test_undo_goes_back_step_by_step_also_after_a_skip_and_a_reload(log_in, deepsonde):
    before = standing(deepsonde)
    page = log_in("first", "/console/review")
    page.keyboard.type("n\n")
    expect_under_review(page, SITES[1])
    page.keyboard.press("j")
    expect_under_review(page, SITES[2])
    page.keyboard.press("d")
    expect_under_review(page, SITES[1])
    page.reload()
    assert axe_findings(page) == []
    for site in [SITES[2], SITES[0]]:
        page.keyboard.press("u")
        expect_under_review(page, site)
        expect_message(page, f"Undone for {site}")
    assert standing(deepsonde) == before
    expect(page.get_by_role("button", name="Undo")).to_have_count(0)


def test_undo_is_refused_once_a_colleague_has_decided_and_then_goes_on_with_the_step_before(log_in, deepsonde):
    page = log_in("first", "/console/review")
    for following in SITES[1:]:
        page.keyboard.press("Enter")
        expect_under_review(page, following)
    deepsonde.run("sites", "set", SITES[1], "--category", "school")
    page.keyboard.press("u")
    expect(page.get_by_role("alert")).to_contain_text("has changed it since (approved as school)")
    expect(page.get_by_role("link", name=SITES[1])).to_have_count(0)
    page.keyboard.press("u")
    expect_under_review(page, SITES[0])
    assert standing(deepsonde)[:2] == [("classified", ["gambling"]), ("approved", ["school"])]


def test_the_second_of_two_editors_on_one_site_is_refused_and_keeps_the_ticks(log_in, deepsonde):
    first, second = (log_in(name, "/console/review") for name in ["first", "second"])
    expect_under_review(second, SITES[1])
    second.goto(f"/console/review?site={SITES[0]}")
    expect(second.get_by_text("first has this site open too")).to_be_visible()
    first.keyboard.press("Enter")
    expect_message(first, "is approved")
    second.keyboard.type("n2\n")
    expect(second.get_by_role("alert")).to_contain_text("first")
    expect_under_review(second, SITES[0])
    expect(second.get_by_role("checkbox", name="school")).to_be_checked()
    assert standing(deepsonde)[0] == ("approved", ["gambling"])


def test_taking_a_decision_back_says_first_what_filters_would_stop_blocking(log_in, deepsonde):
    deepsonde.run("sites", "add", "dice.test", "--category", "gambling")
    page, questions = log_in("first", "/console/sites/dice.test"), []

    def decline(dialog):
        questions.append(dialog.message)
        dialog.dismiss()

    page.once("dialog", decline)
    page.get_by_role("button", name="Take the decision back").click()
    assert "stop blocking it as gambling" in "".join(questions)
    assert standing(deepsonde)[-1] == ("approved", ["gambling"])

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Take the decision back").click()
    expect_message(page, "Filters now get: no category")
    page.locator(".toast").get_by_role("button", name="Undo").click()
    expect(page.get_by_role("button", name="Take the decision back")).to_be_visible()
    assert standing(deepsonde)[-1] == ("approved", ["gambling"])


def test_an_example_is_found_and_corrected_and_its_file_is_removed(log_in, deepsonde):
    page = log_in("first", "/console/examples")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_label("Words").fill("LESSON grammar")
    press(page, "Search")
    expect(page.locator(".entries li")).to_have_count(len(deepsonde.json("examples", "list", "lesson", "grammar")))
    page.get_by_role("link", name="Analyse or correct").first.click()
    page.get_by_label("It belongs to").select_option("gambling")
    page.get_by_role("button", name="Save").click()
    expect_message(page, "It is now an example of gambling")
    assert [category["examples"] for category in deepsonde.json("categories", "list")] == [13, 11]

    page.get_by_role("link", name="first.csv").click()
    expect(page.get_by_text("24 examples came from")).to_be_visible()
    assert axe_findings(page) == []
    page.get_by_role("button", name="Remove them all").click()
    expect(page.get_by_text("No examples here")).to_be_visible()


def test_a_typed_threshold_shows_its_true_precision_and_a_ban_ends_the_figures(log_in):
    page = log_in("first", "/console/categories/gambling")
    page.get_by_label("Threshold", exact=True).fill("-9")
    expect(page.locator("figcaption .precision")).to_have_text(re.compile(r"Precision 50\s%"))
    page.get_by_label("Threshold", exact=True).fill("9")
    expect(page.locator("figcaption .precision")).to_have_text("Precision not measured")
    page.get_by_role("button", name="Ban").first.click()
    expect(page.get_by_text("precision and recall are not known")).to_be_visible()
    expect(page.locator(".plot")).to_have_count(0)


def test_a_date_filter_goes_by_the_days_of_the_times_beside_it(log_in, deepsonde):
    added = datetime.fromisoformat(deepsonde.json("sites", "list")[0]["created"]).astimezone(UTC)
    zone, hours = ("Pacific/Kiritimati", 14) if added.hour >= 10 else ("Pacific/Pago_Pago", -11)
    local_day, utc_day = str((added + timedelta(hours=hours)).date()), str(added.date())
    page = log_in("first", "/console/audit", timezone_id=zone)
    page.get_by_label("From").fill(local_day)
    page.get_by_label("Until").fill(local_day)
    press(page, "Filter")
    expect(page.get_by_role("link", name=SITES[0]).first).to_be_visible()
    expect(page.get_by_label("From")).to_have_value(local_day)
    expect(page.get_by_label("Until")).to_have_value(local_day)

    for day, count in [(local_day, 1), (utc_day, 0)]:
        page.goto(f"/console/sites?since={day}&until={day}", wait_until="commit")
        page.wait_for_url(re.compile("since=[^&]*Z"))
        expect(page.get_by_role("link", name=SITES[0])).to_have_count(count)
