from importlib import import_module

from django.apps import AppConfig


class MemplatformConfig(AppConfig):
    name = "memplatform"

    def ready(self) -> None:
        # Binds every shared task to the configured broker.
        import_module("memplatform.celery")
        import_module("memplatform.observability.task_origins")
