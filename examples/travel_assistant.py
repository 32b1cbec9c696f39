"""A travel assistant in Chinese: a hedged seat preference, a follow-up question, and an approval written back."""

from collections.abc import Callable
from typing import Any
from uuid import uuid4

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from memplatform_client import Client
from memplatform_client.langchain import MemplatformMiddleware
from scripted_model import ScriptedModel


@tool
def book_flight(city: str, seat: str) -> str:
    """预订机票。"""
    return f"已预订：{city}，{seat}。"


def main(client: Client, user_id: str, approves: Callable[[dict[str, str]], bool]) -> ScriptedModel:
    booking = {"name": "book_flight", "args": {"city": "杭州", "seat": "靠窗"}, "id": "booking"}
    replies = ["好的，记住了。", "您在上海住全季酒店。", "您在杭州住西湖宾馆。"]
    model = ScriptedModel(
        replies=[*replies, AIMessage("", tool_calls=[booking]), "已按审批结果处理。", "我查到了审批记录。"]
    )
    memory = MemplatformMiddleware(client, user_id=user_id, wait=True)
    middleware: list[Any] = [memory, HumanInTheLoopMiddleware({"book_flight": True})]
    agent = create_agent(model, [book_flight], middleware=middleware, checkpointer=InMemorySaver())

    def send(thread: str, message: str | Command) -> dict[str, Any]:
        config: RunnableConfig = {"configurable": {"thread_id": thread}}
        given: Any = {"messages": [("user", message)]} if isinstance(message, str) else message
        result = agent.invoke(given, config)
        print(f"{model.last_prompt}\nai: {result['messages'][-1].text}\n")
        return result

    # "Usually … but sometimes" is kept whole.
    send("三月", "我一般喜欢靠窗的座位，但有时候也会选过道。")
    for hotel in ("在上海出差住全季酒店。", "在杭州出差住西湖宾馆。", "表妹在杭州读大学。"):
        client.memories.add(user_id=user_id, content=hotel)

    # "And Hangzhou?" is understood as a question about hotels.
    send("四月", "我在上海出差住哪家酒店？")
    send("四月", "那杭州呢？")

    # The booking waits for a person. Their decision is a fact of the system, not a guess of the model.
    paused = send("订票", "帮我订一张去杭州的机票，选个座位。")
    request = paused["__interrupt__"][0].value["action_requests"][0]["args"]
    approved = approves(request)
    verdict = "已批准" if approved else "未批准"
    content = f"去{request['city']}的机票（{request['seat']}）经人工审批，{verdict}。"
    client.memories.add(
        user_id=user_id, source="system", entity=request["city"], key="机票审批", value=verdict, content=content
    )
    send("订票", Command(resume={"decisions": [{"type": "approve" if approved else "reject"}]}))

    send("五月", "去杭州的机票批准了吗？")
    return model


if __name__ == "__main__":
    with Client() as client:
        main(client, f"traveller-{uuid4().hex[:8]}", lambda request: input(f"批准 {request}？[y/N] ").lower() == "y")
