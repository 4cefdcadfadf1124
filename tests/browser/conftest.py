import pytest
from browsing import CHROMIUM, DALAB, FLAGS, serving
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="session")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not on PATH, and DALAB_CHROMIUM does not name it")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


@pytest.fixture
def new_page(browser):
    """Each call is another visitor."""
    pages = []

    def open_one():
        pages.append(browser.new_page(viewport={"width": 1366, "height": 768}))
        pages[-1].set_default_timeout(45_000)
        return pages[-1]

    yield open_one
    for page in pages:
        page.close()


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture(scope="session")
def app(browser, tmp_path_factory):
    with serving(DALAB, tmp_path_factory.mktemp("app")) as (url, _):
        yield url
