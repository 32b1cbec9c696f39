"""The middleware, retriever and tools in real LangChain agents, against the live product."""

import asyncio
import json
from dataclasses import asdict, dataclass

import httpx
import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, PIIMiddleware, SummarizationMiddleware
from langchain_core.messages import AIMessage, ChatMessage, HumanMessage, SystemMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from memplatform_client import AsyncClient, Client, ConfigurationError, ConnectionFailedError, InvalidRequestError
from memplatform_client.langchain import MemplatformMiddleware, MemplatformRetriever, memory_tools
from memplatform_client.langchain.tools import UNAVAILABLE

from examples.scripted_model import ScriptedModel

THREAD = {"configurable": {"thread_id": "chat"}}
ALLERGY = "Is allergic to sesame."


@tool
def clock() -> str:
    """The time."""
    return "noon"


def calls(name, **arguments):
    return AIMessage("", tool_calls=[{"name": name, "args": arguments, "id": f"call-{name}"}])


def says(text):
    return {"messages": [("user", text)]}


class Way:
    """One of three: blocking, awaited over the blocking client, or awaited over the async one."""

    def __init__(self, name, product, loop):
        self.name, self.product, self.loop, self.paths = name, product, loop, []

    def clients(self, **options):
        async def note(request):
            self.paths.append(request.url.path.removeprefix("/api/v1/"))

        def note_now(request):
            assert self.name != "async client"
            self.paths.append(request.url.path.removeprefix("/api/v1/"))

        where, options = (self.product.url, self.product.key), {"trust_env": False, **options}
        clients = {"client": Client(*where, event_hooks={"request": [note_now]}, **options)}
        if self.name == "async client":
            clients["async_client"] = AsyncClient(*where, event_hooks={"request": [note]}, **options)
        return clients

    def invoke(self, runnable, *arguments, **options):
        if self.name == "sync":
            return runnable.invoke(*arguments, **options)
        return self.loop.run(runnable.ainvoke(*arguments, **options))


@pytest.fixture(params=["sync", "thread", "async client"])
def way(request, live_product):
    with asyncio.Runner() as loop:
        yield Way(request.param, live_product, loop)


@pytest.fixture
def allergy(memplatform, user):
    return memplatform.memories.add(user_id=user, content=ALLERGY, safety=True)["memory"]


@pytest.fixture
def stored(memplatform, user):
    def transcript():
        messages = sorted(memplatform.messages.list(user_id=user), key=lambda message: message["created_at"])
        return [message["content"] for message in messages]

    return transcript


def test_recall_is_once_a_turn_reaches_every_model_call_and_is_kept_nowhere(way, user, allergy, stored):
    parrot = f"Noon. <memory>{ALLERGY}</memory>"
    model = ScriptedModel(replies=[calls("clock"), calls("search_memory", query="allergy"), parrot, "Bye."])
    clients, saver = way.clients(), InMemorySaver()
    tools = [clock, *memory_tools(user_id=user, **clients)]
    middleware = [MemplatformMiddleware(user_id=user, **clients)]
    agent = create_agent(model, tools, system_prompt="Be brief.", middleware=middleware, checkpointer=saver)
    result = way.invoke(agent, says("What time is it?"), THREAD)
    assert way.paths == ["context/", "search/", "messages/"]
    assert all(prompt[0].text.startswith("Be brief.") and ALLERGY in prompt[0].text for prompt in model.prompts)
    assert set(result) == {"messages"}
    assert "Remembered about" not in repr((saver.storage, saver.blobs, saver.writes))

    way.invoke(agent, says("Thanks."), THREAD)
    assert way.paths[3:] == ["context/", "messages/"]
    assert model.last_prompt.count("What time is it?") == 1
    assert stored() == ["What time is it?", "Noon.", "Thanks.", "Bye."]


def test_recall_is_over_before_the_first_chunk_and_the_write_comes_after_the_last(live_product, user):
    way = Way("sync", live_product, None)
    agent = create_agent(
        ScriptedModel(replies=["Hi."]), middleware=[MemplatformMiddleware(user_id=user, **way.clients())]
    )
    chunks = agent.stream(says("Hello."), stream_mode="messages")
    assert (next(chunks)[0].text, way.paths) == ("Hi.", ["context/"])
    assert (list(chunks), way.paths) == ([], ["context/", "messages/"])


def test_no_stream_shows_what_was_recalled(memplatform, user, allergy):
    model = ScriptedModel(replies=["Hi."])
    agent = create_agent(model, middleware=[MemplatformMiddleware(memplatform, user_id=user)])
    chunks = list(agent.stream(says("Hello."), stream_mode=["values", "updates", "messages", "debug"]))
    turns = [chunk["memplatform_turn"] for mode, chunk in chunks if mode == "values" and "memplatform_turn" in chunk]
    assert ALLERGY in model.last_prompt
    assert ALLERGY not in repr(chunks)
    assert turns
    assert all(asdict(turn) == {} for turn in turns)


