"""Chromium with a page that is watched for faults, a login to the console, and the checks of axe-core."""

import contextlib
import io
import os
import shutil

from conftest import ROOT
from PIL import Image
from playwright.sync_api import expect, sync_playwright

PASSWORD = "several plain words"
OFFLINE = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"
AXE = ROOT / "crates/web/node_modules/axe-core/axe.min.js"
expect.set_options(timeout=60_000)


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE.split())


def slow_down(page):
    """A distant portal and a weak machine bring out each step that counts on being quick."""
    tools = page.context.new_cdp_session(page)
    tools.send("Network.enable")
    tools.send("Network.setCacheDisabled", {"cacheDisabled": True})
    link = {"offline": False, "latency": 200, "downloadThroughput": -1, "uploadThroughput": -1}
    tools.send("Network.emulateNetworkConditions", link)
    tools.send("Emulation.setCPUThrottlingRate", {"rate": 3})


@contextlib.contextmanager
def watched_page(browser, portal, width=1280, height=800, **options):
    """It fails on a script error, a breach of the content policy, or a request to another host."""
    page, faults = browser.new_page(base_url=portal, viewport={"width": width, "height": height}, **options), []
    page.set_default_timeout(60_000)
    if os.environ.get("DEEPSONDE_TEST_SLOW"):
        slow_down(page)
    page.on("pageerror", faults.append)
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith((portal, "data:")) or faults.append(request.url))
    with contextlib.closing(page):
        yield page
    assert not faults


@contextlib.contextmanager
def console(deepsonde, portal, role):
    """The watched page of a new user."""
    deepsonde.run("users", "add", role, "--role", role, input=PASSWORD)
    with chromium() as browser, watched_page(browser, portal) as page:
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto("/console")
        page.get_by_label("Name").fill(role)
        page.get_by_label("Password").fill(PASSWORD)
        press(page, "Log in")
        yield page


def press(page, button):
    """For a button that leads to a page, or loads this one again."""
    with page.expect_navigation():
        page.get_by_role("button", name=button, exact=True).click()


def expect_message(page, text):
    expect(page.locator(".toast")).to_contain_text(text)


def wait_for_frames(page, after_milliseconds=0):
    """By the page's own clock, so that a movement that takes this long has ended and is drawn, on any machine."""
    script = """async (milliseconds) => {
      await new Promise((resolve) => setTimeout(resolve, milliseconds));
      await new Promise(requestAnimationFrame);
      await new Promise(requestAnimationFrame);
    }"""
    page.evaluate(script, after_milliseconds)


def wait_for_layers(page):
    expect(page.locator(".preview[aria-busy=true]")).to_have_count(0)
    wait_for_frames(page)


def resize(page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    page.wait_for_function("(width) => innerWidth === width", arg=width)


def scroll_width(page):
    """In the next frame that is drawn."""
    return page.evaluate("new Promise(requestAnimationFrame).then(() => document.documentElement.scrollWidth)")


def map_picture(page):
    return Image.open(io.BytesIO(page.locator(".map").screenshot())).convert("RGB")


def axe_findings(page):
    """The serious and critical findings of axe-core on the page as it stands, in the light and the dark theme."""
    assert AXE.exists(), "run `npm ci` in crates/web"
    page.wait_for_load_state()
    page.evaluate(f"() => {{ {AXE.read_text()} }}")
    findings = []
    # Only colours differ between the themes.
    for theme, rules in [("dark", {"runOnly": ["color-contrast", "link-in-text-block"]}), ("light", {})]:
        page.emulate_media(color_scheme=theme)
        options = rules | {"resultTypes": ["violations"], "preload": False}
        violations = page.evaluate("async (options) => (await axe.run(options)).violations", options)
        findings += [
            f"{page.url}, {theme}: {rule['help']}: {node['html'][:200]}"
            for rule in violations
            for node in rule["nodes"]
            if node["impact"] in ("serious", "critical")
        ]
    return findings
