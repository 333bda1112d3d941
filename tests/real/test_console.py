"""An editor and an administrator do their work in Chromium."""

import json
import re
import subprocess

import pytest
from browsing import PASSWORD, axe_findings, console, expect_message, press
from conftest import Deepsonde, web_site
from playwright.sync_api import expect

WORDS = {
    "gambling": "poker casino roulette blackjack jackpot wager betting odds dealer slots bonus bookmaker",
    "school": "lesson pupil teacher homework algebra classroom exam timetable grammar textbook library course",
}
SITE = "127.0.0.2"
SERVICE = """<WMS_Capabilities version="1.3.0" xmlns:xlink="http://www.w3.org/1999/xlink">
<Service><Title>Maps</Title></Service><Capability><Request><GetMap><DCPType><HTTP><Get>
<OnlineResource xlink:href="http://maps.example/wms"/></Get></HTTP></DCPType></GetMap></Request>
<Layer><Name>t42</Name><Title>Table 42</Title></Layer></Capability></WMS_Capabilities>"""


def text(category, number):
    words = WORDS[category].split()
    return " ".join(words[(number * 5 + step) % len(words)] for step in range(7))


def examples():
    rows = [{"text": text(category, number), "category": category} for category in WORDS for number in range(12)]
    return "".join(json.dumps(row) + "\n" for row in rows)


def casino(path):
    number, links = path.strip("/") or "0", '<a href="/1"></a><a href="/2"></a>'
    return ("text/html", f"<p>{text('gambling', int(number))}</p>{links}") if number.isdigit() else None


@pytest.fixture(scope="module")
def deepsonde(tmp_path_factory):
    program = Deepsonde(tmp_path_factory.mktemp("console"))
    (program.folder / "examples.jsonl").write_text(examples())
    (program.folder / "service.xml").write_text(SERVICE)
    (program.folder / "sites.csv").write_text("site,category\n" + "".join(f"s{n}.example,list {n}\n" for n in range(9)))
    program.run("train", "--examples", "examples.jsonl")
    program.run("add", "service.xml")
    program.run("sites", "import", "sites.csv")
    with web_site(casino) as address:
        program.run("sites", "survey", address)
    yield program
    program.stop()


def served_console(deepsonde):
    server = deepsonde.start("serve", "--listen", "0", stderr=subprocess.PIPE, text=True)
    return console(deepsonde, re.search(r"http://[^/]+", server.stderr.readline())[0], "administrator")


@pytest.fixture(scope="module")
def page(deepsonde):
    with served_console(deepsonde) as page:
        yield page


def upload(page, name, content):
    page.locator("[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": content.encode()})


def key(page, name):
    with page.expect_navigation():
        page.keyboard.press(name)


def test_the_queue_is_worked_and_a_decision_undone_without_the_mouse(page, deepsonde):
    def site():
        return deepsonde.json("sites", "list", "--host", SITE)[0]

    page.goto("/console/review")
    expect(page.locator(".marked mark").first).to_be_visible()
    expect(page.get_by_role("checkbox", name="gambling")).to_be_checked()
    page.keyboard.type("1/scho\n")
    key(page, "Enter")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert (site()["categories"], site()["decided_by"]) == (["school"], "editor")

    key(page, "u")
    assert (site()["categories"], site()["status"]) == (["gambling"], "classified")
    page.keyboard.press("n")
    key(page, "Enter")
    expect_message(page, f"{SITE} is approved: no category")
    key(page, "u")
    key(page, "d")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    key(page, "u")
    expect(page.get_by_role("heading", name=SITE)).to_be_visible()


def test_a_draft_is_trained_edited_previewed_and_published(page):
    page.goto("/console/examples")
    upload(page, "more.csv", "Text;Category\nA chemistry lesson for every pupil;school\n")
    press(page, "Import")
    expect_message(page, "New examples: 1")
    page.goto("/console/training")
    page.get_by_role("button", name="Train").click()
    expect(page.get_by_text("The training finished")).to_be_visible()

    page.goto("/console/categories/gambling")
    page.get_by_label("Move the threshold").press("End")
    expect(page.locator("figcaption .recall")).to_contain_text(re.compile(r"Recall \d\d?\s%"))
    page.get_by_label("Add terms").fill("u.s. lottery, 2\nbonus, ban")
    press(page, "Add")
    page.get_by_label("Weight of u.s. lottery").fill("3")
    key(page, "Enter")
    page.get_by_label("Threshold", exact=True).fill("50")
    press(page, "Set")
    profile = page.request.get("/api/categories/gambling/profile").json()
    assert (profile["typed"], profile["banned"]) == ([{"term": "u.s. lottery", "weight": 3}], ["bonus"])

    page.get_by_role("link", name="Preview and publish").click()
    expect(page.get_by_role("region", name="Would lose the category")).to_contain_text(SITE)
    press(page, "Publish")
    page.goto("/console/audit?action=profile.edit")
    expect(page.locator("ins").first).to_have_text("50.0")


