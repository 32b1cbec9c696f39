from django.db import connection
from django.test.utils import CaptureQueriesContext

from memories.models import Conflict, Job, MemoryRecord, Session, Trace
from tests.operators import fill, new_operator, page_url, signed_in


def listed(client, model, **query):
    return list(client.get(page_url(model), query).context["cl"].result_list)


def test_a_memory_shows_its_evidence_and_links_to_the_conversation(api):
    api.say("Hello there. I live in Lisbon.", user_id="ana maria")
    api.remember("Likes tea.")
    client = signed_in(new_operator(api.tenant, "viewer"))
    [memory], [session] = listed(client, MemoryRecord, q="ana maria"), listed(client, Session)
    page = client.get(page_url(MemoryRecord, "change", memory.id)).text
    assert "I live in Lisbon" in page
    assert page_url(Session, "change", session.id) in page
    assert "Hello there. I live in Lisbon." in client.get(page_url(Session, "change", session.id)).text
    assert listed(client, MemoryRecord, user=memory.user_id, status="active") == [memory]


def test_a_resolved_item_leaves_the_queue(api):
    fill(api, "gold")
    client = signed_in(new_operator(api.tenant))
    [item] = listed(client, Conflict)
    api.resolve(item.id, "keep_existing")
    assert listed(client, Conflict) == []
    assert listed(client, Conflict, state="resolved") == [item]


def test_a_longer_list_takes_no_more_queries(api):
    client = signed_in(new_operator(api.tenant))

    def queries(model):
        with CaptureQueriesContext(connection) as captured:
            client.get(page_url(model))
        return len(captured)

    counts = []
    for word in ("gold", "silver"):
        fill(api, word)
        counts.append([queries(model) for model in (MemoryRecord, Session, Conflict, Job, Trace)])
    assert counts[0] == counts[1]
