import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from tests.support.waiting import PATIENCE

expect.set_options(timeout=1000 * PATIENCE)


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def shared_browser(chromium):
    """One for each test process. A test that uses it must run on the session's event loop."""
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium)
        yield browser
        await browser.close()


@pytest_asyncio.fixture(loop_scope="session")
async def browser(shared_browser):
    """Each new page has its own storage, and is closed after the test."""
    yield shared_browser
    for context in shared_browser.contexts:
        await context.close()


@pytest.fixture
def visit(browser):
    """Opens a console's page. A script's error, or a breach of the page's policy, fails the test."""
    faults = []

    async def open_page(console, view="", **device):
        page = await browser.new_page(**{"viewport": {"width": 1440, "height": 1000}, **device})
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda it: it.url.startswith(console.url) or faults.append(it.url))
        await page.goto(f"{console.url}#{view}" if view else console.url)
        await expect(page.locator("#connection")).not_to_have_text("Connecting")  # its script has started
        return page

    yield open_page
    assert not faults
