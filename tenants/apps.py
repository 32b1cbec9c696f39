from django.apps import AppConfig
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


class TenantsConfig(AppConfig):
    name = "tenants"
    verbose_name = _("Settings")

    def ready(self) -> None:
        from tenants.isolation import install_isolation

        post_migrate.connect(install_isolation, sender=self)
