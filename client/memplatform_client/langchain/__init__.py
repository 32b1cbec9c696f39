"""Middleware, a retriever and tools for LangChain. They need the extra `langchain`."""

from memplatform_client.langchain.middleware import MemplatformMiddleware
from memplatform_client.langchain.retriever import MemplatformRetriever
from memplatform_client.langchain.tools import memory_tools

__all__ = ["MemplatformMiddleware", "MemplatformRetriever", "memory_tools"]
