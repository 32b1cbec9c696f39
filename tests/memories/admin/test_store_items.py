from memories.models import MemoryRecord
from tests.memories.api.test_store import item, put
from tests.operators import new_operator, page_url, signed_in


def test_an_operator_sees_an_item_and_can_delete_it_but_not_correct_it(api):
    client = signed_in(new_operator(api.tenant, "operator"))
    put(api, "/plan.md", {"text": "<b>Book the ferry</b>"})
    memory_id = item(api, "/plan.md")["id"]

    def decide(decision, **fields):
        url = page_url(MemoryRecord, "decide", memory_id)
        return client.post(url, {"decision": decision, **fields}, follow=True).text

    assert "Book the ferry" in client.get(page_url(MemoryRecord)).text
    page = decide("correct", content="Other.")
    assert "It can only be deleted" in page
    assert "/plan.md" in page
    assert "&lt;b&gt;Book the ferry" in page
    assert "Book the ferry" not in decide("delete")
    assert item(api, "/plan.md") is None
