import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memplatform.settings")

app = Celery("memplatform")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
# Celery's current app is per thread; request threads fall back on the default.
app.set_default()
