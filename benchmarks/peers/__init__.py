"""Compares search with mem0, LangGraph's store and Hindsight, on one embedding model and one PostgreSQL."""
