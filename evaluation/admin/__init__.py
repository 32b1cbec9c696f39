# The theme loads every tag library as it is imported, and that of `memories` needs its admin to be under way.
import memories.admin  # noqa: F401
from evaluation.admin import cases, dashboard, data_sets, runs

__all__ = ["cases", "dashboard", "data_sets", "runs"]
