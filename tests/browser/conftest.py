import pytest
from browsing import CHROMIUM, DALAB, FLAGS, open_page, serving
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="session")
def chromium():
    if not CHROMIUM:
        pytest.skip("Chromium is not on PATH, and DALAB_CHROMIUM does not name it")
    with sync_playwright() as playwright:
        yield playwright.chromium


@pytest.fixture(scope="session")
def browser(chromium, tmp_path_factory):
    """One profile for all tests, so that Chromium compiles the app's scripts and shaders once."""
    return chromium.launch_persistent_context(
        tmp_path_factory.mktemp("profile"),
        executable_path=CHROMIUM,
        args=FLAGS,
        viewport={"width": 1366, "height": 768},
        reduced_motion="reduce",
    )


@pytest.fixture
def new_page(browser):
    """Each call is another tab."""
    pages = []

    def open_one():
        pages.append(open_page(browser))
        pages[-1].set_default_timeout(45_000)
        return pages[-1]

    yield open_one
    for page in pages:
        page.close()
    browser.set_offline(False)
    browser.clear_cookies()  # and with them, its projects


@pytest.fixture
def stranger(chromium):
    """A page in another browser."""
    other = chromium.launch(executable_path=CHROMIUM, args=FLAGS)
    yield open_page(other)
    other.close()


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture(scope="session")
def app(browser, tmp_path_factory):
    with serving(DALAB, tmp_path_factory.mktemp("app")) as (url, _):
        yield url
