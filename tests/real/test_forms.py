"""The console's forms lose no input and overwrite no colleague, and its pages pass axe-core."""

import gzip
import re
import sqlite3

import pytest
from browsing import PASSWORD, axe_findings, expect_message, press, resize, scroll_width, watched_page
from conftest import ROOT, Deepsonde, web_site
from playwright.sync_api import expect
from test_console import SERVICE, SITE, casino, examples, served_console, upload

GAMBLING = "/console/categories/gambling"
# These add something new, start work, or concern one thing that never changes or is the user's own.
OVERWRITES_NOTHING = re.compile(
    r"POST /api/(categories|sites|policies|filters|users|seeds|removals|training|examples|example-lists)"
    r"|POST /(console/\w+|api/jobs/.+|api/.+/counterexamples|api/.+/undo.*)"
    r"|\w+ /api/(account|examples|seeds|removals)/.+"
)
LISTED = "site,category\nchess.example,games\nbücher.example,shops\nold.example,old\n"


@pytest.fixture(scope="module")
def deepsonde(tmp_path_factory):
    program = Deepsonde(tmp_path_factory.mktemp("forms"))
    for name, content in {"examples.jsonl": examples(), "service.xml": SERVICE, "sites.csv": LISTED}.items():
        (program.folder / name).write_text(content)
    for command in [
        "train --examples examples.jsonl",
        "add service.xml",
        "sites import sites.csv",
        "categories delete old",
        "categories add leisure",
        "categories set games --parent leisure",
        "policies add pupils --category leisure",
        "policies allow chess.example/lessons",
        "filters add library",
        "watch maps.example --every 1h",
    ]:
        program.run(*command.split())
    with web_site(casino) as address:
        program.run("sites", "survey", address)
    yield program
    program.stop()


@pytest.fixture(scope="module")
def page(deepsonde):
    with served_console(deepsonde) as page:
        yield page


def click(page, button):
    page.get_by_role("button", name=button, exact=True).click()


def profile(page, category="gambling"):
    return page.request.get(f"/api/categories/{category}/profile").json()


def test_a_ban_or_a_save_leaves_the_other_forms_as_they_were(page):
    page.goto(GAMBLING)
    page.get_by_label("Description").fill("Games of chance")
    page.get_by_label("Below").select_option("leisure")
    page.get_by_label("Add terms").fill("lottery")
    upload(page, "terms.txt", "bingo")
    press(page, "Ban poker")
    expect(page.get_by_role("button", name="Take back poker")).to_be_visible()
    expect(page.get_by_label("Description")).to_have_value("Games of chance")
    expect(page.get_by_label("Below")).to_have_value("leisure")
    press(page, "Save")
    expect(page.get_by_label("Add terms")).to_have_value("lottery")
    press(page, "Import")
    press(page, "Add")
    expect(page.get_by_label("Add terms")).to_have_value("")
    assert [it["term"] for it in profile(page)["typed"]] == ["bingo", "lottery"]


def test_an_approval_keeps_the_annotation_and_a_new_site_the_chosen_file(page):
    page.goto("/console/sites/chess.example")
    page.get_by_label("Annotation").fill("A club")
    press(page, "Approve")
    expect(page.get_by_label("Annotation")).to_have_value("A club")

    page.goto("/console/add-sites")
    upload(page, "more.csv", "site,category\ngo.example,games")
    page.get_by_label("Host or address").fill("draughts.example")
    press(page, "Add the site")
    expect_message(page, "draughts.example is added")
    press(page, "Import")
    expect(page.get_by_role("link", name="go.example")).to_be_visible()


def test_input_follows_a_category_that_is_renamed(page):
    page.goto("/console/categories/shops")
    page.get_by_label("Description").fill("Things for sale")
    page.get_by_label("New name").fill("shopping")
    press(page, "Rename")
    expect(page.get_by_role("heading", level=1)).to_have_text("shopping")
    expect(page.get_by_label("Description")).to_have_value("Things for sale")


