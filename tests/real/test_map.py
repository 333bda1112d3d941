"""Chromium uses the search page and the map: the address holds their state, and they say nothing stale."""

import re
import urllib.parse

import atlas
import pytest
from atlas import BLUE, BROWN, wait_for_colour
from browsing import axe_findings, chromium, map_picture, wait_for_frames, watched_page
from conftest import wait_until
from playwright.sync_api import expect
from test_portal import start

# A key moves or zooms the map within 100 ms.
MOVE_MILLISECONDS = 120


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    with atlas.world(tmp_path_factory.mktemp("atlas")) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser, world):
    with watched_page(browser, world.portal) as watched:
        yield watched
    world.atlas.recover()
    world.other.recover()


def asked(page):
    return dict(urllib.parse.parse_qsl(urllib.parse.urlsplit(page.evaluate("location.href")).query))


def move_map(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        wait_for_frames(page, MOVE_MILLISECONDS)


def search(page, words):
    page.get_by_label("Words").fill(words)
    with page.expect_navigation(url=lambda address: f"q={words}" in address):
        page.keyboard.press("Enter")


def preview(page, title):
    hit = page.locator(".hit", has=page.get_by_role("link", name=title, exact=True))
    hit.get_by_role("button", name="Preview").click()
    expect(page.locator(".preview").first).to_contain_text(title)


def large_map(world, *titles):
    return "/preview?" + "&".join(f"layer={world.ids[title]}" for title in titles)


def expect_cards(page, *titles):
    expect(page.locator(".preview header a")).to_have_text(list(titles))


def press_for_page(page, button):
    with page.expect_navigation(url=re.compile("bbox=")):
        page.get_by_role("button", name=button).click()


@pytest.mark.parametrize("keeps_pages", [False, True])
def test_back_shows_the_search_that_the_address_holds(page, world, keeps_pages):
    page.goto("/?q=water&bbox=Germany")
    page.get_by_label("How a layer stands").focus()
    page.evaluate("document.querySelector('[name=relation]').value = 'within'")
    if keeps_pages:
        # A browser under remote control keeps no pages in its history, so their return is acted out.
        page.get_by_label("Words").fill("geology")
        page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))")
    else:
        search(page, "geology")
        page.go_back()
    expect(page.get_by_label("Words")).to_have_value("water")
    expect(page.get_by_label("How a layer stands")).to_have_value("intersects")


def test_a_filter_takes_along_the_words_that_are_typed(page):
    page.goto("/?q=water")
    page.get_by_label("Words").fill("geology")
    page.locator(".filters summary").first.click()
    page.locator(".filters .options a").first.click()
    expect(page.locator(".hit h3")).to_have_text(["Geology"])
    assert asked(page) == {"q": "geology", "kind": "wms"}


def test_the_address_holds_the_layers_their_opacity_and_the_swipe(page, browser, world):
    page.goto("/?q=water+OR+geology")
    preview(page, "Water 1")
    preview(page, "Geology")
    page.get_by_label("Opacity").last.fill("40")
    page.get_by_role("button", name="Swipe").click()
    page.get_by_label("Position of the swipe").fill("70")
    with watched_page(browser, world.portal) as shared:
        shared.goto(page.evaluate("location.href"))
        page.get_by_role("link", name="Large map").click()
        page.wait_for_url(re.compile("/preview"))
        page.reload()
        for own in (shared, page):
            expect_cards(own, "Geology", "Water 1")
            expect(own.get_by_label("Opacity").last).to_have_value("40")
            expect(own.get_by_label("Position of the swipe")).to_have_value("70")
            wait_for_colour(own, BROWN)


def test_results_of_a_service_with_a_short_name_and_a_typed_time_pass_axe(page, world):
    page.goto("/?q=radar")
    preview(page, "Radar")
    assert axe_findings(page) == []


