"""Steps in a page of the explorer or the report."""

from pathlib import Path

from playwright.sync_api import expect

MARKUP = "</script><img src=x onerror=alert(1)> <!-- =1+1"
expect.set_options(timeout=30_000)


def visit(page, url, view):
    page.goto("about:blank")
    page.goto(f"{url}#/{view}")
    settle(page)


def settle(page):
    page.wait_for_selector("nav a")
    page.wait_for_selector("[aria-busy]", state="detached")


def export(page, holder, form):
    """The content of the file that an Export menu gives."""
    page.locator(holder).get_by_text("Export", exact=True).last.click()
    with page.expect_download() as download:
        page.locator(".menu[open]").get_by_role("button", name=form).click()
    page.keyboard.press("Escape")
    return Path(download.value.path()).read_bytes()
