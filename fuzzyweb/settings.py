"""Django's and Celery's settings, driven by the environment; docs/server.md lists the variables."""

import re
from datetime import timedelta
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from csp.constants import NONE, SELF, UNSAFE_INLINE
from django.core.exceptions import ImproperlyConfigured
from django.http.request import split_domain_port

from fuzzyweb.home import home_folder, secret_key

env = environ.Env()

FUZZYWEB_HOME = home_folder()
FUZZYWEB_URL = env.str("FUZZYWEB_URL", "").rstrip("/")
if FUZZYWEB_URL and not re.fullmatch(r"https?://[^/?#@\s]+", FUZZYWEB_URL):
    raise ImproperlyConfigured("FUZZYWEB_URL must be like https://rules.example.org, with no path.")
DEBUG = env.bool("FUZZYWEB_DEBUG", False)
SECRET_KEY = env.str("FUZZYWEB_SECRET_KEY", "") or secret_key(FUZZYWEB_HOME)

INSTALLED_APPS = [
    "apps.operations",
    "apps.manual",
    "apps.reports",
    "apps.experiments",
    "apps.rulebases",
    "apps.datasets",
    "apps.accounts",
    "apps.core",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_htmx",
    "ninja",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "apps.core.middleware.PageCompressionMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "apps.core.middleware.ViewerMiddleware",
    "django.middleware.common.CommonMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "fuzzyweb.urls"
WSGI_APPLICATION = "fuzzyweb.wsgi.application"
TIME_ZONE = env.str("FUZZYWEB_TIME_ZONE", "UTC")
USE_I18N = False

# Database

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASES: dict[str, dict[str, Any]] = {
    "default": env.db_url_config(url)
    if (url := env.str("DATABASE_URL", ""))
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": FUZZYWEB_HOME / "fuzzyweb.sqlite3"}
}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["OPTIONS"] = {
        "init_command": (
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;"
            "PRAGMA journal_size_limit=8000000;"  # The log shrinks again after a large upload.
            "PRAGMA secure_delete=FAST"  # Or deleting a file would need as much free space again.
        ),
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
    }
else:
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 10)

# Celery only starts work: the database holds the truth, so a lost message is sent again.

CELERY_BROKER_URL = env.str("REDIS_URL", "") or "filesystem://localhost"
if CELERY_BROKER_URL == "filesystem://localhost":
    QUEUE_FOLDER = FUZZYWEB_HOME / "queue"
    QUEUE_FOLDER.mkdir(exist_ok=True)
    CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = {
        "data_folder_in": str(QUEUE_FOLDER),
        "data_folder_out": str(QUEUE_FOLDER),
        "control_folder": str(QUEUE_FOLDER / "control"),
        "polling_interval": 0.02,
    }
else:
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "socket_connect_timeout": 2,
        "socket_timeout": 2,
        "max_retries": 0,
    }
    CELERY_WORKER_DISABLE_PREFETCH = True
CELERY_ACCEPT_CONTENT = ["json"]
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_DB_REUSE_MAX = 10**9  # Django checks the connection before each task: no need to reopen it.
CELERY_TASK_DEFAULT_QUEUE = "fits"
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY_POLICY = {"max_retries": 1}
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_PROC_ALIVE_TIMEOUT = 60  # A process that is spawned must import everything first.

FUZZYWEB_HEARTBEAT_SECONDS = env.float("FUZZYWEB_HEARTBEAT_SECONDS", 20)
FUZZYWEB_RUN_SECONDS = env.float("FUZZYWEB_RUN_SECONDS", timedelta(hours=12).total_seconds())
FUZZYWEB_RUN_MEGABYTES = env.int("FUZZYWEB_RUN_MEGABYTES", 8000)

# Pages. A wheel carries the templates, static files and manual inside the package.

PACKAGE = Path(__file__).parent
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent
DATA_UPLOAD_MAX_NUMBER_FILES = 800  # The folds of 40 datasets.
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "apps.ui.components",
                "apps.ui.formatting",
                "apps.ui.graphics",
                "apps.core.filters",
                "apps.manual.sections",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "apps.core.access.viewer_context",
            ],
        },
    }
]
FILE_UPLOAD_HANDLERS = [
    "django.core.files.uploadhandler.MemoryFileUploadHandler",
    "apps.core.upload_handlers.NamelessFileUploadHandler",
]
DATA_UPLOAD_MAX_MEMORY_SIZE = 50_000_000  # Apart from files: 10,000 rows of 200 cells as JSON.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000  # The launch form has a few for each column.
FORM_RENDERER = "apps.ui.forms.FormRenderer"
STATIC_URL = "/static/"
STATIC_ROOT = FUZZYWEB_HOME / "static"
STATICFILES_DIRS = [ASSETS / "static", ("plotly", str(files("plotly") / "package_data"))]
STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "fuzzyweb.assets.VersionedStorage"},
}
WHITENOISE_MAX_AGE = 0 if DEBUG else int(timedelta(days=365).total_seconds())

# Access

LOGIN_URL = LOGOUT_REDIRECT_URL = "/sign-in/"
LOGIN_REDIRECT_URL = "/"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
PASSWORD_RESET_TIMEOUT = int(timedelta(days=7).total_seconds())
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_TEMPLATE = "accounts/locked_out.html"
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if FUZZYWEB_URL:
    ALLOWED_HOSTS.append(split_domain_port(urlsplit(FUZZYWEB_URL).netloc)[0])
    CSRF_TRUSTED_ORIGINS = [FUZZYWEB_URL]
if FUZZYWEB_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^health/$"]
    SECURE_HSTS_SECONDS = env.int("FUZZYWEB_HSTS_SECONDS", int(timedelta(days=7).total_seconds()))
    # Django advises HSTS for subdomains and preloading, which are for the domain's owner to decide.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

# Browsers share cookies between the ports of a host, where other Django sites may run.
SESSION_COOKIE_NAME = "fuzzyweb_session"

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "style-src": [SELF, UNSAFE_INLINE],  # Plotly writes styles, and draws downloads as blobs.
        "img-src": [SELF, "data:", "blob:"],
        "form-action": [SELF],
        "base-uri": [NONE],
        "object-src": [NONE],
        "frame-ancestors": [NONE],
    }
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": env.str("FUZZYWEB_LOG_LEVEL", "WARNING")},
    "loggers": {"django": {"level": "ERROR"}, "axes": {"level": "ERROR"}},
}
