from importlib import import_module

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class EvaluationConfig(AppConfig):
    name = "evaluation"
    verbose_name = _("Evaluation")

    def ready(self) -> None:
        # First, because the inventory lists a store after those that it refers to.
        import_module("compliance.personal_data")
        import_module("evaluation.receivers")
