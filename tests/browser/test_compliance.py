import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


def test_a_person_is_erased_from_their_page(page, api):
    api.say("I live in Lisbon.", user_id="ana")
    api.say("I live in Porto.", user_id="bo")
    assert "Lisbon" in api.found("Where do I live?", user_id="ana")
    page.goto("/admin/tenants/enduser/")
    page.get_by_role("link", name="ana", exact=True).click()
    page.get_by_role("link", name="Erase", exact=True).click()
    expect(page.locator("#counts")).to_contain_text("Messages")
    page.get_by_label("Confirmation").fill("ana")
    page.get_by_role("button", name="Erase for good").click()
    expect(page.locator("#verdict")).to_contain_text("The closing scan found nothing", timeout=30_000)
    assert api.search("Where do I live?", user_id="ana") == []
    assert "Porto" in api.found("Where do I live?", user_id="bo")


def test_a_file_stays_chosen_between_its_preview_and_its_import(page, api):
    page.get_by_role("link", name="Imports").click()
    page.get_by_role("link", name="Import a file").click()
    file = {"name": "a.csv", "mimeType": "text/csv", "buffer": b"user_id,content\nana,Likes tea.\n"}
    page.wait_for_function("() => document.querySelector('[type=file]')?.hasChangeListener")  # the theme's
    page.get_by_label("File", exact=True).set_input_files(file)
    expect(page.get_by_label("Encoding")).to_have_value("")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("#preview")).to_contain_text("Likes tea.")
    page.get_by_role("button", name="Start the import").click()
    expect(page.get_by_role("heading", name="1 of 1 rows")).to_be_visible(timeout=30_000)
    assert api.known("ana") == ["Likes tea."]
