import pytest
from playwright.sync_api import expect

from tenants.services.provisioning import create_tenant
from tests.operators import join

pytestmark = pytest.mark.slow


def test_an_operator_reads_a_memory_and_switches_tenant(page, api, operator):
    api.say("I live in Lisbon.")
    page.locator("#nav-sidebar-apps").get_by_role("link", name="Memories").click()
    page.get_by_role("link", name="Lisbon").click()
    expect(page.locator("#evidence")).to_contain_text("I live in Lisbon")

    other = create_tenant(slug=f"{api.tenant.slug}-second")
    join(operator, other)
    page.reload()
    page.click("#tenant-switcher summary")
    page.get_by_role("button", name=other.slug).click()
    expect(page.locator("#tenant-switcher summary")).to_contain_text(other.slug)
    page.locator("#nav-sidebar-apps").get_by_role("link", name="Memories").click()
    expect(page.locator("#content")).not_to_contain_text("Lisbon")
