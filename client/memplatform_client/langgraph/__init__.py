"""LangGraph's `BaseStore` on memplatform. It needs the extra `langgraph`."""

from memplatform_client.langgraph.requests import ItemNotStoredError
from memplatform_client.langgraph.store import MemplatformStore

__all__ = ["ItemNotStoredError", "MemplatformStore"]
