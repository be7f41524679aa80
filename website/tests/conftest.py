import os
import shutil

import pytest
from book import ROOT
from playwright.sync_api import sync_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]


@pytest.fixture(scope="session")
def site():
    folder = ROOT / "build" / "site" / "html"
    assert (folder / "index.html").is_file(), "First run: python website/build.py"
    return folder


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "These tests need Chromium on PATH."
    is_root = (
        hasattr(os, "geteuid") and os.geteuid() == 0
    )  # root cannot use the sandbox
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, chromium_sandbox=not is_root, args=QUIET
        )


@pytest.fixture
def phone(browser):
    """An offline tab. Afterwards, it must have met no error and asked only for files."""
    page = browser.new_page(viewport={"width": 360, "height": 740}, offline=True)
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("requestfailed", lambda request: errors.append(request.url))
    page.on("pageerror", lambda error: errors.append(error.message))
    yield page
    page.close()
    assert not [url for url in requests if not url.startswith(("file:", "data:"))]
    assert not errors