def test_agents_that_share_a_thread_each_store_their_turns(way, memplatform, user):
    for own in ({"agent_id": "sales"}, {"agent_id": "billing"}, {"namespace": "orders"}, {"agent_id": "billing"}):
        memory = MemplatformMiddleware(user_id=user, **own, **way.clients())
        way.invoke(create_agent(ScriptedModel(replies=["Hi."]), middleware=[memory]), says("Hello."), THREAD)
    sessions = {each["session_id"]: each["message_count"] for each in memplatform.sessions.list(user_id=user)}
    assert sessions == {"chat": 2, "chat/billing": 4, "chat/orders": 2}


def test_a_users_words_are_stored_whatever_their_shape(memplatform, user, stored):
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AA=="}}
    blocks = [{"type": "text", "text": "I like tea"}, image, "我住在杭州"]
    cited = AIMessage([{"type": "text", "text": "Hang"}, {"type": "text", "text": "zhou."}])
    agent = create_agent(ScriptedModel(replies=[cited]), middleware=[MemplatformMiddleware(memplatform, user_id=user)])
    said = [HumanMessage(blocks, name="Ada" * 100), ChatMessage("Where?", role="user")]
    agent.invoke({"messages": said}, {"configurable": {"thread_id": ""}})
    assert stored() == ["I like tea\n我住在杭州", "Where?", "Hangzhou."]


def test_a_caller_who_resends_the_history_stores_each_message_once(memplatform, user, stored):
    model = ScriptedModel(replies=["One.", "Two.", "More."])
    agent = create_agent(model, middleware=[MemplatformMiddleware(memplatform, user_id=user)])
    history = [("user", "Yes."), ("ai", "One."), ("user", "Yes."), ("ai", "Two.")]
    for length in (1, 3, 4):
        agent.invoke({"messages": history[:length]})
    assert stored() == ["Yes.", "One.", "Yes.", "Two."]


def test_a_turn_that_resumes_after_an_interrupt_has_its_memory_and_is_stored_once(way, user, allergy, stored):
    model = ScriptedModel(replies=[calls("clock"), calls("search_memory", query="time"), "Noon."])
    clients = way.clients()
    middleware = [MemplatformMiddleware(user_id=user, **clients), HumanInTheLoopMiddleware({"clock": True})]
    tools = [clock, *memory_tools(user_id=user, **clients)]
    agent = create_agent(model, tools, middleware=middleware, checkpointer=InMemorySaver())
    way.invoke(agent, says("Time?"), THREAD)
    way.invoke(agent, Command(resume={"decisions": [{"type": "approve"}]}), THREAD)
    assert ALLERGY in model.prompts[-1][0].text
    assert way.paths == ["context/", "context/", "search/", "messages/"]
    assert stored() == ["Time?", "Noon."]


def test_a_summary_is_not_taken_for_the_users_words(memplatform, user, stored):
    summaries = SummarizationMiddleware(
        ScriptedModel(replies=["I own a yacht."]), trigger=("messages", 3), keep=("messages", 2)
    )
    model = ScriptedModel(replies=[calls("clock"), "Noon."])
    create_agent(model, [clock], middleware=[MemplatformMiddleware(memplatform, user_id=user), summaries]).invoke(
        says("Time?")
    )
    assert "yacht" in model.last_prompt
    assert stored() == ["Time?", "Noon."]


def test_what_other_middleware_redacts_is_stored_redacted(memplatform, user, stored):
    middleware = [MemplatformMiddleware(memplatform, user_id=user), PIIMiddleware("email")]
    create_agent(ScriptedModel(replies=["Noted."]), middleware=middleware).invoke(says("Write to ada@example.com"))
    assert stored() == ["Write to [REDACTED_EMAIL]", "Noted."]


def test_content_blocks_and_a_message_beyond_the_budget_do_not_stop_a_thread(memplatform, user, allergy):
    model = ScriptedModel(replies=["word " * 600, "Yes."])
    system = SystemMessage([{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}])
    memory = MemplatformMiddleware(memplatform, user_id=user, max_tokens=300)
    agent = create_agent(model, system_prompt=system, middleware=[memory])
    agent.invoke({"messages": [HumanMessage([{"type": "image", "base64": "AA==", "mime_type": "image/png"}])]}, THREAD)
    agent.invoke(says("Still there?"), THREAD)
    own, recalled = model.prompts[-1][0].content
    assert own == system.content[0]
    assert ALLERGY in recalled["text"]


@dataclass
class Context:
    user_id: str