def test_an_ended_login_is_renewed_on_the_page_and_the_change_goes_through(page):
    page.goto("/console/categories/school")
    page.get_by_label("Description").fill("Lessons")
    page.get_by_label("Add terms").fill("term\nweight\n#metoo")
    page.context.clear_cookies()
    click(page, "Add")
    page.get_by_label("Password").fill("not the password")
    click(page, "Log in")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("wrong")
    assert axe_findings(page) == []
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Log in")
    assert [it["term"] for it in profile(page, "school")["typed"]] == ["#metoo", "term", "weight"]
    expect(page.get_by_label("Description")).to_have_value("Lessons")


@pytest.fixture
def fresh_page(page):
    """Of the same login, with nothing in its cache."""
    portal = re.match(r"http://[^/]+", page.url)[0]
    with watched_page(page.context.browser, portal, storage_state=page.context.storage_state()) as fresh:
        yield fresh


def test_a_save_is_taken_while_the_script_is_slow_to_come(fresh_page):
    page = fresh_page

    def delay(route):
        page.wait_for_timeout(1500)
        route.continue_()

    page.route("**/saving.js", delay)
    page.goto("/console/categories/leisure", wait_until="commit")
    page.get_by_label("Description").fill("Free time")
    press(page, "Save")
    assert page.request.get("/api/categories/leisure").json()["description"] == "Free time"


def test_a_form_keeps_its_input_if_the_script_never_comes(fresh_page):
    page, sent = fresh_page, []
    page.route("**/saving.js", lambda route: route.abort())
    page.goto("/console/categories/leisure")
    page.on("request", lambda request: request.is_navigation_request() and sent.append(request.url))
    page.get_by_label("Description").fill("Not to be lost")
    click(page, "Save")
    expect(page.get_by_label("Description")).to_have_value("Not to be lost")
    assert sent == []


