import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


def open_list(page, name):
    page.locator("#nav-sidebar-apps").get_by_role("link", name=name).click()


def dispute(api, key):
    api.remember(f"The {key} is gold.", key=key, value="gold", source="system")
    api.remember(f"The {key} is silver.", key=key, value="silver", source="user")


def test_a_key_decides_a_conflict_and_opens_the_next(page, api):
    dispute(api, "plan")
    dispute(api, "tier")
    open_list(page, "Review queue")
    page.get_by_role("link", name="Start reviewing").click()
    expect(page.locator(".is-under-review")).to_contain_text("The plan is silver.")

    page.wait_for_load_state()
    page.keyboard.press("m")
    page.keyboard.type("Asked a clerk, and billing agreed.")  # holds every shortcut's letter
    page.keyboard.press("Escape")
    page.keyboard.press("a")
    expect(page.locator(".is-under-review")).to_contain_text("The tier is silver.")
    assert sorted(api.known()) == ["The plan is silver.", "The tier is gold."]

    page.wait_for_load_state()
    page.keyboard.press("c")
    page.get_by_label("Value").fill("bronze")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#content")).to_contain_text("Nothing here is waiting for review.")
    assert sorted(api.known()) == ["The plan is silver.", "The tier is bronze."]

    page.get_by_role("link", name="Resolved").first.click()
    page.get_by_role("link", name="The plan is silver.").click()
    expect(page.locator("#content")).to_contain_text("Asked a clerk, and billing agreed.")


def test_a_correction_changes_the_answer_of_the_api(page, api):
    api.say("I live in Lisbon.")
    assert "Lisbon" in api.found("Where do I live?")
    open_list(page, "Memories")
    page.get_by_role("link", name="Lisbon").click()
    page.wait_for_load_state()
    page.get_by_role("button", name="Correct", exact=True).click()
    statement = page.get_by_label("Statement")
    statement.fill(statement.input_value().replace("Lisbon", "Porto"))
    page.get_by_role("button", name="Save correction").click()

    expect(page.locator("#versions ins")).to_have_text("Porto")
    answer = api.found("Where do I live?")
    assert "Porto" in answer
    assert "Lisbon" not in answer


def test_ticked_memories_are_deleted_after_a_confirmation(page, api):
    api.remember("Likes tea.")
    api.remember("Owns a bike.")
    open_list(page, "Memories")
    page.get_by_role("row", name="Likes tea.").get_by_role("checkbox").check()
    page.select_option("[name=action]", "delete")
    page.locator("#changelist-actions button[type=submit]").click()
    page.get_by_role("button", name="Delete for good").click()
    expect(page.locator("#main")).to_contain_text("Done for 1 item.")
    assert api.known() == ["Owns a bike."]