def test_each_run_names_its_user_in_its_context_or_config(way, user, allergy):
    model = ScriptedModel(
        replies=[reply for _ in range(3) for reply in (calls("search_memory", query="allergy"), "Ok.")]
    )
    clients = way.clients()
    middleware = [MemplatformMiddleware(write=False, **clients)]
    agent = create_agent(model, memory_tools(**clients), middleware=middleware, context_schema=Context)
    for run, times in (
        ({"context": Context(user)}, 2),
        ({"config": {"configurable": {"user_id": user}}}, 2),
        ({"context": Context(f"not-{user}")}, 0),
    ):
        way.invoke(agent, says("Hello."), **run)
        assert model.last_prompt.count(ALLERGY) == times
    assert "messages/" not in way.paths


def test_a_run_without_a_user_is_refused_even_when_failing_open(way):
    agent = create_agent(ScriptedModel(replies=[]), middleware=[MemplatformMiddleware(fail_open=True, **way.clients())])
    with pytest.raises(ConfigurationError, match="user_id"):
        way.invoke(agent, says("Hello."))


def test_the_retriever_gives_one_users_documents(way, user, allergy):
    retriever = MemplatformRetriever(k=1, **way.clients())
    [document] = way.invoke(retriever, "allergic to sesame", {"configurable": {"user_id": user}})
    assert (document.id, document.page_content, document.metadata["source"]) == (allergy["id"], ALLERGY, "user")
    others = way.invoke(retriever, "allergic to sesame", {"configurable": {"user_id": f"not-{user}"}})
    assert allergy["id"] not in [other.id for other in others]


def test_the_retriever_ignores_no_option(memplatform, user, allergy):
    memplatform.memories.add(user_id=user, content="Likes sesame buns.", kind="preference")
    retriever = MemplatformRetriever(memplatform, user_id=user, tags=["memory"], search_options={"top_k": 1})
    assert [len(retriever.invoke("sesame", **options)) for options in ({"verbose": False}, {"k": 2})] == [1, 2]
    [document] = retriever.invoke("allergic to sesame", filters={"kind": "preference"})
    assert document.page_content == "Likes sesame buns."
    with pytest.raises(InvalidRequestError, match="fetch_k"):
        retriever.invoke("sesame", fetch_k=3)
    with pytest.raises(ConfigurationError, match="user_id"):
        retriever.invoke("sesame", user_id="another")


def test_the_tools_remember_search_and_forget(way, memplatform, user):
    remember, search, forget = memory_tools(user_id=user, **way.clients())
    saved = json.loads(way.invoke(remember, {"content": "喜欢喝绿茶。"}))
    found = json.loads(way.invoke(search, {"query": "喜欢喝什么茶？"}))[0]
    assert (found["id"], found["content"], found["source"]) == (saved["id"], "喜欢喝绿茶。", "inferred")
    assert "content" in way.invoke(remember, {"content": ""})
    assert "forgotten" in way.invoke(forget, {"memory_id": saved["id"]})
    assert list(memplatform.memories.list(user_id=user)) == []
    assert "no memory" in way.invoke(forget, {"memory_id": saved["id"]})


def test_the_model_can_neither_choose_the_user_nor_forget_anothers_memory(way, memplatform, user, allergy):
    named = {"user_id": user, "config": {"configurable": {"user_id": user}}}
    attempts = [
        calls("search_memory", query="allergic to sesame", **named),
        calls("remember", content="Owns a yacht.", **named),
        calls("forget", memory_id=allergy["id"], **named),
    ]
    model, tools = ScriptedModel(replies=[*attempts, "Done."]), memory_tools(**way.clients())
    way.invoke(create_agent(model, tools), says("Hello."), {"configurable": {"user_id": f"not-{user}"}})
    assert [set(each.args) for each in tools] == [{"content"}, {"query", "limit"}, {"memory_id"}]
    assert ALLERGY not in model.last_prompt
    assert "no memory" in model.prompts[-1][-1].text
    assert [memory["content"] for memory in memplatform.memories.list(user_id=user)] == [ALLERGY]
    assert [memory["content"] for memory in memplatform.memories.list(user_id=f"not-{user}")] == ["Owns a yacht."]


def test_an_outage_stops_the_chat_only_without_fail_open(way, user, caplog):
    def down(request):
        raise httpx.ConnectError("refused")

    options = {"user_id": user, "fail_open": True, **way.clients(transport=httpx.MockTransport(down))}
    model = ScriptedModel(replies=[calls("remember", content="Likes tea."), "Hi."])
    agent = create_agent(model, memory_tools(**options), middleware=[MemplatformMiddleware(**options)])
    assert [message.text for message in way.invoke(agent, says("Hello."))["messages"][-2:]] == [UNAVAILABLE, "Hi."]
    assert way.invoke(MemplatformRetriever(**options), "tea") == []
    assert way.paths == ["context/", "memories/", "messages/", "search/"]
    assert caplog.text.count("Going on without memory") == 4
    assert user not in caplog.text

    strict = MemplatformMiddleware(user_id=user, **way.clients(transport=httpx.MockTransport(down), max_retries=0))
    with pytest.raises(ConnectionFailedError):
        way.invoke(create_agent(model, middleware=[strict]), says("Hello."))
