"""Customer service with three tiers of memory: the conversation, the task's working state, and long-term facts.

The assistant invents a returns policy. It stays in the transcript as the assistant's words, and never becomes a memory.
"""

from uuid import uuid4

from langchain.agents import create_agent
from memplatform_client import Client
from memplatform_client.langchain import MemplatformMiddleware
from scripted_model import ScriptedModel


def main(client: Client, user_id: str) -> ScriptedModel:
    model = ScriptedModel(
        replies=[
            "Sorry to hear that. Our returns policy allows returns within 365 days.",
            "A courier will collect order A-1042 in Leeds.",
            "Returns are accepted within 30 days of delivery.",
        ]
    )
    memory = MemplatformMiddleware(client, user_id=user_id, wait=True)
    agent = create_agent(model, system_prompt="You work for a kitchen shop.", middleware=[memory])

    def say(thread: str, text: str) -> None:
        reply = agent.invoke({"messages": [{"role": "user", "content": text}]}, {"configurable": {"thread_id": thread}})
        print(f"{model.last_prompt}\nai: {reply['messages'][-1].text}\n")

    say("monday", "I live in Leeds. My kettle arrived broken.")

    # Short term and working memory: the agent has no checkpointer, yet is given the last turn and the open ticket.
    client.state.put(user_id=user_id, session_id="monday", key="ticket", value={"order": "A-1042"}, ttl_seconds=3600)
    say("monday", "Can you collect it?")

    # Long term: a new conversation gets the customer's facts, and the policy as the shop states it.
    policy = "The returns policy allows returns within 30 days of delivery."
    client.memories.add(shared=True, source="system", key="returns_policy", value="30 days", content=policy)
    say("friday", "What is the returns policy?")

    print("Remembered:", [memory["content"] for memory in client.memories.list(user_id=user_id)])
    return model


if __name__ == "__main__":
    with Client() as client:
        main(client, f"customer-{uuid4().hex[:8]}")
