from memories.admin import dashboard, jobs, people, playground, records, review, sessions, traces

__all__ = ["dashboard", "jobs", "people", "playground", "records", "review", "sessions", "traces"]
