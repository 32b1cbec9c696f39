import pytest


def test_a_reply_has_the_contracts_shape(api):
    api.say(
        {"role": "user", "name": "Ada", "content": "I live in Lisbon.", "external_id": "m1"},
        {"role": "user", "name": "Ada", "content": "The trams in Lisbon are loud.", "external_id": "m2"},
    )
    reply = api.post("search/", {"user_id": "u1", "query": "Where does Ada live?", "top_k": 5}, status=200)
    memory, message = reply["results"]
    assert memory.items() >= {"type": "memory", "kind": "fact", "source": "user", "status": "active"}.items()
    assert (memory["shared"], memory["disputed"], memory["needs_review"]) == (False, False, False)
    assert [quote["external_id"] for quote in memory["evidence"]] == ["m1"]
    assert message.items() >= {"type": "message", "external_id": "m2", "session_id": "s1", "role": "user"}.items()
    assert (message["masked"], message["namespace"], reply["warnings"]) == (False, "default", [])
    assert 1 >= memory["score"] >= message["score"] >= 0
    assert "explain" not in memory
    assert api.get(f"traces/{reply['trace_id']}/")["memory_ids"] == [memory["id"]]


def test_shared_knowledge_is_marked_and_a_score_can_be_explained(api):
    api.remember("A refund takes five days", shared=True)
    [result] = api.post("search/", {"shared": True, "query": "refund", "explain": True})["results"]
    assert result["shared"]
    assert result["explain"]["keywords"] > 0


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"user_id": ""}, "user_id"),
        ({"user_id": None}, "user_id"),
        ({"userid": "u1"}, "userid"),
        ({"shared": True}, "shared"),
        ({"query": " "}, "query"),
        ({"top_k": 0}, "top_k"),
        ({"include": []}, "include"),
        ({"namespaces": []}, "namespaces"),
        ({"min_score": 2}, "min_score"),
        ({"as_of": "yesterday"}, "as_of"),
        ({"mode": "slow"}, "mode"),
        ({"filters": {"rank": 3}}, "filters.rank"),
        ({"filters": {"metadata.rank": {"near": 3}}}, "near"),
    ],
)
def test_bad_input_is_refused_by_name(api, fields, named):
    assert named in str(api.post("search/", {"user_id": "u1", "query": "bees"} | fields, status=400))
