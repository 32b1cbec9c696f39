import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


def test_a_message_is_tried_and_a_question_is_explained(page, api):
    api.say("I live in Lisbon.", user_id="ana")
    page.get_by_role("link", name="Playground").click()
    page.get_by_label("Message or question").fill("I moved to Porto.")
    page.get_by_label("Person").fill("ana")
    page.get_by_role("button", name="Try as a message").click()
    expect(page.locator("#dry-run")).to_contain_text("Replaced an older value")
    expect(page.locator("#dry-run").get_by_role("link")).to_contain_text("Lisbon")

    page.get_by_label("Message or question").fill("Where do I live?")
    page.get_by_role("button", name="Ask as a question").click()
    expect(page.locator("#context pre")).to_contain_text("Lisbon")
    expect(page.locator("#context")).not_to_contain_text("Porto")
    expect(page.locator("#ranking").get_by_role("rowheader", name="Meaning", exact=True).first).to_be_visible()
    assert "live" not in page.url
