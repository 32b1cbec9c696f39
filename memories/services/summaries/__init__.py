"""Keeping the summaries of sessions: extracts, an LLM's lines, the searchable memory, and the cascade into them."""
