"""Settings come from the environment (see docs/configuration.md). Loading them needs no service and writes no file."""

import secrets
import ssl
from pathlib import Path
from typing import Any

import dj_database_url
import django_stubs_ext

from memories.providers import DEFAULT_MODEL, DEFAULT_RERANKER
from memplatform import environment
from memplatform.datadir import SECRET_NAMES, DataDir
from memplatform.errors import StartupError

# Lets annotations such as ModelAdmin[Tenant] be evaluated at run time.
django_stubs_ext.monkeypatch()

# Product

MEMPLATFORM_DATA_DIR = environment.data_dir()
MEMPLATFORM_CACHE_DIR = environment.cache_dir()
MEMPLATFORM_EMBEDDING_MODEL = environment.text("MEMPLATFORM_EMBEDDING_MODEL", DEFAULT_MODEL)
MEMPLATFORM_EMBEDDING_URL = environment.text("MEMPLATFORM_EMBEDDING_URL")
MEMPLATFORM_EMBEDDING_API_KEY = environment.text("MEMPLATFORM_EMBEDDING_API_KEY")
MEMPLATFORM_EMBEDDING_DIMENSIONS = environment.optional_number("MEMPLATFORM_EMBEDDING_DIMENSIONS")
MEMPLATFORM_EMBEDDING_BATCH = environment.number("MEMPLATFORM_EMBEDDING_BATCH", 10)
MEMPLATFORM_RERANKER_MODEL = environment.text("MEMPLATFORM_RERANKER_MODEL", DEFAULT_RERANKER)
MEMPLATFORM_INDEX_CACHE_MB = environment.number("MEMPLATFORM_INDEX_CACHE_MB", 256)
MEMPLATFORM_EXTRACTOR = environment.text("MEMPLATFORM_EXTRACTOR")
MEMPLATFORM_LLM_URL = environment.text("MEMPLATFORM_LLM_URL")
MEMPLATFORM_LLM_MODEL = environment.text("MEMPLATFORM_LLM_MODEL")
MEMPLATFORM_LLM_API_KEY = environment.text("MEMPLATFORM_LLM_API_KEY")
MEMPLATFORM_LLM_JSON_MODE = environment.text("MEMPLATFORM_LLM_JSON_MODE", "auto").lower()
MEMPLATFORM_LLM_MAX_TOKENS_FIELD = environment.text("MEMPLATFORM_LLM_MAX_TOKENS_FIELD", "max_tokens")
MEMPLATFORM_LLM_EXTRA_BODY = environment.json_object("MEMPLATFORM_LLM_EXTRA_BODY")
MEMPLATFORM_LLM_TIMEOUT = environment.number("MEMPLATFORM_LLM_TIMEOUT", 45)
MEMPLATFORM_LLM_PROMPT_TOKENS = environment.number("MEMPLATFORM_LLM_PROMPT_TOKENS", 3000, minimum=1500)
MEMPLATFORM_TOKENIZER = environment.text("MEMPLATFORM_TOKENIZER")
MEMPLATFORM_ERASURE_LEDGER = environment.text(
    "MEMPLATFORM_ERASURE_LEDGER", str(MEMPLATFORM_DATA_DIR / "erasures.jsonl")
)
MEMPLATFORM_EXPORT_HOURS = environment.number("MEMPLATFORM_EXPORT_HOURS", 24)
MEMPLATFORM_METRICS_TOKEN = environment.text("MEMPLATFORM_METRICS_TOKEN")
MEMPLATFORM_WAIT_SECONDS = environment.number("MEMPLATFORM_WAIT_SECONDS", 60, minimum=0)
MEMPLATFORM_WEB_THREADS = environment.number("MEMPLATFORM_WEB_THREADS", 100)
MEMPLATFORM_WEBHOOK_PRIVATE_NETWORKS = environment.networks("MEMPLATFORM_WEBHOOK_PRIVATE_NETWORKS")
MEMPLATFORM_WORKER_THREADS = environment.number("MEMPLATFORM_WORKER_THREADS", 4)
MEMPLATFORM_BULK_THREADS = environment.number("MEMPLATFORM_BULK_THREADS", 2)
MEMPLATFORM_REQUESTS_PER_MINUTE = environment.number("MEMPLATFORM_REQUESTS_PER_MINUTE", 0, minimum=0)
MEMPLATFORM_WRITES_PER_DAY = environment.number("MEMPLATFORM_WRITES_PER_DAY", 0, minimum=0)
MEMPLATFORM_KEY_REQUESTS_PER_MINUTE = environment.number("MEMPLATFORM_KEY_REQUESTS_PER_MINUTE", 0, minimum=0)
MEMPLATFORM_KEY_WRITES_PER_DAY = environment.number("MEMPLATFORM_KEY_WRITES_PER_DAY", 0, minimum=0)
MEMPLATFORM_STATEMENT_TIMEOUT = environment.number("MEMPLATFORM_STATEMENT_TIMEOUT", 30, minimum=0)
MEMPLATFORM_JOB_STATEMENT_TIMEOUT = environment.number("MEMPLATFORM_JOB_STATEMENT_TIMEOUT", 600, minimum=0)

