import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.programs import need

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

expect.set_options(timeout=120_000)


@pytest.fixture(scope="module")  # no longer, since Playwright keeps an event loop running in this thread
def browser():
    chromium = need("chromium")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium, args=OFFLINE) as browser,
    ):
        yield browser


@pytest.fixture
def console_errors():
    """A test that causes some takes them out."""
    errors = []
    yield errors
    assert errors == []


@pytest.fixture
def page(browser, console_errors):
    with browser.new_context(viewport={"width": 1200, "height": 800}) as context:
        page = context.new_page()
        page.set_default_timeout(120_000)
        page.on("console", lambda message: message.type == "error" and console_errors.append(message.text))
        page.on("pageerror", lambda error: console_errors.append(str(error)))
        yield page
