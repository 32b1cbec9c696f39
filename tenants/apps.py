from django.apps import AppConfig
from django.db.backends.signals import connection_created
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


class TenantsConfig(AppConfig):
    name = "tenants"
    verbose_name = _("Settings")

    def ready(self) -> None:
        from tenants.isolation import install_isolation
        from tenants.watchdog import watch_connection

        connection_created.connect(watch_connection)
        post_migrate.connect(install_isolation, sender=self)