def test_a_refusal_is_explained_in_its_form_and_what_was_typed_stays(page):
    page.goto("/console/add-sites")
    page.get_by_label("Host or address").fill("co.uk")
    page.get_by_role("button", name="Add the site").click()
    expect(page.get_by_role("alert")).to_contain_text("co.uk")
    expect(page.get_by_label("Host or address")).to_have_value("co.uk")
    page.get_by_label("Host or address").fill("www.shop.co.uk")
    press(page, "Add the site")
    expect(page.get_by_role("heading", level=1)).to_have_text("shop.co.uk")


def test_a_layers_tags_are_edited_from_its_page(page, deepsonde):
    page.goto(f"/layers/{deepsonde.json('search', 'table')[0]['id']}")
    page.get_by_role("link", name="Edit tags").click()
    page.get_by_label("Kind").select_option("related")
    page.get_by_label("Wetland").check()
    page.get_by_label("Years").fill("2019, 2001")
    press(page, "Save the tags")
    [layer] = deepsonde.json("search", "wetland")
    assert (layer["land_cover"], layer["classes"], layer["years"]) == ("related", ["wetland"], [2001, 2019])


def test_an_access_log_becomes_a_chart_and_a_file_and_its_unknown_sites_are_queued(page):
    line = "1797000000.000 5 10.0.0.9 TCP_MISS/200 700 GET http://{}/a - HIER_DIRECT/192.0.2.1 text/html\n"
    page.goto("/console/usage")
    upload(page, "access.log", line.format("s1.example") * 2 + line.format("www.unseen.org"))
    page.get_by_role("button", name="Make the report").click()
    expect(page.locator(".chart")).to_contain_text("list 1")
    assert axe_findings(page) == []
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert ",list 1,2,1400" in download.value.path().read_text()
    page.get_by_role("button", name="Queue them").click()
    expect_message(page, "1 queued")


def test_a_new_filters_key_is_shown_once_and_works_until_it_is_revoked(page):
    page.goto("/console/filters")
    page.get_by_label("Name").fill("library")
    page.get_by_role("button", name="Register").click()
    secret = page.locator("dialog code").inner_text()
    assert axe_findings(page) == []
    press(page, "Done")
    assert secret not in page.content()
    headers = {"Authorization": f"Bearer {secret}"}
    assert page.request.get("/exchange/snapshot", headers=headers).status == 200
    press(page, "Revoke")
    assert page.request.get("/exchange/snapshot", headers=headers).status == 401


def test_after_logging_out_a_page_asks_for_the_login_and_then_shows(page):
    page.goto("/console")
    press(page, "Log out")
    page.goto("/console/sites?q=s1.example")
    page.get_by_label("Name").fill("administrator")
    page.get_by_label("Password").fill("not the password")
    press(page, "Log in")
    expect(page.get_by_role("alert")).to_contain_text("wrong")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Log in")
    expect(page.get_by_role("link", name="s1.example")).to_be_visible()


def test_a_learned_term_is_found_and_given_another_weight(page):
    page.goto("/console/categories/school")
    page.get_by_role("link", name="terms: search and reweight").click()
    page.get_by_label("Word or letters").fill("Teacher")
    press(page, "Search")
    page.get_by_label("Weight of teacher", exact=True).fill("-7")
    key(page, "Enter")
    expect(page.get_by_role("row").filter(has_text="Yours")).to_contain_text("teacher")
    assert page.request.get("/api/categories/school/profile").json()["typed"] == [{"term": "teacher", "weight": -7}]


def test_a_labelled_file_is_scored(page):
    page.goto("/console/accuracy")
    upload(page, "labels.jsonl", examples())
    page.get_by_role("button", name="Score").click()
    expect(page.get_by_role("region", name="Categories")).to_contain_text("school")
    expect(page.get_by_text("24 of the scored are stored examples")).to_be_visible()
    assert axe_findings(page) == []