# Secrets. The throwaway values serve tools that store nothing; the web server and the worker refuse them.

_data_dir = DataDir(MEMPLATFORM_DATA_DIR)
MEMPLATFORM_MISSING_SECRETS = [name for name in SECRET_NAMES if not _data_dir.secret(name)]
SECRET_KEY = _data_dir.secret("MEMPLATFORM_SECRET_KEY") or secrets.token_urlsafe(48)
MEMPLATFORM_FINGERPRINT_KEY = _data_dir.secret("MEMPLATFORM_FINGERPRINT_KEY") or secrets.token_urlsafe(48)

# Applications

INSTALLED_APPS = [
    "memplatform",
    "integrations",
    "evaluation",
    "webhooks",
    "compliance",
    "memories",
    "tenants",
    "unfold.apps.BasicAppConfig",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.postgres",
    "guardian",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
USE_TZ = True
TIME_ZONE = "UTC"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Database


def _database() -> dict[str, Any]:
    database: dict[str, Any] = {
        "NAME": "memplatform",
        "USER": "memplatform",
        "HOST": str(_data_dir.sockets),
        "PORT": 5432,
    }
    like = "postgres://ROLE:PASSWORD@HOST/NAME"
    if url := environment.url("DATABASE_URL", schemes=("postgres", "postgresql", "pgsql"), like=like):
        try:
            database = dict(dj_database_url.parse(url))
        except ValueError:
            # The cause could quote the password.
            raise StartupError(f"DATABASE_URL must look like {like}.") from None
    # Only `tenants.prepared` binds values on the server, so only its statements are ever prepared.
    preparing = None if environment.flag("MEMPLATFORM_DATABASE_UNPREPARED") else 0
    options = {"connect_timeout": 10, "prepare_threshold": preparing, **database.get("OPTIONS", {})}
    if size := environment.number("MEMPLATFORM_DATABASE_POOL", MEMPLATFORM_WEB_THREADS, minimum=0):
        options["pool"] = {"min_size": 1, "max_size": size, "timeout": 10, "max_idle": 60}
    return {
        **database,
        "ENGINE": "django.db.backends.postgresql",
        "OPTIONS": options,
        "CONN_HEALTH_CHECKS": True,
        # They would outlive the transaction that names the tenant, and PgBouncer cannot route them.
        "DISABLE_SERVER_SIDE_CURSORS": True,
    }


DATABASES = {"default": _database()}

# Background work. The database records the work owed; the broker only wakes workers.

CELERY_BROKER_URL = (
    environment.url("BROKER_URL", schemes=("redis", "rediss", "redis+socket"), like="redis://:PASSWORD@HOST:6379/0")
    or f"redis+socket://{_data_dir.broker_socket}"
)
if CELERY_BROKER_URL.startswith("rediss:"):
    # Celery would otherwise send the password to any server, whatever its certificate.
    CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": ssl.CERT_REQUIRED}
# A dead broker must not hold up a write: the sweep delivers what was not published.
CELERY_BROKER_TRANSPORT_OPTIONS = {"max_retries": 0, "socket_connect_timeout": 0.5, "socket_timeout": 5}
CELERY_TASK_PUBLISH_RETRY = False
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"
# A sweep that expired behind a backlog would never run while the load lasts, nor would the jobs that wait for it.
_LONGEST_QUEUE_SECONDS = 300
CELERY_BEAT_SCHEDULE: dict[str, dict[str, Any]] = {
    task: {"task": task, "schedule": seconds, "options": {"expires": max(seconds, _LONGEST_QUEUE_SECONDS)}}
    for task, seconds in {
        "memories.wake_overdue_jobs": 2,
        "memories.sweep_tenants": 60,
        "memplatform.count_review_backlog": 15,
        "compliance.purge_exports": 600,
        "compliance.drop_abandoned_imports": 3600,
        "evaluation.start_due_runs": 60,
        "evaluation.remove_scratch_tenants": 60,
        "webhooks.start_senders": 2,
        "webhooks.purge_old_deliveries": 3600,
    }.items()
}

# REST API

# The API's own limit on a body. With less, a chunked upload would be cut short, and a large form spooled to disk.
DATA_UPLOAD_MAX_MEMORY_SIZE = FILE_UPLOAD_MAX_MEMORY_SIZE = 16 * 1024 * 1024

REST_FRAMEWORK: dict[str, Any] = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["memories.api.authentication.KeyAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": [],
    "DEFAULT_PARSER_CLASSES": ["memories.api.parsing.BoundedJsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_SCHEMA_CLASS": "memories.api.schema.ProblemAwareSchema",
    "EXCEPTION_HANDLER": "memories.api.problems.handle_exception",
    "UNAUTHENTICATED_USER": None,
}
SPECTACULAR_SETTINGS: dict[str, Any] = {
    "TITLE": "memplatform",
    "DESCRIPTION": "Long-term memory for LLM agents. Errors are RFC 9457 problem documents.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "COMPONENT_SPLIT_PATCH": False,
    "POSTPROCESSING_HOOKS": [],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
}

# Web

DEBUG = False
ROOT_URLCONF = "memplatform.urls"
WSGI_APPLICATION = "memplatform.wsgi.application"
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *environment.host_names("MEMPLATFORM_ALLOWED_HOSTS")]

MIDDLEWARE = [
    "memplatform.health.answer_probes",
    "memplatform.observability.requests.observe_requests",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "memplatform.middleware.ContentPolicyMiddleware",
    "memplatform.middleware.BrowserSessionMiddleware",
    "memplatform.middleware.BrowserLocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "memplatform.middleware.BrowserCsrfMiddleware",
    "memplatform.middleware.BrowserAuthenticationMiddleware",
    "memplatform.middleware.BrowserMessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

# The theme runs on Alpine.js, which evaluates its attributes, and it sets styles inline. No inline script runs.
CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "font-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

if environment.flag("MEMPLATFORM_HTTPS"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600

SILENCED_SYSTEM_CHECKS = [
    # It looks for Django's CSRF middleware by name. BrowserCsrfMiddleware is that class, for every path with cookies.
    "security.W003",
    # HSTS for subdomains, and preloading, would bind hosts that are not this product's. A proxy can add them.
    "security.W005",
    "security.W021",
]

_package = Path(__file__).resolve().parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # Inside the package in a wheel, beside it in a checkout.
        "DIRS": [_package / "templates" if (_package / "templates").is_dir() else _package.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

# Operators

AUTH_USER_MODEL = "tenants.Account"
AUTHENTICATION_BACKENDS = ["django.contrib.auth.backends.ModelBackend", "guardian.backends.ObjectPermissionBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
ANONYMOUS_USER_NAME = None
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
UNFOLD = {
    "SITE_TITLE": "memplatform",
    "SITE_HEADER": "memplatform",
    "SITE_SYMBOL": "neurology",
    "SITE_URL": None,
    "DASHBOARD_CALLBACK": "memories.admin.dashboard.add_cards",
    "SHOW_LANGUAGES": True,
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": f"{STATIC_URL}tenants/icon.svg"}],
    "STYLES": [f"{STATIC_URL}tenants/admin.css"],
}

# Logs go to stderr. The access log names routes, since paths and query strings hold user ids.

MEMPLATFORM_ACCESS_LOG = environment.flag("MEMPLATFORM_ACCESS_LOG")
_log_format = environment.choice("MEMPLATFORM_LOG_FORMAT", ("plain", "json"), "plain")
_log_level = environment.choice("MEMPLATFORM_LOG_LEVEL", ("DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"), "WARNING")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "memplatform.logs.ContentFreeFormatter",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        },
        "json": {"class": "memplatform.logs.JsonFormatter"},
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": _log_format}},
    # Below WARNING, other libraries quote URLs, headers and bodies. Celery is given ids alone.
    "root": {"handlers": ["stderr"], "level": "WARNING" if _log_level in ("DEBUG", "INFO") else _log_level},
    "loggers": {
        "celery": {"level": _log_level},
        "django": {"handlers": [], "level": "NOTSET"},
        "django.request": {"level": "ERROR"},
        "memplatform.access": {"level": "INFO"},
    },
}
