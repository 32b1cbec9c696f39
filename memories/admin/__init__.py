from memories.admin import jobs, people, records, review, sessions, traces

__all__ = ["jobs", "people", "records", "review", "sessions", "traces"]
