import os
import threading

import django
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memplatform.settings")
django.setup(set_prefix=False)

from memplatform.chunked import with_chunked_bodies  # noqa: E402
from memplatform.health import prepare_search  # noqa: E402
from memplatform.observability.exporting import start_exporting  # noqa: E402
from memplatform.preflight import require_safe_to_serve  # noqa: E402
from tenants.timeouts import limit_statements  # noqa: E402

require_safe_to_serve()
limit_statements(seconds=settings.MEMPLATFORM_STATEMENT_TIMEOUT)
start_exporting()
threading.Thread(target=prepare_search, name="prepare-search", daemon=True).start()

application = with_chunked_bodies(WSGIHandler())
