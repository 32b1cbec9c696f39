"""The pages that a crawl by GET does not reach: what the playground answers, and every period of the dashboard."""

import re

from memories.admin.dashboard.registry import PERIODS
from tests.guards.test_admin import MARKUP
from tests.operators import fill, new_operator, signed_in


def test_they_escape_text_need_no_inline_code_and_show_nothing_hidden(api, other_api):
    person = f"{MARKUP}-person"
    fill(api, MARKUP)
    fill(api, "ungranted", namespace="ungranted")
    api.remember("The plan is ungranted.", user_id=person, namespace="ungranted")
    api.remember("The plan is ungranted.", shared=True, namespace="ungranted")
    api.remember(f"The plan is {MARKUP}.", shared=True)
    other_api.remember("The plan is foreign.", user_id=person)
    other_api.remember("The plan is foreign.", shared=True)
    client = signed_in(new_operator(api.tenant, "viewer", ["default"]))

    typed = {"text": f"I moved to Porto. What is the plan? {MARKUP}", "speaker": MARKUP}
    answers = [
        client.post("/admin/playground/", {**typed, "person": who, button: ""}, follow=True).text
        for who in (person, "")
        for button in ("say", "ask")
    ]
    assert all("&lt;img src=x" in page and ('id="dry-run"' in page or "The plan is" in page) for page in answers)
    for page in (*answers, *(client.get("/admin/", {"period": period}).text for period in PERIODS)):
        assert [word for word in ("ungranted", "foreign", "<img src=x") if word in page] == []
        own = page[page.index('class="act-') :]
        assert not re.search(r"""\s(style|on[a-z]+)=["']""", own)
