"""The admin in a real Chromium, served from a thread on the tests' own database."""

import os
import shutil

import pytest
from django.db import connections
from django.test.testcases import LiveServerThread
from playwright.sync_api import sync_playwright

from tests.operators import new_operator

PASSWORD = "a password for tests"
REPORT_BREACHES = """document.addEventListener("securitypolicyviolation",
    event => reportBreach(`${event.violatedDirective} refused ${event.blockedURI} on ${event.documentURI}`))"""


@pytest.fixture(scope="module")
def browser():
    """For one module only: Playwright keeps an event loop running in this thread, which other tests must not meet."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The browser tests need `chromium` on the PATH.")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=path)
        connections.close_all()


@pytest.fixture
def server_url(db):
    """pytest-django's `live_server` would flush the database, and serve static files in WhiteNoise's stead."""
    server = LiveServerThread("127.0.0.1", static_handler=lambda application: application)
    server.daemon = True
    server.start()
    server.is_ready.wait()
    if server.error:
        raise server.error
    yield f"http://127.0.0.1:{server.port}"
    server.terminate()


@pytest.fixture
def operator(tenant, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    return new_operator(tenant, password=PASSWORD)


@pytest.fixture
def page(browser, server_url, operator):
    """Signed in as the owner of `tenant`.

    A script error, a breach of the content security policy, a missing asset or a request to elsewhere fails the test.
    """
    faults = []

    def block(route):
        faults.append(route.request.url)
        route.abort()

    with browser.new_context(base_url=server_url, viewport={"width": 1440, "height": 900}) as context:
        context.route(lambda url: not url.startswith(f"{server_url}/"), block)
        context.expose_function("reportBreach", lambda breach: faults.append(breach))
        context.add_init_script(REPORT_BREACHES)
        page = context.new_page()
        page.faults = faults
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("response", lambda r: faults.append(r.url) if r.status >= 400 and "/static/" in r.url else None)
        page.goto("/admin/")
        page.fill("[name=username]", operator.username)
        page.fill("[name=password]", PASSWORD)
        page.press("[name=password]", "Enter")
        page.wait_for_url("/admin/")
        yield page
    assert faults == []