def test_a_form_sends_what_was_touched_and_is_refused_after_a_colleagues_change(page, deepsonde):
    page.goto("/console/categories/games")
    page.get_by_label("Description").fill("Mine")
    deepsonde.run("categories", "set", "games", "--parent", "school", "--description", "Theirs")
    click(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("has changed since you saw it")
    expect(page.get_by_label("Description")).to_have_value("Mine")

    press(page, "Show what is stored now")
    expect(page.get_by_label("Below")).to_have_value("school")
    expect(page.get_by_role("alert")).to_contain_text("Description is now “Theirs”")
    with page.expect_request(lambda request: request.method == "PATCH") as sent:
        press(page, "Save")
    assert sent.value.post_data_json == {"description": "Mine"}
    stored = page.request.get("/api/categories/games").json()
    assert (stored["description"], stored["parent"]) == ("Mine", "school")


def test_two_quick_changes_on_one_page_do_not_refuse_each_other(page):
    page.goto("/console/categories/school")
    page.get_by_label("Add terms").fill("pencil")
    press(page, "Add")
    page.get_by_label("Weight of pencil").fill("4")
    click(page, "Ban teacher")
    expect(page.get_by_role("button", name="Take back teacher")).to_be_visible()
    assert {"term": "pencil", "weight": 4} in profile(page, "school")["typed"]


@pytest.mark.parametrize("path", [f"{GAMBLING}/preview", "/console/drafts"])
def test_only_the_drafts_that_were_previewed_are_published(page, deepsonde, path):
    deepsonde.run("profiles", "edit", "gambling", "--add", f"first{len(path)}")
    page.goto(path)
    deepsonde.run("profiles", "edit", "gambling", "--add", f"later{len(path)}")
    publish = page.get_by_role("button", name="Publish")
    publish.click()
    expect(page.get_by_role("alert")).to_contain_text("has changed since you saw it")
    assert page.request.get("/api/categories/gambling").json()["draft"]
    press(page, "Show what is stored now")
    expect(page.locator(".workspace")).to_contain_text(f"later{len(path)}")
    expect(page.locator(".workspace")).to_contain_text("command line")
    publish.click()
    expect_message(page, "published")
    assert not page.request.get("/api/categories/gambling").json()["draft"]


def test_packed_examples_are_imported(page):
    page.goto("/console/examples")
    packed = gzip.compress(b'{"text": "A lesson in packing", "category": "school"}')
    form = page.locator("form", has=page.get_by_role("button", name="Import", exact=True))
    form.locator("[type=file]").set_input_files(
        {"name": "e.jsonl.gz", "mimeType": "application/gzip", "buffer": packed}
    )
    click(page, "Import")
    expect_message(page, "New examples: 1")


def test_a_filter_named_with_dots_can_be_removed(page, deepsonde):
    deepsonde.run("filters", "add", "dots")
    # As an earlier release may have stored it.
    with sqlite3.connect(deepsonde.folder / "data/deepsonde.sqlite") as store:
        store.execute("UPDATE filters SET name = '..' WHERE name = 'dots'")
    page.goto("/console/filters")
    card = page.locator(".card", has=page.get_by_role("heading", name="..", exact=True))
    card.get_by_role("button", name="Remove").click()
    expect_message(page, "The filter is removed")
    assert [it["name"] for it in deepsonde.json("filters", "list")] == ["library"]


def test_refusals_are_in_plain_words_and_keep_names_as_they_are(page, deepsonde):
    page.goto(f"/console/layers/{deepsonde.json('search', 'table')[0]['id']}")
    page.get_by_label("Years").fill("20190")
    page.get_by_label("Years").press("0")
    click(page, "Save the tags")
    expect(page.get_by_role("alert")).to_contain_text("cannot be 201900; give a whole number")

    page.goto("/console/add-sites")
    page.get_by_label("Host or address").fill("co.uk")
    click(page, "Add the site")
    expect(page.get_by_role("alert")).to_contain_text("co.uk is a public suffix")

    page.goto("/console/sites/go.chess.example")
    refusal = "https://go.chess.example/ gave no answer"
    page.route("**/api/sites/*/survey", lambda route: route.fulfill(status=400, json={"detail": refusal}), times=1)
    click(page, "Survey again")
    expect(page.get_by_role("alert")).to_contain_text(refusal)


def every_page(page, deepsonde):
    """An address for each of the console's pages in the table of routes."""

    def first_id(collection):
        return page.request.get(f"/api/{collection}").json()["results"][0]["id"]

    parts = {
        "categories/{name}": "categories/gambling",
        "sites/{host}": f"sites/{SITE}",
        "pages/{id}": f"pages/{first_id('pages')}",
        "examples/{id}": f"examples/{first_id('examples')}",
        "layers/{id}": f"layers/{deepsonde.json('search', 'table')[0]['id']}",
    }
    routes = (ROOT / "crates/web/src/console/routes.rs").read_text()
    paths = re.findall(r'Method::GET,\s+"(/console[^"]*)"', routes)
    assert len(paths) > 30
    filled = [re.sub(r"\w+/\{\w+\}", lambda part: parts[part[0]], path) for path in paths]
    return [*filled, "/console/why?url=http://maps.example/wms", "/console/categories/old", "/login"]


def test_every_page_passes_axe_core_fits_a_phone_and_names_versions(page, deepsonde):
    deepsonde.run("profiles", "edit", "gambling", "--add", "tombola", "--ban", "casino")
    page.request.post("/blocked", form={"policy": "", "category": "games", "url": "go.example/a", "message": "Please"})
    findings = []
    for path in every_page(page, deepsonde):
        resize(page, 1280, 800)
        assert page.goto(path).ok, path
        page.locator("details:not(.menu)").evaluate_all("all => all.forEach((details) => (details.open = true))")
        findings += axe_findings(page)
        calls = page.locator("[data-call]:not([data-version])").evaluate_all("all => all.map((it) => it.dataset.call)")
        findings += [f"{call} names no version" for call in calls if not OVERWRITES_NOTHING.fullmatch(call)]
        resize(page, 360, 740)
        findings += [f"{path} is too wide"] * (scroll_width(page) > 360)
    assert not findings, "\n".join(findings)
