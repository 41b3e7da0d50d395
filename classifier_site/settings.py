"""All settings, driven by the environment. docs/operator/configuration.md lists the variables."""

from datetime import timedelta
from pathlib import Path

import environ
from django.core.exceptions import ImproperlyConfigured

from classifier_site.environment import (
    chosen_mail,
    chosen_provider,
    chosen_storage,
    kept_secret,
    log_level,
    number,
    parse_address,
    parse_proxies,
    time_zone,
)
from models_registry.layout.spot_checks import UNIFORM_SHARE

env = environ.Env()

# A wheel carries templates/ and static/ inside this package; a checkout has them beside it.
PACKAGE_DIR = Path(__file__).resolve().parent
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent

DATA_DIR = Path(env.str("TRIAGEM_DATA_DIR", "") or "~/.local/share/triagem").expanduser().resolve()
BACKUP_DIR = Path(env.str("TRIAGEM_BACKUP_DIR", "") or DATA_DIR / "backups").expanduser().resolve()
MAY_MIGRATE = env.bool("TRIAGEM_MIGRATE", True)
try:
    DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    SECRET_KEY = env.str("TRIAGEM_SECRET_KEY", "") or kept_secret(DATA_DIR / "secret-key")
except OSError as error:
    raise ImproperlyConfigured(f"The data folder {DATA_DIR} cannot be used: {error.strerror}.") from error

DEBUG = env.bool("TRIAGEM_DEBUG", False)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("TRIAGEM_ALLOWED_HOSTS", default=[])]

INSTALLED_APPS = [
    "classifier_site",
    "documents.workplace",
    "documents.retention",
    "documents.handover",
    "documents.mailboxes",
    "documents.mail",
    "documents.fields.columns",
    "documents.fields.desk",
    "documents.fields.doctypes",
    "documents.fields.tables",
    "documents.fields",
    "documents",
    "models_registry",
    "core",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
    "django_htmx",
    "django_rq",
    "ninja",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "core.middleware.content_security_policy",
    "axes.middleware.AxesMiddleware",
    "core.outages.OutageMiddleware",
    "documents.readers.routes.record_reads",
]

SITE_URL = ""
if env.str("TRIAGEM_URL", ""):
    _address = parse_address(env.str("TRIAGEM_URL"), "TRIAGEM_URL")
    SITE_URL = _address.origin
    ALLOWED_HOSTS.append(_address.host)
    CSRF_TRUSTED_ORIGINS = [SITE_URL]
    SECURE_SSL_HOST = _address.netloc
PROXIES = parse_proxies(env.list("TRIAGEM_PROXIES", default=[]) or ["127.0.0.1", "::1"])
if SITE_URL.startswith("https:"):
    MIDDLEWARE.insert(0, "classifier_site.proxy.forwarded_by_proxy")  # It vouches for the header below.
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^metrics$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

ROOT_URLCONF = "classifier_site.urls"
WSGI_APPLICATION = "classifier_site.wsgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    },
]

if env.str("DATABASE_URL", ""):
    DATABASES = {"default": env.db("DATABASE_URL")}
else:
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "triagem.sqlite3"}}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A transaction that reads and then writes fails at once if another writer came between, whatever the
    # timeout. IMMEDIATE takes the write lock at BEGIN, so writers queue instead. WAL keeps readers going.
    DATABASES["default"]["ENGINE"] = "core.sqlite3"
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
    }
elif DATABASES["default"]["ENGINE"].endswith("postgresql"):
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 10)
DATABASES["default"] |= {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_USER_MODEL = "core.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "sign-in"
AXES_FAILURE_LIMIT = 8
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_TEMPLATE = "core/locked_out.html"
AXES_RESET_ON_SUCCESS = True
AXES_VERBOSE = False
OIDC = chosen_provider(env)
PASSWORD_RESET_TIMEOUT = 3600

_mail = chosen_mail(env, SITE_URL)
SENDS_MAIL = _mail is not None
if _mail:
    EMAIL_HOST, EMAIL_PORT, DEFAULT_FROM_EMAIL = _mail.host, _mail.port, _mail.sender
    EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = _mail.user, _mail.password
    EMAIL_USE_TLS, EMAIL_USE_SSL = _mail.security == "starttls", _mail.security == "tls"
    EMAIL_TIMEOUT = 15

LANGUAGE_CODE = env.str("TRIAGEM_LANGUAGE", "en")
LANGUAGES = [("pt-br", "Português (Brasil)"), ("en", "English")]
LOCALE_PATHS = [PACKAGE_DIR / "locale"]
FORMAT_MODULE_PATH = "classifier_site.formats"
TIME_ZONE = time_zone(env, "TRIAGEM_TIME_ZONE", "America/Sao_Paulo")
USE_TZ = True

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
# Served from where they are installed, so there is no collectstatic step.
WHITENOISE_USE_FINDERS = True
STORAGES = {
    "default": chosen_storage(env, DATA_DIR / "files"),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

MAX_UPLOAD_BYTES = number(env, "TRIAGEM_MAX_UPLOAD_MB", 100) * 1024 * 1024
MAX_ZIP_BYTES = number(env, "TRIAGEM_MAX_ZIP_MB", 500) * 1024 * 1024
API_REQUESTS_A_MINUTE = number(env, "TRIAGEM_API_REQUESTS_A_MINUTE", 30_000)
READS_KEPT_DAYS = number(env, "TRIAGEM_READS_KEPT_DAYS", 1826)
WATCH_DIR = env.str("TRIAGEM_WATCH_DIR", "")
WEBHOOK_ALLOW_PRIVATE = env.bool("TRIAGEM_WEBHOOK_ALLOW_PRIVATE", False)
MAILBOX_ALLOW_PRIVATE = env.bool("TRIAGEM_MAILBOX_ALLOW_PRIVATE", False)
# A new installation's share; administrators change it on their page.
SPOT_CHECK_SHARE = number(env, "TRIAGEM_SPOT_CHECK_SHARE", UNIFORM_SHARE)

REDIS_URL = env.str("REDIS_URL", "")
QUEUES = ("read", "ocr", "train", "notify")
RQ_QUEUES = {
    name: {
        "URL": REDIS_URL or "redis://localhost",  # Never contacted without REDIS_URL.
        "SERIALIZER": "rq.serializers.JSONSerializer",
        "DEFAULT_TIMEOUT": -1,  # Leases in the database limit a job's time.
    }
    for name in QUEUES
}
RQ = {"WORKER_CLASS": "core.workers.RedisWorker"}
RQ_SHOW_ADMIN_LINK = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": log_level(env, "TRIAGEM_LOG_LEVEL", "WARNING")},
    # The debug lines of botocore and Authlib hold secrets.
    "loggers": {
        "waitress.queue": {"level": "ERROR"},
        "botocore": {"level": "WARNING"},
        "authlib": {"level": "WARNING"},
    },
}
