import os

from celery import Celery
from celery.signals import setup_logging

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memplatform.settings")

app = Celery("memplatform")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
# Celery's current app is per thread; request threads fall back on the default.
app.set_default()

# Any receiver stops Celery from replacing Django's logging configuration.
setup_logging.connect(lambda **_: None, weak=False)
