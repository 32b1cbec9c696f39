import re

import pytest
from playwright.sync_api import expect

from tenants.services.keys import authenticate
from tests.product import eventually

pytestmark = pytest.mark.slow


def test_an_owner_issues_a_key_and_revokes_it(page):
    page.locator("#nav-sidebar-apps").get_by_role("link", name="API keys").click()
    page.get_by_role("link", name="Issue a key").click()
    expect(page.locator("#breadcrumbs h1")).to_have_text(re.compile("Settings.*API keys.*Issue a key", re.DOTALL))
    page.fill("[name=name]", "travel agent")
    page.check("[name=namespaces][value=default]")
    page.get_by_role("button", name="Issue a key").click()
    secret = page.inner_text(".secret")
    assert len(authenticate(secret).namespace_ids) == 1

    page.get_by_role("link", name="Done").click()
    page.get_by_role("link", name="Revoke").click()
    page.get_by_role("button", name="Revoke").click()
    expect(page.locator("#result_list")).to_contain_text("Revoked")
    assert authenticate(secret) is None


def test_an_operator_chooses_dark_and_chinese(page, operator):
    page.locator("#nav-sidebar").get_by_text(operator.username).click()
    page.get_by_text("Dark", exact=True).click()
    page.get_by_role("button", name="简体中文").click()
    expect(page.locator("#nav-sidebar-apps")).to_contain_text("命名空间")
    expect(page.locator("html")).to_have_class(re.compile("dark"))


def test_markup_that_got_into_a_page_does_not_run(page):
    page.evaluate("""document.body.insertAdjacentHTML("beforeend", '<img src="data:," onerror="window.ran = true">')""")
    eventually(lambda: page.evaluate("true") and page.faults)
    assert page.faults.pop().startswith("script-src")
    assert page.evaluate("window.ran") is None