def test_an_unknown_layer_leaves_the_others_on_the_map(page, world):
    page.goto(large_map(world, "Geology") + "&layer=0123456789abcdef")
    expect_cards(page, "Geology")
    expect(page.locator(".missing")).to_contain_text("no such layer")


def test_a_failed_request_loses_no_layer(page, world):
    page.goto(large_map(world, "Geology", "Water 1"))
    wait_for_colour(page, BROWN)
    page.route(lambda address: "/preview?" in address and world.ids["Water 1"] in address, lambda it: it.abort())
    page.goto("/?q=water")
    expect_cards(page, "Geology")
    search(page, "radar")
    expect(page.locator(".missing")).to_contain_text("cannot be reached")
    page.unroute_all()
    page.get_by_role("button", name="Try again").click()
    expect_cards(page, "Geology", "Water 1")


def test_a_ninth_layer_is_refused_in_words(page, world):
    eight = [f"Water {number}" for number in range(1, 9)]
    page.goto(large_map(world, *eight))
    wait_for_colour(page, BLUE)
    page.goto(f"/layers/{world.ids['Geology']}")
    wait_for_colour(page, BROWN)
    page.get_by_role("link", name="Add to the map").click()
    expect(page.locator(".message")).to_contain_text("up to 8 layers")
    page.goto("/preview")
    expect_cards(page, *eight)


def test_any_layer_can_be_the_base_map(page, world):
    page.goto(large_map(world, "Geology", "Water 1"))
    page.get_by_label("Use as the base map").first.click()
    wait_for_colour(page, BLUE)
    assert asked(page)["base"] == world.ids["Geology"]
    page.goto("/?q=water&bbox=10,50,12,51")
    expect_cards(page, "Water 1", "Geology")
    preview(page, "Water 2")
    page.get_by_role("button", name="Swipe").click()
    page.get_by_label("Opacity").nth(1).fill("0")
    wait_for_colour(page, BLUE, across=0.3)
    wait_for_colour(page, BROWN, across=0.7)


def test_the_whole_world_in_view_finds_every_layer(page, world):
    page.goto("/")
    page.locator(".map").focus()
    move_map(page, *"----", "ArrowLeft")
    press_for_page(page, "Search this view")
    assert asked(page)["bbox"] == "-180,-90,180,90"
    expect(page.locator(".hit")).to_have_count(len(world.ids))


def test_a_server_that_hangs_holds_up_neither_searches_nor_other_layers(page, world):
    world.other.is_answering.clear()
    page.goto("/?q=soil+OR+geology")
    preview(page, "Soil 1")
    preview(page, "Soil 2")
    expect(page.locator(".preview").first).to_contain_text("slow to answer")
    preview(page, "Geology")
    wait_for_colour(page, BROWN)
    search(page, "water")
    expect_cards(page, "Geology", "Soil 2", "Soil 1")
    # All this has happened before a single request to that server gave up.
    expect(page.locator(".state.bad")).to_have_count(0)
    world.other.recover()
    page.get_by_label("Take off the map").first.click()
    page.get_by_label("Zoom to this layer").first.click()
    wait_for_colour(page, BLUE)


def test_any_time_of_a_long_series_is_typed_or_stepped_to(page, world):
    page.goto(large_map(world, "Radar") + "@1999-05-03")
    field, state = page.get_by_label("Time", exact=True), page.locator(".preview .state")
    expect(field).to_have_value("1999-05-03T00:00:00Z")
    page.get_by_label("Step back").click()
    wait_until("the step before is drawn", lambda: page.title() and "1999-05-02T23:55:00Z" in world.atlas.times_asked)
    field.fill("2001-09-09 01:47")
    field.press("Enter")
    expect(state).to_contain_text("the nearest are 2001-09-09T01:45:00Z and 2001-09-09T01:50:00Z")
    page.get_by_label("Step forward").click()
    expect(state).to_be_empty()
    wait_for_colour(page, BLUE)
    assert asked(page)["layer"].endswith("@2001-09-09T01:50:00Z")
    assert not any("01:47" in time for time in world.atlas.times_asked)


