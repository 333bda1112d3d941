"""Chromium, logged in to the console."""

import contextlib
import shutil

from playwright.sync_api import expect, sync_playwright

PASSWORD = "several plain words"
OFFLINE = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"
expect.set_options(timeout=60_000)


@contextlib.contextmanager
def console(deepsonde, portal, role):
    """A new user's page. It fails on a script error, a breach of the content policy, or a request to another host."""
    deepsonde.run("users", "add", role, "--role", role, input=PASSWORD)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE.split())
        page, faults = browser.new_page(base_url=portal, viewport={"width": 1280, "height": 800}), []
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith((portal, "data:")) or faults.append(request.url))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto("/console")
        page.get_by_label("Name").fill(role)
        page.get_by_label("Password").fill(PASSWORD)
        press(page, "Log in")
        yield page
        assert not faults


def press(page, button):
    """For a button that leads to a page, or loads this one again."""
    with page.expect_navigation():
        page.get_by_role("button", name=button, exact=True).click()


def expect_message(page, text):
    expect(page.locator(".toast")).to_contain_text(text)
