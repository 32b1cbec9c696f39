"""A study coach as a LangGraph graph: extract, retrieve, widen if thin, answer, write.

The course's system says day 8 and the learner says day 20. The system's value stands, and the claim waits for review.
"""

from typing import Any, TypedDict
from uuid import uuid4

from langchain_core.documents import Document
from langchain_core.language_models import BaseChatModel
from langchain_core.output_parsers import JsonOutputParser
from langgraph.graph import START, StateGraph
from memplatform_client import Client
from memplatform_client.langchain import MemplatformRetriever
from scripted_model import ScriptedModel

EXTRACT = "List what the learner says of themselves, as JSON objects with content, key (such as course_day) and value."


class Lesson(TypedDict, total=False):
    question: str
    claims: list[dict[str, Any]]
    found: list[Document]
    answer: str


def coach(client: Client, model: BaseChatModel, user_id: str) -> Any:
    memories = {"include": ["memories"]}
    narrow = MemplatformRetriever(client, user_id=user_id, namespaces=["learning"], search_options=memories)
    wide = MemplatformRetriever(client, user_id=user_id, search_options=memories)

    def extract(state: Lesson) -> Lesson:
        return {"claims": (model | JsonOutputParser()).invoke([("system", EXTRACT), ("user", state["question"])])}

    def retrieve(state: Lesson) -> Lesson:
        return {"found": narrow.invoke(state["question"])}

    def widen(state: Lesson) -> Lesson:
        return {"found": wide.invoke(state["question"])}

    def answer(state: Lesson) -> Lesson:
        known = "\n".join(f"- [{found.metadata['source']}] {found.page_content}" for found in state["found"])
        prompt = f"You are a study coach. The system's records outrank the learner's word.\n{known}"
        return {"answer": model.invoke([("system", prompt), ("user", state["question"])]).text}

    def write(state: Lesson) -> None:
        for claim in state["claims"]:
            # Field by field: the model must not choose the user or the source.
            content, key, value = claim["content"], claim["key"], claim["value"]
            client.memories.add(
                user_id=user_id, namespace="learning", source="user", content=content, key=key, value=value
            )

    graph = StateGraph(Lesson)
    for step in (extract, retrieve, widen, answer, write):
        graph.add_node(step)
    for before, after in ((START, "extract"), ("extract", "retrieve"), ("widen", "answer"), ("answer", "write")):
        graph.add_edge(before, after)
    graph.add_conditional_edges("retrieve", lambda state: "widen" if len(state["found"]) < 2 else "answer")
    return graph.compile()


def main(client: Client, user_id: str) -> ScriptedModel:
    model = ScriptedModel(
        replies=[
            '[{"content": "Has reached day 20 of the course.", "key": "course_day", "value": 20}]',
            "My records say day 8, so let us take day 9 next, with a video.",
            "[]",
            "Day 8. Your day 20 is being checked.",
        ]
    )
    graph = coach(client, model, user_id)

    def ask(question: str) -> None:
        steps = [name for update in graph.stream({"question": question}) for name in update]
        print(f"{' > '.join(steps)}\n{model.last_prompt}\nai: {model.replies[len(model.prompts) - 1]}\n")

    progress = "Has reached day 8 of the course."
    client.memories.add(
        user_id=user_id, namespace="learning", source="system", content=progress, key="course_day", value=8
    )
    client.memories.add(user_id=user_id, namespace="profile", content="Prefers to study with short videos.")
    ask("I am on day 20 of the course. What should I study next?")

    client.memories.add(
        user_id=user_id, namespace="learning", source="system", content="Passed the quiz of the course."
    )
    ask("Which day of the course have I reached?")

    print("For review:", [item["memory"]["content"] for item in client.conflicts.list(user_id=user_id)])
    return model


if __name__ == "__main__":
    with Client() as client:
        main(client, f"learner-{uuid4().hex[:8]}")