def test_no_preview_goes_when_the_layer_draws(page, world):
    world.atlas.status = 503
    page.goto(large_map(world, "Geology"))
    expect(page.locator(".preview .state")).to_contain_text("No preview")
    expect(page.get_by_label("Legend")).to_contain_text("did not load")
    world.atlas.recover()
    page.locator(".map").press("+")
    wait_for_colour(page, BROWN)
    expect(page.locator(".preview .state")).to_be_empty()
    expect(page.get_by_alt_text("Legend")).to_be_visible()


def test_an_open_overview_fills_as_services_arrive(browser, deepsonde, world):
    with watched_page(browser, start(deepsonde, "serve")) as page:
        page.clock.install()
        page.goto("/overview")
        expect(page.get_by_text("Nothing to count yet")).to_be_visible()
        deepsonde.run("add", world.atlas.address)
        services = page.locator(".tile strong").first
        wait_until("it counts", lambda: page.clock.fast_forward(5000) or services.text_content() == "1")
        expect(page.get_by_text("Nothing to count yet")).to_be_hidden()
        expect(page.get_by_text("Where the data lie")).to_be_visible()


def test_on_a_phone_the_map_stays_whole_under_a_preview_and_beside_feature_info(page):
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto("/?q=water")
    preview(page, "Water 7")
    expect(page.locator(".map")).to_be_in_viewport(ratio=0.99)
    page.locator(".map").click()
    info = page.get_by_label("What lies here")
    expect(info.locator("pre")).to_have_text(["name = Ilm", "name = Saale"])
    expect(page.locator(".map")).to_be_in_viewport(ratio=0.99)
    expect(info).to_be_in_viewport(ratio=0.99)
    frame = page.locator(".map").bounding_box()
    assert info.bounding_box()["y"] >= frame["y"] + frame["height"] - 1


def test_the_keyboard_reaches_the_map_and_draws_a_box(page):
    page.goto("/?q=water")
    expect(page.get_by_role("button", name="Preview")).to_have_count(10)
    page.get_by_label("Area", exact=True).focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    expect(page.locator(".map")).to_be_focused()

    page.get_by_role("button", name="Draw a box").press("Enter")
    page.keyboard.press("Enter")
    move_map(page, "ArrowRight", "ArrowUp")
    with page.expect_navigation(url=re.compile("bbox=")):
        page.keyboard.press("Enter")
    west, south, east, north = map(float, asked(page)["bbox"].split(","))
    assert 10.9 < west < 11.1 < east < 13 and 50.4 < south < 50.6 < north < 52

    page.get_by_role("button", name="Preview").last.press("Enter")
    expect(page.get_by_role("link", name="Go to the map")).to_be_attached()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".map")).to_be_focused()


def test_arrow_keys_pass_through_the_relations_and_enter_searches(page):
    page.goto("/?q=water&bbox=Germany")
    expect(page.get_by_role("button", name="Preview")).to_have_count(10)
    searches = []
    page.on("request", lambda request: request.is_navigation_request() and searches.append(request.url))
    page.get_by_label("How a layer stands").focus()
    with page.expect_navigation(url=re.compile("relation=")):
        for key in ("ArrowDown", "ArrowDown", "Enter"):
            page.keyboard.press(key)
    assert [address.rpartition("relation=")[2][:6] for address in searches] == ["within"]


def test_the_map_follows_a_change_of_theme(page):
    def commonest():
        return max(map_picture(page).getcolors(1 << 20))[1]

    page.goto("/?q=nothing&bbox=60,45,90,55")
    wait_until("the land is light", lambda: commonest() == (0xFB, 0xFA, 0xF5), 60)
    page.emulate_media(color_scheme="dark")
    wait_until("the land is dark", lambda: commonest() == (0x22, 0x37, 0x40), 60)
